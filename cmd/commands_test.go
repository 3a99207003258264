package cmd

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// writeReviewedWork returns a folder in which Claude Code commits twice, the second time without its
// own record of it, and then has Codex review the work in the background. Codex makes a commit whose
// output comes with a poll. The calls have 1, 2, 4 and so on tokens of output.
func writeReviewedWork(t *testing.T) string {
	t.Helper()
	var claude, codex strings.Builder
	line := func(n, second int, kind, rest string) {
		fmt.Fprintf(&claude, `{"type":%q,"uuid":"u%d","parentUuid":"u%d","sessionId":"work","timestamp":"2026-12-01T10:00:%02dZ",`+
			`"cwd":"/shop","gitBranch":"fix/PAY-12-issue-7","version":"2.1.210",%s}`+"\n", kind, n, n-1, second, rest)
	}
	line(0, 0, "user", `"message":{"role":"user","content":"Go"}`)
	for i, step := range []struct{ command, result, outcome string }{
		{"make release", "done", `{"gitOperation":{"commit":{"sha":"aaaaaaa","kind":"committed"}}}`},
		{"cat old.log", "[main 0000000] Old", "{}"},
		{"git commit -am Fix", "[main bbbbbbb] Fix", "{}"},
		{"git diff |\ncodex exec -", "Started", `{"backgroundTaskId":"b1"}`},
	} {
		line(2*i+1, 10*i+1, "assistant", fmt.Sprintf(`"message":{"id":"msg_%d","role":"assistant","model":"claude-opus-4-6","stop_reason":"tool_use",`+
			`"content":[{"type":"tool_use","id":"toolu_%[1]d","name":"Bash","input":{"command":%q}}],"usage":{"input_tokens":5,"output_tokens":%d}}`, i, step.command, 1<<i))
		line(2*i+2, 10*i+9, "user", fmt.Sprintf(`"message":{"role":"user","content":[{"type":"tool_result","tool_use_id":"toolu_%d","content":%q}]},`+
			`"toolUseResult":%s`, i, step.result, step.outcome))
	}
	claude.WriteString(`{"type":"user","uuid":"u9","parentUuid":"u8","sessionId":"work","timestamp":"2026-12-01T10:09:00Z","message":{"role":"user","content":` +
		`"<task-notification><task-id>b1</task-id><tool-use-id>toolu_3</tool-use-id><status>completed</status></task-notification>"}}` + "\n")
	record := func(kind, payload string) {
		fmt.Fprintf(&codex, `{"timestamp":"2026-12-01T10:05:00Z","type":%q,"payload":%s}`+"\n", kind, payload)
	}
	record("session_meta", `{"id":"review","timestamp":"2026-12-01T10:05:00Z","cwd":"/shop","originator":"codex_exec","cli_version":"0.140.0","source":"exec"}`)
	record("turn_context", `{"model":"gpt-5.5"}`)
	record("event_msg", `{"type":"user_message","message":"Review"}`)
	total := 0
	for i, step := range []struct{ tool, arguments, result string }{
		{"exec_command", `{"cmd":"git commit -am Tidy"}`, "Process running with session ID 1"},
		{"write_stdin", `{"session_id":1,"chars":""}`, "Output:\n[main ccccccc] Tidy"},
	} {
		total += 16 << i
		record("response_item", fmt.Sprintf(`{"type":"function_call","name":%q,"arguments":%q,"call_id":"call_abc%d"}`, step.tool, step.arguments, i))
		record("response_item", fmt.Sprintf(`{"type":"function_call_output","call_id":"call_abc%d","output":%q}`, i, step.result))
		record("event_msg", fmt.Sprintf(`{"type":"token_count","info":{"total_token_usage":{"input_tokens":%d,"output_tokens":%d},`+
			`"last_token_usage":{"input_tokens":5,"output_tokens":%d}}}`, 5*(i+1), total, 16<<i))
	}
	folder := filepath.Dir(saveAs(t, "work.jsonl", claude.String()))
	if err := os.WriteFile(filepath.Join(folder, "rollout-review.jsonl"), []byte(codex.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	return folder
}

func outputBy(t *testing.T, env Env, dimension, path string) map[string]int {
	t.Helper()
	tokens := map[string]int{}
	for _, row := range decodeAnswer[struct {
		Rows []struct {
			Commit, Ticket string
			Tokens         struct{ Output int }
		}
	}](t, env, "stats", "--by", dimension, path).Rows {
		tokens[row.Commit+row.Ticket] = row.Tokens.Output
	}
	return tokens
}

func TestCommitsAndLaunchesSurviveTheHistoryAndAnExport(t *testing.T) {
	folder, env := writeReviewedWork(t), Env{Home: t.TempDir()}
	export := saveAs(t, "export.jsonl", succeed(t, env, "export", folder))
	for _, path := range []string{folder, folder, export} {
		want := map[string]int{"aaaaaaa": 1, "bbbbbbb": 2 + 4, "ccccccc": 16, "": 8 + 32}
		if got := outputBy(t, env, "commit", path); !maps.Equal(got, want) {
			t.Errorf("%s: the commits have %v, want %v", path, got, want)
		}
		if got := succeed(t, env, "sessions", "--agent", "codex", "--format", "csv", path); !strings.Contains(got, ",work,1") {
			t.Errorf("%s: the review names no launcher: %s", path, got)
		}
	}
	for args, want := range map[string]string{"work": "Launched sessions", "work --turn 1": "Launched sessions", "review": "launched by work, turn 1"} {
		if got := succeed(t, env, append(strings.Fields("show "+args), folder)...); !strings.Contains(got, want) {
			t.Errorf("show %s lacks %q: %s", args, want, got)
		}
	}
}

func TestTicketsComeFromTheBranch(t *testing.T) {
	folder := writeReviewedWork(t)
	withSettings := func(text string) Env {
		config := t.TempDir()
		if err := os.CopyFS(filepath.Join(config, "convo"), os.DirFS(filepath.Dir(saveAs(t, "config.toml", text)))); err != nil {
			t.Fatal(err)
		}
		return Env{Getenv: variables("XDG_CONFIG_HOME=" + config)}
	}
	for settings, ticket := range map[string]string{"": "PAY-12", "[tickets]\npattern = 'issue-(?P<ticket>\\d+)'": "7"} {
		if got := outputBy(t, withSettings(settings), "ticket", folder); !maps.Equal(got, map[string]int{ticket: 15, "": 48}) {
			t.Errorf("with %q the tickets have %v, want 15 for %s", settings, got, ticket)
		}
	}
	for _, pattern := range []string{`'[A-Z'`, `"(\\d"`, `''`} {
		got := runConvo(t, withSettings("[tickets]\n\npattern = "+pattern), "stats", folder)
		if got.code == exitDone || !strings.Contains(got.stderr, "config.toml:3") || !strings.Contains(got.stderr, "tickets.pattern") {
			t.Errorf("the pattern %s exited %d with %q", pattern, got.code, got.stderr)
		}
	}
}
