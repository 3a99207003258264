package cmd

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// homeWithBill returns a user whose own folders hold writeBill's sessions, and that folder.
func homeWithBill(t *testing.T) (Env, string) {
	t.Helper()
	env := Env{Home: t.TempDir(), OS: "linux", Now: func() time.Time { return time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC) }}
	folder := filepath.Join(env.Home, ".claude", "projects", "p")
	if err := os.CopyFS(folder, os.DirFS(writeBill(t))); err != nil {
		t.Fatal(err)
	}
	return env, folder
}

func historyIn(env Env) string {
	return filepath.Join(env.Home, ".local", "share", "convo", "history.db")
}

func dollarsOf(t *testing.T, env Env, args ...string) float64 {
	t.Helper()
	return decodeAnswer[struct {
		Totals struct {
			Cost float64 `json:"cost_usd"`
		}
	}](t, env, args...).Totals.Cost
}

func TestReportsAreTheSameWithAndWithoutTheHistory(t *testing.T) {
	t.Parallel()
	env := Env{OS: "linux", Home: homeOfCases(t,
		"claude-subagents", "codex-resume-fork-revert", "opencode-upgraded", "pi-fork", "openswarm-with-claude", "gestura-activity")}
	succeed(t, env, "stats")
	for _, command := range []string{"stats", "sessions", "turns", "calls", "tools", "context", "results", "subagents"} {
		if succeed(t, env, command, "--json") != succeed(t, env, command, "--json", "--no-history") {
			t.Errorf("%s differs with the history", command)
		}
	}
}

func TestHistoryKeepsDeletedSessions(t *testing.T) {
	t.Parallel()
	env, folder := homeWithBill(t)
	succeed(t, env, "stats", "--no-history")
	succeed(t, env, "history", "--no-history")
	if _, err := os.Stat(historyIn(env)); err == nil {
		t.Fatal("--no-history made a history")
	}
	succeed(t, env, "stats")
	if err := os.Remove(filepath.Join(folder, "aaaaaaaa-2222.jsonl")); err != nil {
		t.Fatal(err)
	}
	if with, without := dollarsOf(t, env, "stats"), dollarsOf(t, env, "stats", "--no-history"); with != 15 || without != 7 {
		t.Errorf("got $%v with the history and $%v without, want $15 and $7", with, without)
	}
	if shown := succeed(t, env, "show", "aaaaaaaa-2222", "--json"); !strings.Contains(shown, "source_missing") || !strings.Contains(shown, `"cost_usd":8`) {
		t.Errorf("show lacks the stored cost or source_missing:\n%s", shown)
	}
	type row struct {
		Path, Start, End string
		Sessions         int
		Only             int `json:"history_only_sessions"`
	}
	want := []row{{historyIn(env), "2026-11-30T23:30:00Z", "2026-12-07T23:59:59.999Z", 3, 1}}
	for _, args := range [][]string{{"history"}, {"history", "rebuild"}} {
		got := decodeAnswer[struct{ Rows []row }](t, env, args...).Rows
		for i := range got {
			got[i].Start = strings.Replace(got[i].Start, ".000", "", 1)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%v: got %+v, want %+v", args, got, want)
		}
	}
}

func TestForget(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		flags   string
		dollars float64
		erased  string
	}{
		{"--session aaaaaaaa-2", 8, "Third"},
		{"--session last", 2, "Fourth"},
		{"--project SHOP", 7, "Second"},
		{"--before 2026-12-02", 5, "First"},
		{"--before 2026-12-01", 0, ""},
		{"--project shop --before 2026-12-03", 5, "First"},
		{"--session absent", 0, ""},
	} {
		t.Run(test.flags, func(t *testing.T) {
			t.Parallel()
			env, _ := homeWithBill(t)
			args := append([]string{"history", "forget"}, strings.Fields(test.flags)...)
			if preview, left := dollarsOf(t, env, args...), dollarsOf(t, env, "stats"); preview != test.dollars || left != 15 {
				t.Fatalf("the preview has $%v and leaves $%v, want $%v and $15", preview, left, test.dollars)
			}
			succeed(t, env, append(args, "--yes")...)
			if left := dollarsOf(t, env, "stats"); left != 15-test.dollars {
				t.Errorf("$%v is left, want $%v", left, 15-test.dollars)
			}
			if data, err := os.ReadFile(historyIn(env)); err != nil || test.erased != "" && bytes.Contains(data, []byte(test.erased)) {
				t.Errorf("the history still holds %q, %v", test.erased, err)
			}
		})
	}
}

func TestForgetRefusesADoubtfulRequest(t *testing.T) {
	t.Parallel()
	env, _ := homeWithBill(t)
	for _, flags := range [][]string{{}, {"--session", ""}, {"--session", "aaaaaaaa"}, {"--before", "soon"}, {"--project", "shop", "--no-history"}} {
		if got := runConvo(t, env, append([]string{"history", "forget", "--yes"}, flags...)...); got.code != exitUsage {
			t.Errorf("%q exits %d, want %d", flags, got.code, exitUsage)
		}
	}
	if left := dollarsOf(t, env, "stats"); left != 15 {
		t.Errorf("$%v is left, want $15", left)
	}
}

func TestForgetGivesTheTotalsOfWhatItErased(t *testing.T) {
	t.Parallel()
	const sessions = 30
	env := Env{Home: t.TempDir(), OS: "linux"}
	for i := range sessions {
		id := "s" + strconv.Itoa(i)
		appendTo(t, filepath.Join(env.Home, ".claude", "projects", "p", id+".jsonl"), callLine(id, "m"+id, 2))
	}
	if erased := dollarsOf(t, env, "history", "forget", "--before", "2026-04", "--yes"); erased != 2*sessions {
		t.Errorf("got $%v, want $%d", erased, 2*sessions)
	}
	if left := dollarsOf(t, env, "stats"); left != 0 {
		t.Errorf("$%v is left", left)
	}
}
