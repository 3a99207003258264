package cmd

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// oldExport returns an export that the first release made of a case, whose agent it took for another.
func oldExport(name string) string {
	return filepath.Join("..", "testdata", "exports", "v1-"+name+".ndjson")
}

func TestAnOldExportUnderAnotherAgentAddsNothingToTheFiles(t *testing.T) {
	for _, name := range []string{"kilo-tools", "omp-tools", "openclaw-files"} {
		home := filepath.Join(casesFolder, name, "home")
		checkSameReports(t, Env{}, []string{home}, []string{oldExport(name), home}, "sessions", "turns", "calls", "subagents")
	}
}

func TestAnOldExportUnderAnotherAgentKeepsWhatTheFilesHaveLost(t *testing.T) {
	home := homeOfCases(t, "omp-tools")
	want := briefTotals(t, home)
	children, _ := filepath.Glob(filepath.Join(home, ".omp", "agent", "sessions", "*", "*", "Count.jsonl"))
	if err := os.Remove(children[0]); err != nil {
		t.Fatal(err)
	}
	type row struct {
		Agent string
		Calls int
	}
	rows := decodeAnswer[struct{ Rows []row }](t, Env{}, "stats", "--by", "agent", oldExport("omp-tools"), home).Rows
	// The release missed the subagent's side call, which is the ninth.
	if len(rows) != 1 || rows[0] != (row{"omp", 8}) {
		t.Errorf("got %+v, want 8 calls of omp", rows)
	}
	if got := briefTotals(t, oldExport("omp-tools"), home); got != strings.Replace(want, "$0.18348715", "$0.18315165", 1) {
		t.Errorf("got %s, want %s less the side call's $0.0003355", got, want)
	}
}
