package cmd

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// oneLogOfEachFormat returns the text of a source in each format that can be joined with cat.
func oneLogOfEachFormat(t *testing.T) map[string]string {
	t.Helper()
	logs := map[string]string{"export": succeed(t, Env{}, "export", writeBill(t))}
	for _, name := range []string{"claude-tools", "claude-stdout-tools", "codex-multi-turn", "codex-v0-45", "codex-exec-json", "pi-tools", "openswarm-alone", "gestura-legacy"} {
		for _, path := range filesEndingIn(t, filepath.Join(casesFolder, name, "home"), ".jsonl", ".json") {
			if text := readText(t, path); len(text) > len(logs[name]) {
				logs[name] = text
			}
		}
	}
	logs["opencode"] = `{"info":{"id":"ses_1","directory":"/w/shop","time":{"created":1796119200000}},"messages":[{"info":{"id":"msg_1","role":"assistant",` +
		`"sessionID":"ses_1","modelID":"claude-opus-4-6","providerID":"anthropic","time":{"created":1796119200000,"completed":1796119201000},` +
		`"tokens":{"input":100,"output":10,"reasoning":0,"cache":{"read":0,"write":0}}},"parts":[]}]}` + "\n"
	return logs
}

func TestJoinedLogsCountAsTheyDoApart(t *testing.T) {
	logs := oneLogOfEachFormat(t)
	for nameA, a := range logs {
		if len(decodeAnswer[plainAnswer](t, Env{Stdin: strings.NewReader(a)}, "sessions", "-").Rows) <= len("[]") {
			t.Errorf("%s has no session", nameA)
		}
		for nameB, b := range logs {
			if formatOf(nameA) == formatOf(nameB) {
				continue
			}
			t.Run(nameA+"+"+nameB, func(t *testing.T) {
				t.Parallel()
				args := []string{"stats", "--by", "agent,session,model,bucket"}
				want := decodeAnswer[joinedAnswer](t, Env{}, append(args, saveAs(t, "a.jsonl", a), saveAs(t, "b.jsonl", b))...)
				want.check(t, decodeAnswer[joinedAnswer](t, Env{}, append(args, saveAs(t, "both.jsonl", a+b))...))
				want.check(t, decodeAnswer[joinedAnswer](t, Env{Stdin: strings.NewReader(a + b)}, append(args, "-")...))
			})
		}
	}
}

func formatOf(name string) string {
	return cmp.Or(map[string]string{"claude-stdout-tools": "claude-tools", "codex-v0-45": "codex-multi-turn"}[name], name)
}

type joinedAnswer struct {
	plainAnswer
	Warnings []struct{ Kind string }
}

func (want joinedAnswer) check(t *testing.T, got joinedAnswer) {
	t.Helper()
	if string(got.Totals) != string(want.Totals) || string(got.Rows) != string(want.Rows) || len(got.Warnings) != len(want.Warnings) {
		t.Errorf("joined: %s %v\napart:  %s %v", got.Totals, got.Warnings, want.Totals, want.Warnings)
	}
}

func TestInterleavedLogsCountAsTheyDoApart(t *testing.T) {
	logs := oneLogOfEachFormat(t)
	a, b := logs["claude-tools"], logs["codex-multi-turn"]
	var mixed []string
	for linesA, linesB := slices.Collect(strings.Lines(a)), slices.Collect(strings.Lines(b)); len(linesA)+len(linesB) > 0; linesA, linesB = linesB, linesA {
		if len(linesA) > 0 {
			mixed, linesA = append(mixed, linesA[0]), linesA[1:]
		}
	}
	checkSameReports(t, Env{}, []string{saveAs(t, "a.jsonl", a), saveAs(t, "b.jsonl", b)}, []string{saveAs(t, "both.jsonl", strings.Join(mixed, ""))}, "calls")
}

func TestJoinedLogGrowsInTheHistory(t *testing.T) {
	logs, env := oneLogOfEachFormat(t), Env{Home: t.TempDir()}
	path := filepath.Join(env.Home, ".claude", "projects", "p", "run.jsonl")
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	var text string
	var apart []string
	for _, name := range []string{"claude-tools", "codex-multi-turn", "pi-tools"} {
		text, apart = text+logs[name], append(apart, saveAs(t, "log.jsonl", logs[name]))
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		// The second report comes from the history.
		checkSameReports(t, env, apart, nil, "calls", "tools")
	}
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	checkSameReports(t, env, apart, nil, "calls", "tools")
}

func TestWatchCountsAnotherAgentsLogThatIsAppended(t *testing.T) {
	logs := oneLogOfEachFormat(t)
	path := saveAs(t, "run.jsonl", logs["pi-tools"])
	alone := decodeAnswer[costAnswer](t, Env{}, "stats", path).Totals.Cost
	w := startWatch(t, Env{}, "--json", "--max-cost", (alone + 1).String(), path)
	if err := os.WriteFile(path, []byte(logs["pi-tools"]+logs["claude-tools"]), 0o600); err != nil {
		t.Fatal(err)
	}
	w.ends(exitNotMet)
}

func TestRolloutsJoinedInAnyOrderCountAsTheyDoApart(t *testing.T) {
	homes, err := filepath.Glob(filepath.Join(casesFolder, "codex-*", "home", ".codex", "sessions"))
	if err != nil || len(homes) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, home := range homes {
		paths := filesEndingIn(t, home, ".jsonl")
		if len(paths) < 2 {
			continue
		}
		t.Run(filepath.Base(filepath.Join(home, "..", "..", "..")), func(t *testing.T) {
			t.Parallel()
			args := []string{"stats", "--by", "session,purpose,model"}
			want := decodeAnswer[joinedAnswer](t, Env{}, append(args, paths...)...)
			var forwards, backwards string
			for _, path := range paths {
				text := readText(t, path)
				forwards, backwards = forwards+text, text+backwards
			}
			for _, joined := range []string{forwards, backwards} {
				want.check(t, decodeAnswer[joinedAnswer](t, Env{}, append(args, saveAs(t, "all.jsonl", joined))...))
			}
		})
	}
}
