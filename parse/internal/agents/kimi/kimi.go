// Package kimi knows Kimi Code, and the Kimi CLI that came before it. Both keep a folder for each
// session, with a file of events called wire.jsonl.
package kimi

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/convo/convo/parse/internal/arguments"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

const agentName = "kimi"

// Agent describes Kimi Code.
func Agent() format.Agent {
	tools := buckets()
	return format.Agent{
		Name:     agentName,
		Roots:    roots,
		Ignores:  ignores,
		Classify: tools.Classify,
		Formats: []format.Format{
			{Name: "kimi", Version: 1, Recognises: isWire, Records: wireRecords(tools)},
			{Name: "kimi-state", Version: 1, Recognises: isSessionState, Records: format.Documents(readSessionState)},
			{Name: "kimi-cli", Version: 1, Recognises: isOlderWire, Records: olderRecords(tools)},
		},
	}
}

func roots(home format.Home) []string {
	return []string{
		filepath.Join(cmp.Or(home.Getenv("KIMI_CODE_HOME"), filepath.Join(home.Dir, ".kimi-code")), "sessions"),
		filepath.Join(cmp.Or(home.Getenv("KIMI_SHARE_DIR"), filepath.Join(home.Dir, ".kimi")), "sessions"),
	}
}

// ignores keeps a walk out of the credentials and settings, and out of what a session's folder holds
// beside its events. The older client repeats a subagent's events in its parent's file.
func ignores(file string) bool {
	inside, found := format.Inside(file, ".kimi-code")
	wanted := []string{"agents", "state.json"}
	if !found {
		inside, found = format.Inside(file, ".kimi")
		wanted = []string{"wire.jsonl"}
	}
	if !found {
		return false
	}
	// The names are sessions, PROJECT, SESSION and what lies in that.
	names := strings.Split(inside, "/")
	if names[0] != "sessions" || len(names) < 4 {
		return names[0] != "sessions"
	}
	if len(names) > 5 && !strings.HasPrefix(names[5], "wire.jsonl") {
		return true
	}
	return !slices.ContainsFunc(wanted, func(name string) bool { return strings.HasPrefix(names[3], name) })
}

func buckets() arguments.Buckets {
	return arguments.BucketsOf(map[transcript.Bucket][]string{
		transcript.BucketBash:   {"Bash", "Shell"},
		transcript.BucketRead:   {"Read", "ReadMediaFile", "ReadFile"},
		transcript.BucketEdit:   {"Write", "Edit", "WriteFile", "StrReplaceFile"},
		transcript.BucketSearch: {"Grep", "Glob"},
		transcript.BucketWeb:    {"FetchURL", "WebSearch", "SearchWeb"},
		transcript.BucketAgent:  {"Agent", "AgentSwarm", "Task"},
		transcript.BucketSkill:  {"Skill"},
		transcript.BucketWait:   {"WaitFor", "TaskOutput"},
		transcript.BucketTask:   {"TodoList", "SetTodoList"},
	})
}

// A sessionState is a session's state.json.
type sessionState struct {
	ID         string `json:"id"`
	CWD        string `json:"cwd"`
	WorkDir    string `json:"workDir"`
	Title      string `json:"title"`
	Named      bool   `json:"isCustomTitle"`
	ForkedFrom string `json:"forkedFrom"`
}

func isSessionState(p format.Probe) bool {
	return format.HasField(p.Record, "createdAt") && format.HasField(jsonl.NewCursor(p.Record).Field("agents", "main").Raw(), "homedir", "type")
}

func readSessionState(src format.Source, document []byte) (format.Document, error) {
	var s sessionState
	if err := format.Unmarshal(document, &s); err != nil {
		return format.Document{}, err
	}
	t := &transcript.Thread{
		Agent: agentName, ID: s.ID, Sidecar: true, CWD: cmp.Or(s.CWD, s.WorkDir), Named: s.Named,
		Forked: s.ForkedFrom != "", ForkedFrom: s.ForkedFrom,
	}
	// The events know their session only by its folder.
	if t.ID == "" || strings.HasPrefix(path.Base(src.Path), "state.json") {
		t.ID = path.Base(path.Dir(src.Path))
	}
	if s.Title != "New Session" {
		t.Title = format.AddExcerpt(t, []byte(s.Title), format.SummaryLength)
	}
	return format.Document{Threads: []*transcript.Thread{t}}, nil
}
