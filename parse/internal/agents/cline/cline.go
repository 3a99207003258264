// Package cline reads Cline's sessions. From version 3 of its command line, a session is a folder with
// a JSON document for each conversation. Earlier versions wrote task folders, which the dialect reads.
package cline

import (
	"bytes"
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/convo/convo/parse/internal/companion"
	dialect "github.com/convo/convo/parse/internal/dialects/cline"
	"github.com/convo/convo/parse/internal/format"
)

const (
	name                        = "cline"
	extension dialect.Extension = "saoudrizwan.claude-dev"

	ownFolder      = "/.cline/"
	messagesSuffix = ".messages.json"
)

// Agent describes Cline.
func Agent() format.Agent {
	sessions := format.Format{Name: "cline-session", Version: 1, Recognises: recognises, Records: format.Parse[document](begin)}
	return format.Agent{
		Name:     name,
		Roots:    roots,
		Ignores:  ignores,
		Classify: classify,
		Formats:  slices.Concat(companion.Formats(sessions, companionsOf), dialect.Formats(format.Writer{Agent: name, Claims: claimsTask})),
	}
}

// roots names only the sessions and the tasks: the folder above them also holds keys.
func roots(home format.Home) []string {
	under := func(parent, folder string) string {
		if parent == "" {
			return ""
		}
		return filepath.Join(parent, folder)
	}
	data := cmp.Or(home.Getenv("CLINE_DATA_DIR"), under(cmp.Or(home.Getenv("CLINE_DIR"), under(home.Dir, ".cline")), "data"))
	return append([]string{cmp.Or(home.Getenv("CLINE_SESSION_DATA_DIR"), under(data, "sessions")), under(data, "tasks")}, extension.Roots(home)...)
}

// ignores names all of Cline's folder but the conversations, and its keys wherever that folder lies.
func ignores(file string) bool {
	_, inside, found := strings.Cut(file, ownFolder)
	if !found {
		return extension.Ignores(file) || strings.HasSuffix(file, "/data/secrets.json") || strings.HasSuffix(file, "/settings/providers.json")
	}
	top, inData, isBelow := strings.Cut(inside, "/")
	if top != "data" || !isBelow {
		return top != "data"
	}
	if folder, _, _ := strings.Cut(inData, "/"); folder == "sessions" {
		return path.Ext(inData) == ".json" && !strings.HasSuffix(inData, messagesSuffix)
	}
	return !dialect.LeadsToTask(inData)
}

// claimsTask goes by what the forks of Cline do not write or, for its early versions, by the folder.
func claimsTask(p format.Probe) format.Claim {
	switch {
	case bytes.Contains(p.Head, []byte(`"conversationHistoryIndex":`)):
		return format.ByContent
	case strings.Contains(p.Path, ownFolder):
		return format.ByPath
	}
	return extension.Claims(p)
}

// recognises also goes by the beginning of a file, which is all that there is of one that was cut short.
func recognises(p format.Probe) bool {
	object := p.Record
	if object == nil {
		object = p.Head
	}
	switch format.TextField(object, "agent") {
	case "lead", "subagent", "teammate":
		return format.HasField(object, "sessionId") && format.HasField(object, "messages", "origin")
	}
	return strings.HasSuffix(p.Path, messagesSuffix) && format.HasField(object, "updated_at") && format.HasField(object, "messages")
}

// companionsOf returns the manifest of a conversation's session, and the conversation's compaction.
// A subagent lies in its session's folder, which has the session's name.
func companionsOf(file string) []string {
	at := strings.LastIndex(file, messagesSuffix)
	if at < 0 || strings.Contains(file[at:], "/") {
		return nil
	}
	stem, dir := file[:at], path.Dir(file)
	return []string{stem + ".json", path.Join(dir, path.Base(dir)+".json"), stem + ".compaction.json"}
}
