package cmd

import (
	"bytes"
	"database/sql"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/convo/convo/cmd/internal/sample"
)

// homeWithStoredSums returns a user with enough old calls for the overview to have stored their sums.
func homeWithStoredSums(t *testing.T) Env {
	t.Helper()
	env := Env{Home: t.TempDir(), OS: "linux", Now: func() time.Time { return time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC) }}
	if _, err := sample.ManySessions(sample.Under(env.Home), 25_000_000); err != nil {
		t.Fatal(err)
	}
	succeed(t, env, "stats")
	db, err := sql.Open("sqlite", historyIn(env))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	var rows int
	if err := db.QueryRow("SELECT count(*) FROM sums").Scan(&rows); err != nil || rows != 1 {
		t.Fatalf("%d rows of sums, error %v", rows, err)
	}
	return env
}

func TestStoredSumsFollowSettingsAndKeepNoErasedText(t *testing.T) {
	t.Parallel()
	env := homeWithStoredSums(t)
	configure := func(text string) {
		path := filepath.Join(env.Home, ".config", "convo", "config.toml")
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	agree := func(flags ...string) {
		t.Helper()
		args := append([]string{"stats", "--json"}, flags...)
		if succeed(t, env, args...) != succeed(t, env, append(args, "--no-history")...) {
			t.Errorf("%v differs with the history", args)
		}
	}
	agree()
	agree("--no-text")
	agree("--tz", "Asia/Tokyo")
	configure(`discount = "15%"`)
	agree("--tz", "Asia/Tokyo")

	prompt := decodeAnswer[struct{ Turns []struct{ Prompt string } }](t, env, "stats").Turns[0].Prompt
	configure("[history]\nexcerpts = false")
	succeed(t, env, "stats")
	if history, err := os.ReadFile(historyIn(env)); err != nil || prompt == "" || bytes.Contains(history, []byte(prompt)) {
		t.Errorf("the history still holds %q, error %v", prompt, err)
	}
}
