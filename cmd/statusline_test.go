package cmd

import (
	"database/sql"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
	"unicode"
)

// statusLineOf checks that a run prints one plain line and succeeds, two minutes after the calls of callLine.
func statusLineOf(t *testing.T, env Env, input string, args ...string) string {
	t.Helper()
	if env.Stdin == nil {
		env.Stdin = strings.NewReader(input)
	}
	env.Now = func() time.Time { return time.Date(2026, 3, 1, 10, 2, 0, 0, time.UTC) }
	out := succeed(t, env, append([]string{"statusline"}, args...)...)
	line, ended := strings.CutSuffix(out, "\n")
	if !ended || line == "" || strings.ContainsFunc(line, unicode.IsControl) {
		t.Errorf("%q is not one plain line", out)
	}
	return line
}

func TestStatuslineFigures(t *testing.T) {
	home, elsewhere := t.TempDir(), filepath.Join(t.TempDir(), "shop.jsonl")
	prompt := `{"type":"user","uuid":"u","sessionId":"shop","timestamp":"2026-03-01T10:00:01Z","message":{"role":"user","content":"Go on"}}` + "\n"
	appendTo(t, elsewhere, callLine("shop", "a", 1)+prompt+callLine("shop", "b", 2))
	appendTo(t, filepath.Join(home, ".claude", "projects", "p", "site.jsonl"),
		callLine("site", "c", 4)+strings.Replace(callLine("site", "d", 8), "03-01", "02-28", 1))
	const figures, now = "turn $2.00 · session $3.00 · today $7.00", 1772359320
	for rest, want := range map[string]string{
		`"x":1`: "claude-opus-4-6 · " + figures + " · context 80.0K · cache –",
		`"model":{"display_name":"Opus"},"context_window":{"total_input_tokens":49000,"total_output_tokens":1000,"context_window_size":200000}`: "Opus · " + figures + " · context 50.0K (25%)",
		`"model":7,"cost":[],"session_id":"unheard-of"`:                       figures,
		fmt.Sprintf(`"prompt_cache":{"warm":true,"expires_at":%d}`, now+170):  "cache warm 3m",
		fmt.Sprintf(`"prompt_cache":{"warm":true,"expires_at":%d}`, now):      "cache cold",
		fmt.Sprintf(`"prompt_cache":{"warm":false,"expires_at":%d}`, now+170): "cache cold",
	} {
		if got := statusLineOf(t, Env{Home: home}, fmt.Sprintf(`{"transcript_path":%q,%s}`, elsewhere, rest)); !strings.Contains(got, want) {
			t.Errorf("with %s the line is %q, want %q", rest, got, want)
		}
	}
	missing := "\ufeff" + `{"session_id":"new","transcript_path":"/nowhere/new.jsonl","cost":{"total_cost_usd":0.25}}`
	if got, want := statusLineOf(t, Env{Home: home}, missing), "turn – · session ~$0.25 · today ≥$4.00"; !strings.Contains(got, want) {
		t.Errorf("without a transcript the line is %q, want %q", got, want)
	}
}

func TestStatuslineNeverShowsUnknownAsZero(t *testing.T) {
	for _, input := range []string{
		"", "null", "[]", "{", "\x00\xff", strings.Repeat("[", 2<<20), `{"transcript_path":"/"}`, `{"transcript_path":"-"}`,
		`{"transcript_path":"/dev/zero"}`, `{"model":{"display_name":"a\nb\u001b[2J` + strings.Repeat("c", 5000) + `"}}`,
		`{"cost":{"total_cost_usd":1e999},"context_window":{"total_input_tokens":-1},"prompt_cache":{"expires_at":1e30}}`,
	} {
		if got := statusLineOf(t, Env{}, input); !strings.HasSuffix(got, " · turn – · session – · today – · context – · cache –") || len(got) > 200 {
			t.Errorf("for %.40q the line is %q", input, got)
		}
	}
}

func TestStatuslineTellsItsProblems(t *testing.T) {
	home := t.TempDir()
	appendTo(t, filepath.Join(home, ".config", "convo", "config.toml"), "roots = [\n")
	for want, got := range map[string]string{
		"unknown flag":   statusLineOf(t, Env{}, "{}", "--bogus"),
		"--tz":           statusLineOf(t, Env{}, "{}", "--tz", "Nowhere"),
		"convo: ":        statusLineOf(t, Env{Home: home, OS: "linux"}, "{}"),
		"takes no path":  statusLineOf(t, Env{}, "{}", "--demo", "x"),
		"no-such-folder": statusLineOf(t, Env{}, "{}", "no-such-folder"),
	} {
		if !strings.Contains(got, want) {
			t.Errorf("%q does not say %q", got, want)
		}
	}
}

func TestStatuslineOutlastsASilentInput(t *testing.T) {
	t.Parallel()
	silent, writer := io.Pipe()
	defer writer.Close()
	statusLineOf(t, Env{Stdin: silent}, "")
}

func TestStatuslineWithALockedHistory(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the status line leaves a locked history open, and Windows could not then remove the folder")
	}
	t.Parallel()
	env := Env{Home: t.TempDir()}
	env.Getenv = variables("CONVO_DATA_DIR=" + env.Home)
	file := filepath.Join(env.Home, ".claude", "projects", "p", "shop.jsonl")
	appendTo(t, file, callLine("shop", "a", 1))
	succeed(t, env, "stats")
	other, err := sql.Open("sqlite", filepath.Join(env.Home, "history.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer other.Close()
	if _, err := other.Exec("BEGIN EXCLUSIVE"); err != nil {
		t.Fatal(err)
	}
	appendTo(t, file, callLine("shop", "b", 2))
	if got := statusLineOf(t, env, fmt.Sprintf(`{"transcript_path":%q}`, file)); !strings.Contains(got, "session $3.00") {
		t.Errorf("the line is %q", got)
	}
}
