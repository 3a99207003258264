// Package copilot knows GitHub Copilot CLI.
//
// Where its usage is logged depends on the release, and one session may span several. A session's
// events have each call in the newest releases, and totals for each run in all but the oldest. A
// database has a row for each call in the releases between, and since. Telemetry, where it is turned
// on, has the calls again. All of them give a call the same key, so it counts once: see [callKeys].
package copilot

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/convo/convo/parse/internal/arguments"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/sqlite"
	"github.com/convo/convo/parse/transcript"
)

const (
	agentName    = "copilot"
	eventsFolder = "session-state"
	databaseFile = "session-store.db"
)

// Agent describes GitHub Copilot CLI.
func Agent() format.Agent {
	tools := buckets()
	return format.Agent{
		Name:     agentName,
		Roots:    roots,
		Ignores:  ignores,
		Opens:    func(name string) bool { return name == workspaceFile },
		Classify: func(kind transcript.ToolKind) (transcript.Bucket, string) { return classify(tools, kind) },
		Formats: []format.Format{
			{Name: "copilot", Version: 2, Recognises: isEvent, Records: eventRecords(tools)},
			{Name: "copilot-store", Version: 2, Recognises: isStore, Store: sqlite.Store(listSessions)},
			{Name: "copilot-otel", Version: 1, Recognises: isSpan, Records: format.Parse[span](beginSpans)},
			{Name: "copilot-workspace", Version: 1, Recognises: isWorkspace, Text: readWorkspace},
		},
	}
}

func roots(home format.Home) (places []string) {
	folders := []string{cmp.Or(home.Getenv("COPILOT_HOME"), filepath.Join(home.Dir, ".copilot"))}
	if state := home.Getenv("XDG_STATE_HOME"); state != "" && home.Getenv("COPILOT_HOME") == "" {
		folders = append(folders, filepath.Join(state, ".copilot"))
	}
	for _, folder := range folders {
		places = append(places, filepath.Join(folder, eventsFolder), filepath.Join(folder, databaseFile))
	}
	return places
}

// ignores lets a walk open the events, the titles and the database alone. The rest is credentials,
// settings, checkpoints, and files that the agent made.
func ignores(file string) bool {
	if inside, found := format.Inside(file, eventsFolder); found {
		_, inSession, found := strings.Cut(inside, "/")
		return found && !strings.HasPrefix(inSession, "events.jsonl") && inSession != workspaceFile
	}
	inside, found := format.Inside(file, ".copilot")
	return found && inside != eventsFolder && inside != databaseFile
}

// classify knows an MCP server's tool by the server that the events named or, failing that, by the
// form SERVER-TOOL. The client's own tools have no hyphen.
func classify(tools arguments.Buckets, kind transcript.ToolKind) (transcript.Bucket, string) {
	if hyphen := strings.LastIndex(kind.Name, "-"); hyphen > 0 {
		return transcript.BucketMCP, cmp.Or(kind.Subject, kind.Name[:hyphen])
	}
	return tools.Classify(kind)
}

func buckets() arguments.Buckets {
	return arguments.BucketsOf(map[transcript.Bucket][]string{
		transcript.BucketBash:   {"bash", "powershell"},
		transcript.BucketRead:   {"view"},
		transcript.BucketEdit:   {"edit", "create", "apply_patch", "str_replace_editor"},
		transcript.BucketSearch: {"grep", "rg", "glob"},
		transcript.BucketWeb:    {"web_search", "web_fetch"},
		transcript.BucketAgent:  {"task", "write_agent"},
		transcript.BucketWait:   {"read_bash", "read_powershell", "read_agent"},
		transcript.BucketSkill:  {"skill"},
		transcript.BucketTask:   {"update_todo"},
	})
}
