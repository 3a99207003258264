// Package cline reads the task folders of Cline and of the extensions that were forked from it.
//
// A task's ui_messages.json lists what the person saw, and has the prompts and the usage. The files
// beside it add the conversation as the model saw it, which has the tools, and the task's model and
// parent. Each is rewritten whole, and the first may turn up alone.
package cline

import (
	"bytes"
	"path"
	"strings"

	"github.com/convo/convo/parse/internal/companion"
	"github.com/convo/convo/parse/internal/editors"
	"github.com/convo/convo/parse/internal/format"
)

const (
	tasksFolder      = "tasks"
	entriesFile      = "ui_messages.json"
	conversationFile = "api_conversation_history.json"
	metadataFile     = "task_metadata.json"
	itemFile         = "history_item.json"
)

// Formats returns the formats of one agent's task folders.
func Formats(w format.Writer) []format.Format {
	records := format.Format{Name: w.Agent + "-task", Version: 2, Recognises: recognises, Records: format.Parse[entry](beginFor(w.Agent))}
	return companion.Formats(w.Writes("cline-task", records), companionsOf)
}

// An Extension is the id under which an editor stores an agent's tasks, such as "saoudrizwan.claude-dev".
type Extension string

// Roots returns the extension's folder of tasks in each editor.
func (e Extension) Roots(home format.Home) []string {
	return editors.Storage(home, string(e), tasksFolder)
}

// Claims claims the tasks that lie in the extension's storage.
func (e Extension) Claims(p format.Probe) format.Claim {
	if _, found := e.inside(p.Path); found {
		return format.ByPath
	}
	return format.Unclaimed
}

// Ignores names all of the extension's storage but the lists of entries: the rest is settings, keys,
// checkpoints, and the files that are read with those lists.
func (e Extension) Ignores(file string) bool {
	inside, found := e.inside(file)
	return found && !LeadsToTask(inside)
}

// inside is [format.Inside] without its copy of the path, as a walk asks about every file.
func (e Extension) inside(file string) (below string, found bool) {
	_, below, found = strings.Cut(file, string(e))
	below, isFolder := strings.CutPrefix(below, "/")
	return below, found && isFolder
}

// LeadsToTask reports whether a path, relative to the folder that holds "tasks", is a task's list of
// entries or a folder above one.
func LeadsToTask(inside string) bool {
	top, below, _ := strings.Cut(inside, "/")
	task, file, inTask := strings.Cut(below, "/")
	return top == tasksFolder && path.Ext(task) != ".json" && (!inTask || strings.HasPrefix(file, entriesFile) && !strings.Contains(file, ".tmp"))
}

func companionsOf(file string) []string {
	dir, base := path.Split(file)
	if !strings.HasPrefix(base, entriesFile) {
		return nil
	}
	return []string{dir + conversationFile, dir + metadataFile, dir + itemFile}
}

// recognises also goes by the beginning of a file, whose first entry may be long or cut short.
func recognises(p format.Probe) bool {
	object := p.Record
	if object == nil {
		object = bytes.TrimLeft(p.Head, "\ufeff[ \t\r\n")
	}
	kind := format.TextField(object, "type")
	return (kind == "say" || kind == "ask") && format.HasField(object, kind) && format.HasField(object, "ts")
}
