package cmd

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// diagnose returns the status and detail of the last row of each check.
func diagnose(t *testing.T, env Env, args ...string) map[string]string {
	t.Helper()
	found := map[string]string{}
	type row struct{ Check, Status, Detail, Fix string }
	for _, r := range decodeAnswer[struct{ Rows []row }](t, env, append([]string{"doctor"}, args...)...).Rows {
		if (r.Status == "ok") != (r.Fix == "") {
			t.Errorf("%s is %s, and its fix is %q", r.Check, r.Status, r.Fix)
		}
		found[r.Check] = r.Status + ": " + r.Detail
	}
	return found
}

func assertDiagnoses(t *testing.T, got, want map[string]string) {
	t.Helper()
	for check, start := range want {
		if !strings.HasPrefix(got[check], start) {
			t.Errorf("%s is %q, want it to start with %q", check, got[check], start)
		}
	}
}

func placeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func TestDoctorFindsEachTrouble(t *testing.T) {
	t.Parallel()
	env, folder := homeWithBill(t)
	assertDiagnoses(t, diagnose(t, env), map[string]string{
		"folders": "ok", "client_versions": "ok: claude 2.1.71", "bad_lines": "ok", "unpriced_models": "ok", "price_age": "warn",
		"missing_subagents": "ok", "client_cost": "ok", "cleanup": "warn: claude deletes transcripts after 30 days", "history": "ok",
	})

	odd, err := os.ReadFile(filepath.Join(writeExchanges(t,
		exchange{session: "s", model: "unheard-of", time: "2026-12-01T10:00:00Z", prompt: "Secret", cents: 1}), "s.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	placeFile(t, filepath.Join(folder, "s.jsonl"), strings.ReplaceAll(string(odd), `0"`, `9"`)+"{Secret}\n")
	placeFile(t, filepath.Join(env.Home, ".claude", "settings.json"), `{"cleanupPeriodDays": 3650}`)
	placeFile(t, historyIn(env), strings.Repeat("garbage ", 100))
	assertDiagnoses(t, diagnose(t, env), map[string]string{
		"bad_lines": "warn: 1 bad line: " + filepath.Join(folder, "s.jsonl") + ":3", "unpriced_models": "warn: unheard-of",
		"cleanup": "ok: claude deletes transcripts after 3,650 days", "history": "warn: a damaged history was set aside",
	})
	for _, format := range []string{"table", "json", "markdown"} {
		if got := runConvo(t, env, "doctor", "--strict", "--format", format); got.code != exitFailed || strings.Contains(got.stdout+got.stderr, "Secret") {
			t.Errorf("%s: exit code %d, or transcript text in\n%s", format, got.code, got.stdout)
		}
	}
}

func TestDoctorOnABrokenSetUp(t *testing.T) {
	t.Parallel()
	env := Env{Home: t.TempDir(), OS: "linux"}
	placeFile(t, filepath.Join(historyIn(env), "in the way"), "")
	assertDiagnoses(t, diagnose(t, env), map[string]string{"folders": "warn: no sessions", "history": "fail"})

	placeFile(t, filepath.Join(env.Home, ".config", "convo", "config.toml"), "roots = 7")
	if got := runConvo(t, env, "doctor"); got.code != exitFailed || !strings.Contains(got.stdout, "config.toml") {
		t.Errorf("exit code %d, and\n%s", got.code, got.stdout)
	}
}

func TestDoctorFindsMissingSubagents(t *testing.T) {
	t.Parallel()
	sessions, err := filepath.Glob(filepath.Join(casesFolder, "codex-subagents-nested", "home", ".codex", "sessions", "*", "*", "*", "*.jsonl"))
	if err != nil || len(sessions) < 2 {
		t.Fatal(sessions, err)
	}
	assertDiagnoses(t, diagnose(t, Env{}, sessions[0]), map[string]string{"missing_subagents": "warn", "history": "ok: not used"})
}
