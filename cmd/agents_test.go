package cmd

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/convo/convo/parse/transcript"
)

// A share is the figures that must add up over agents.
type share struct {
	Agent  string
	Calls  int
	Tokens struct{ Total int64 }
	Cost   transcript.Money `json:"cost_usd"`
}

// homeOfCases returns a new home that holds the cases side by side.
func homeOfCases(t *testing.T, names ...string) string {
	t.Helper()
	home := t.TempDir()
	for _, name := range names {
		if err := os.CopyFS(home, os.DirFS(filepath.Join(casesFolder, name, "home"))); err != nil {
			t.Fatal(err)
		}
	}
	return home
}

func sharesIn(t *testing.T, home string, flags ...string) []share {
	t.Helper()
	args := append([]string{"stats", "--by", "agent", "--sort", "agent:asc"}, flags...)
	return decodeAnswer[struct{ Rows []share }](t, Env{Home: home, OS: "linux"}, args...).Rows
}

func TestHomeOfAllSixAgentsIsTheSumOfItsParts(t *testing.T) {
	names := []string{"claude-subagents", "codex-multi-turn", "gestura-activity", "opencode-v1-tools", "openswarm-alone", "pi-tools"}
	var want []share
	for _, name := range names {
		want = append(want, sharesIn(t, homeOfCases(t, name), "--no-history")...)
	}
	if len(want) != len(names) {
		t.Fatalf("want one agent in each case, got %+v", want)
	}
	home := homeOfCases(t, names...)
	for _, run := range []struct {
		name  string
		flags []string
	}{{"fresh", []string{"--no-history"}}, {"storing", nil}, {"from the history", nil}} {
		if got := sharesIn(t, home, run.flags...); !slices.Equal(got, want) {
			t.Errorf("%s:\n got %+v\nwant %+v", run.name, got, want)
		}
	}
}

func TestCopyWithOnlyATotalYieldsToItemisedUsage(t *testing.T) {
	const session, reported = "9ad86432-faa9-4b51-85ca-855cd1299ef9.json", 6430 + 4575 + 4850
	home := homeOfCases(t, "gestura-activity")
	whole, err := os.ReadFile(filepath.Join(home, ".gestura", "agent_sessions", session))
	if err != nil {
		t.Fatal(err)
	}
	older := filepath.Join(home, ".gestura", "chat_sessions")
	if err := os.Mkdir(older, 0o700); err != nil {
		t.Fatal(err)
	}
	withoutLog := bytes.Replace(whole, []byte(`"activity_log"`), []byte(`"unknown_field"`), 1)
	if err := os.WriteFile(filepath.Join(older, session), withoutLog, 0o600); err != nil {
		t.Fatal(err)
	}
	if got := sharesIn(t, home); len(got) != 1 || got[0].Calls != 3 || got[0].Tokens.Total != reported {
		t.Errorf("got %+v, want 3 calls and %d tokens", got, reported)
	}
}
