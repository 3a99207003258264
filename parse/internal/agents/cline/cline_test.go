package cline

import (
	"path/filepath"
	"testing"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/formattest"
	"github.com/convo/convo/parse/transcript"
)

func caseFiles(tb testing.TB) [][]byte {
	tb.Helper()
	agent := format.Agent{Ignores: func(file string) bool { return ignores("/" + file) }}
	return formattest.Files(tb, agent, "cline-sessions", ".cline")
}

func TestTheNarrowestVariableWins(t *testing.T) {
	env := map[string]string{}
	for _, step := range []struct{ variable, sessions, tasks string }{
		{"", "home/.cline/data/sessions", "home/.cline/data/tasks"},
		{"CLINE_DIR", "moved/data/sessions", "moved/data/tasks"},
		{"CLINE_DATA_DIR", "moved/sessions", "moved/tasks"},
		{"CLINE_SESSION_DATA_DIR", "moved", "moved/tasks"},
	} {
		env[step.variable] = "moved"
		got := roots(format.Home{Dir: "home", Getenv: func(name string) string { return env[name] }})
		if filepath.ToSlash(got[0]) != step.sessions || filepath.ToSlash(got[1]) != step.tasks {
			t.Errorf("with %s the roots are %q", step.variable, got[:2])
		}
	}
}

func TestKeysAndSettingsAreNeverOpened(t *testing.T) {
	for file, want := range map[string]bool{
		"data": false, "data/sessions": false, "data/sessions/1/1.messages.json": false, "data/tasks/1/ui_messages.json": false,
		"data/secrets.json": true, "data/settings": true, "data/db": true, "data/globalState.json": true, "data/sessions/1/1.json": true, "hooks": true,
	} {
		if ignores("/h/.cline/"+file) != want {
			t.Errorf("%s: ignored is not %v", file, want)
		}
	}
}

func TestTurnsAndToolsOfTheRecording(t *testing.T) {
	threads := formattest.Threads(t, Agent(), caseFiles(t)...)
	lead, child := threads[0], threads[1]
	if lead.Turns[2].Outcome != transcript.OutcomeFailed || lead.Texts.Get(lead.Turns[3].Prompt) != "Try again." || len(lead.Errors) != 1 {
		t.Errorf("the turns are %+v", lead.Turns)
	}
	if _, label := classify(child.Kinds[0]); label != "wc" || lead.Spawns[0].Task != child.Task || !lead.Spawns[0].Started || child.Session != lead.ID {
		t.Errorf("the subagent ran %q, after %+v", label, lead.Spawns)
	}
}

func FuzzRead(f *testing.F) { formattest.Fuzz(f, Agent(), caseFiles(f)...) }
