package cmd

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// swarmFile is where OpenSwarm keeps a session.
func swarmFile(env Env, id string) string {
	return filepath.Join(env.Home, ".local", "share", "OpenSwarm", "data", "sessions", id+".json")
}

func rewrite(t *testing.T, path, text string) {
	t.Helper()
	if err := os.RemoveAll(path); err != nil {
		t.Fatal(err)
	}
	appendTo(t, path, text)
}

func TestHistoryAddsUpAStatedCostThatStartsAgain(t *testing.T) {
	t.Parallel()
	env := Env{OS: "linux", Home: t.TempDir()}
	document := func(minute int, cost float64) string {
		return fmt.Sprintf(`{"id":"s","sdk_session_id":null,"created_at":"2026-08-03T09:00:00","cost_usd":%v,`+
			`"messages":[{"id":"m","role":"user","content":"Go","timestamp":"2026-08-03T09:%02d:00"}]}`, cost, minute)
	}
	for _, step := range []struct {
		what, text string
		want       float64
	}{
		{"the first cost", document(1, 10), 10},
		{"growth", document(2, 12.5), 12.5},
		{"a restart", document(3, 0.25), 12.5 + 0.25},
		{"growth past the earlier cost", document(4, 16), 12.5 + 16},
		{"a half-written file", document(5, 1)[:40], 12.5 + 16},
		{"a second restart", document(5, 1), 12.5 + 16 + 1},
		{"an old copy", document(1, 10), 12.5 + 16 + 1},
		{"the newest again", document(6, 2), 12.5 + 16 + 2},
		{"a restart at nothing", document(7, 0), 12.5 + 16 + 2},
		{"growth from nothing", document(8, 4), 12.5 + 16 + 2 + 4},
	} {
		rewrite(t, swarmFile(env, "s"), step.text)
		got := dollarsOf(t, env, "stats")
		succeed(t, env, "history", "rebuild")
		if rebuilt := dollarsOf(t, env, "stats"); got != step.want || rebuilt != step.want {
			t.Errorf("after %s: $%v, and $%v once rebuilt; want $%v", step.what, got, rebuilt, step.want)
		}
	}
}

// The session "Rates" of the case openswarm-with-claude, and the transcript that it drives.
const ratesSession, ratesTranscript = "96301f67e689485fb69e004818d59e80", "41a99f3f-7ef7-4869-ac40-184c7d974e4b"

type swarmTotals struct {
	Sessions, Turns, Calls int
	ToolCalls              int  `json:"tool_calls"`
	LowerBound             bool `json:"lower_bound"`
}

func checkSwarmTotals(t *testing.T, env Env, when string, want swarmTotals) {
	t.Helper()
	if got := decodeAnswer[struct{ Totals swarmTotals }](t, env, "stats").Totals; got != want {
		t.Errorf("%s: got %+v, want %+v", when, got, want)
	}
}

func TestHistoryKeepsEachTranscriptThatASessionDrove(t *testing.T) {
	t.Parallel()
	env := Env{OS: "linux", Home: homeOfCases(t, "openswarm-with-claude")}
	want := swarmTotals{Sessions: 3, Turns: 3, Calls: 8, ToolCalls: 4} // as in expect.json
	checkSwarmTotals(t, env, "at first", want)

	file := swarmFile(env, ratesSession)
	rewrite(t, file, strings.ReplaceAll(readText(t, file), ratesTranscript, "next"))
	want.LowerBound = true
	checkSwarmTotals(t, env, "without the next transcript", want)

	appendTo(t, filepath.Join(env.Home, ".claude", "projects", "p", "next.jsonl"), callLine("next", "a", 1))
	want.Calls, want.LowerBound = want.Calls+1, false
	checkSwarmTotals(t, env, "with it", want)
	succeed(t, env, "history", "rebuild")
	checkSwarmTotals(t, env, "once rebuilt", want)
	succeed(t, env, "show", ratesSession)
}

func TestForgetErasesDrivenWorkThatACopyNamesToo(t *testing.T) {
	t.Parallel()
	env := Env{OS: "linux", Home: homeOfCases(t, "openswarm-with-claude")}
	succeed(t, env, "history", "forget", "--session", ratesSession, "--yes")
	// The unused copy is left, and the one call that has nothing to do with OpenSwarm.
	want := swarmTotals{Sessions: 2, Turns: 1, Calls: 1}
	for _, when := range []string{"at once", "once rebuilt"} {
		checkSwarmTotals(t, env, when, want)
		for _, text := range []string{"Check the rates", "Round the rates"} {
			if strings.Contains(readText(t, historyIn(env)), text) {
				t.Errorf("%s, the history holds %q", when, text)
			}
		}
		succeed(t, env, "history", "rebuild")
	}
}

func TestHistoryBillsEachDrivenTranscriptOrItsStatedCost(t *testing.T) {
	t.Parallel()
	env := Env{OS: "linux", Home: t.TempDir()}
	save := func(id, transcript string, created, minute int, cost float64) {
		rewrite(t, swarmFile(env, id), fmt.Sprintf(`{"id":%q,"sdk_session_id":%q,"created_at":"2026-08-03T09:%02d:00","cost_usd":%v,`+
			`"messages":[{"id":"m","role":"user","content":"Go","timestamp":"2026-08-03T09:%02d:00"}]}`, id, transcript, created, cost, minute))
	}
	appendTo(t, filepath.Join(env.Home, ".claude", "projects", "p", "found.jsonl"), callLine("found", "a", 1))
	found := dollarsOf(t, env, "stats")
	check := func(when string, stated float64) {
		t.Helper()
		got := decodeAnswer[struct{ Totals swarmTotals }](t, env, "stats").Totals
		if cost := dollarsOf(t, env, "stats"); math.Abs(cost-found-stated) > 1e-9 || got.LowerBound != (stated > 0) {
			t.Errorf("%s: $%v, lower bound %t; want $%v beside the transcript's $%v", when, cost, got.LowerBound, stated, found)
		}
	}
	save("s", "found", 0, 1, 8)
	save("copy", "found", 5, 1, 0)
	check("with the transcript", 0)
	save("copy", "its-own", 5, 6, 4)
	check("once the copy has worked", 4)
	save("s", "lost", 0, 2, 0.5)
	check("without the next transcript", 4+0.5)
	save("s", "lost-too", 0, 3, 2)
	check("without a third", 4+0.5+2)
}

// In these formats a call takes its id from a line that is not its only record.
func TestHistoryCountsACallOnceWhenTheLineWithItsIDIsRemoved(t *testing.T) {
	t.Parallel()
	for name, sign := range map[string]string{"qwen-tools": "qwen-code.api_response", "vscode-log": "37be5e25-aab0-5780-b6e9-f36dc24eeee0"} {
		env := Env{OS: "linux", Home: homeOfCases(t, name)}
		want, removed := dollarsOf(t, env, "stats"), 0
		for _, path := range filesEndingIn(t, env.Home, ".jsonl") {
			var kept strings.Builder
			for line := range strings.Lines(readText(t, path)) {
				if strings.Contains(line, sign) {
					removed++
				} else {
					kept.WriteString(line)
				}
			}
			rewrite(t, path, kept.String())
		}
		if got := dollarsOf(t, env, "stats"); removed == 0 || got != want {
			t.Errorf("%s without %d lines: $%v, want $%v", name, removed, got, want)
		}
	}
}
