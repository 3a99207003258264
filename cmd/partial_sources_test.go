package cmd

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// briefTotals runs stats on files and words the totals that the tests here look at.
func briefTotals(t *testing.T, args ...string) string {
	t.Helper()
	answer := decodeAnswer[struct{ Totals map[string]any }](t, Env{}, append([]string{"stats"}, args...)...)
	sum := answer.Totals
	return fmt.Sprintf("%v turns, %v tools, $%v, lower bound %v", sum["turns"], sum["tool_calls"], sum["cost_usd"], sum["lower_bound"])
}

func TestACutCopyOfACodexLogAddsNothing(t *testing.T) {
	want, cut := briefTotals(t, codexLog), ""
	for line := range strings.Lines(readText(t, codexLog)) {
		cut += line
		if got := briefTotals(t, codexLog, saveAs(t, "cut.jsonl", cut)); got != want {
			t.Errorf("beside a copy cut after %.60s\n got %s\nwant %s", line, got, want)
		}
	}
	opening, _, _ := strings.Cut(cut, "\n")
	killed := opening + `
{"type":"turn.started"}
{"type":"item.started","item":{"id":"item_0","type":"command_execution","command":"sleep 900"}}
`
	if got := briefTotals(t, codexLog, saveAs(t, "killed.jsonl", killed)); !strings.HasSuffix(got, "lower bound true") {
		t.Errorf("beside another run that was killed: %s", got)
	}
}

func TestAPiSubagentCountsOnceWithOrWithoutItsFile(t *testing.T) {
	sessions := filepath.Join(casesFolder, "pi-pitfall-child-rollup", "home", ".pi", "agent", "sessions")
	parents, _ := filepath.Glob(filepath.Join(sessions, "*", "*.jsonl"))
	children, _ := filepath.Glob(filepath.Join(sessions, "*", "*", "*", "*", "*.jsonl"))
	parent, child := readText(t, parents[0]), readText(t, children[0])
	for path, tools := range map[string]int{
		sessions:                                   2,
		saveAs(t, "parent.jsonl", parent):          1,
		saveAs(t, "joined.jsonl", parent+child):    2,
		saveAs(t, "backwards.jsonl", child+parent): 2,
	} {
		if got, want := briefTotals(t, path), fmt.Sprintf("1 turns, %d tools, $0.16346, lower bound false", tools); got != want {
			t.Errorf("%s:\n got %s\nwant %s", path, got, want)
		}
	}
}

func TestASubagentsFileCountsOnceWhereverItLies(t *testing.T) {
	for name, patterns := range map[string][2]string{
		"pi-pitfall-child-rollup": {".pi/agent/sessions/*/*.jsonl", ".pi/agent/sessions/*/*/*/*/*.jsonl"},
		"omp-tools":               {".omp/agent/sessions/*/*.jsonl", ".omp/agent/sessions/*/*/*.jsonl"},
	} {
		home := filepath.Join(casesFolder, name, "home")
		parents, _ := filepath.Glob(filepath.Join(home, patterns[0]))
		children, _ := filepath.Glob(filepath.Join(home, patterns[1]))
		moved := saveAs(t, "session.jsonl", readText(t, children[0]))
		checkSameReports(t, Env{}, []string{home}, append(parents, moved), "sessions", "turns", "calls")
	}
}

func TestAnOpenClawSubagentIsFoundByTheIndexOrByItsTask(t *testing.T) {
	const child = "8662f2e3-d7c3-5eca-8d6b-1bb94c490c5e.jsonl.deleted.2026-06-01T11-00-00.000Z"
	for file, text := range map[string]string{"sessions.json": "spawnedBy", child: "[Subagent Task]: Count"} {
		home := homeOfCases(t, "openclaw-files")
		want, path := briefTotals(t, home), filepath.Join(home, ".openclaw", "agents", "main", "sessions", file)
		if err := os.WriteFile(path, []byte(strings.Replace(readText(t, path), text, "other", 1)), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := briefTotals(t, home); got != want {
			t.Errorf("without %s in %s:\n got %s\nwant %s", text, file, got, want)
		}
	}
}

func TestASubagentThatIsInItsParentsSumCostsTheSameWithoutItsFile(t *testing.T) {
	home := homeOfCases(t, "grok-turns")
	child, _ := filepath.Glob(filepath.Join(home, ".grok", "sessions", "*", "01a2b1b2-d36d-*"))
	if err := os.RemoveAll(child[0]); err != nil {
		t.Fatal(err)
	}
	if got, want := briefTotals(t, home), "3 turns, 3 tools, $0.168006475, lower bound false"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestADateFilterWarnsWhenItCutsThroughASessionsSum(t *testing.T) {
	home := filepath.Join(casesFolder, "hermes-state", "home")
	for filter, want := range map[string]bool{"--since=2026-06-01T10:04:00Z": true, "--until=2026-06-01T10:04:00Z": true, "--since=2026-06-01T10:00:00Z": false} {
		if got := strings.Contains(succeed(t, Env{}, "stats", "--json", filter, home), "coarse_usage"); got != want {
			t.Errorf("with %s the warning is %v", filter, got)
		}
	}
}

func TestAStatedCostRevealsTheTier(t *testing.T) {
	// At the standard tier the call costs 100000*5 + 10000*30 per million, or $0.80. Priority is 2.5 times that,
	// though some versions of pi state twice as much.
	const session = `{"type":"session","version":3,"id":"s","timestamp":"2026-12-01T10:00:00Z","cwd":"/w"}
{"type":"message","id":"1","parentId":null,"timestamp":"2026-12-01T10:00:09Z","message":{"role":"assistant","model":"gpt-5.5",` +
		`"usage":{"input":100000,"output":10000,"cost":{"total":%s}}}}
`
	for stated, want := range map[string]string{"2": "$2,", "1.6": "$2,", "0.4": "$0.4,", "0.8": "$0.8,", "1.9": "$0.8,"} {
		if got := briefTotals(t, saveAs(t, "session.jsonl", fmt.Sprintf(session, stated))); !strings.Contains(got, want) {
			t.Errorf("with $%s stated: %s, want %s", stated, got, want)
		}
	}
}
