package cmd

import (
	"cmp"
	"database/sql"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/goccy/go-json"

	"github.com/convo/convo/cmd/internal/hook"
)

type hookReply struct {
	SystemMessage, Decision, Reason, StopReason string
	Continue                                    *bool
}

// kind names what a reply does.
func (r hookReply) kind() string {
	switch {
	case r.Decision == "block":
		return "block"
	case r.Continue != nil && !*r.Continue:
		return "stop"
	case r.SystemMessage != "":
		return "message"
	}
	return "nothing"
}

// A hookRig is a home with one session, some time after the calls of callLine.
type hookRig struct {
	*testing.T
	env           Env
	session, file string
	pause         time.Duration
	// useHistory is off for most tests, since the hook does not wait for a history that is slow to be created.
	useHistory bool
}

func newHookRig(t *testing.T, guard string) *hookRig {
	t.Helper()
	r := &hookRig{T: t, env: Env{Home: t.TempDir(), OS: "linux"}, session: "shop", pause: time.Minute}
	r.file = r.inHome(".claude/projects/p/shop.jsonl")
	r.configure(guard)
	return r
}

func (r *hookRig) inHome(path string) string { return filepath.Join(r.env.Home, path) }

func (r *hookRig) configure(guard string) {
	placeFile(r.T, r.inHome(".config/convo/config.toml"), "[guard]\n"+guard)
}

// feed checks that a run succeeds, and prints nothing but one object that holds no text for the model.
func (r *hookRig) feed(input io.Reader, args ...string) (reply hookReply) {
	r.Helper()
	env := r.env
	env.Stdin, env.Now = input, func() time.Time { return time.Date(2026, 3, 1, 10, 0, 0, 0, time.UTC).Add(r.pause) }
	got := runConvo(r.T, env, append([]string{"hook", fmt.Sprint("--no-history=", !r.useHistory)}, args...)...)
	decoder := json.NewDecoder(strings.NewReader(cmp.Or(got.stdout, "{}")))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&reply); err != nil || got.code != exitDone || strings.Count(got.stdout, "\n") > 1 {
		r.Errorf("the hook exited %d with %q: %v", got.code, got.stdout, err)
	}
	return reply
}

func (r *hookRig) send(fields string, args ...string) hookReply {
	r.Helper()
	return r.feed(strings.NewReader(fmt.Sprintf(`{"session_id":%q,"transcript_path":%q,%s}`, r.session, r.file, fields)), args...)
}

func (r *hookRig) prompt(text string, args ...string) hookReply {
	r.Helper()
	return r.send(fmt.Sprintf(`"hook_event_name":"UserPromptSubmit","prompt":%q`, text), args...)
}

func (r *hookRig) tool(turn string) hookReply {
	r.Helper()
	return r.send(fmt.Sprintf(`"hook_event_name":"PreToolUse","turn_id":%q,"tool_name":"Bash"`, turn))
}

func (r *hookRig) expect(got hookReply, kind string, words ...string) {
	r.Helper()
	if got.kind() != kind {
		r.Errorf("got %s, want %s: %+v", got.kind(), kind, got)
	}
	for _, want := range words {
		if !strings.Contains(got.SystemMessage+got.Reason, want) {
			r.Errorf("%+v does not say %q", got, want)
		}
	}
}

// longCall wrote 400,000 tokens to the cache. That costs $2.50 for five minutes, and $4.00 for an hour.
func longCall(lifetime string) string {
	usage := fmt.Sprintf(`"input_tokens":0,"output_tokens":0,"cache_creation_input_tokens":400000,"cache_creation":{"ephemeral_%s_input_tokens":400000}`, lifetime)
	return strings.NewReplacer("claude-opus-4-6", "claude-opus-4-8", `"input_tokens":5,"output_tokens":39999`, usage).Replace(callLine("shop", "long", 1))
}

// useCodex makes the session one of Codex, which sent 250,000 tokens at $5 a million.
func (r *hookRig) useCodex() {
	const usage = `{"input_tokens":250000,"cached_input_tokens":0,"output_tokens":0,"total_tokens":250000}`
	r.file = r.inHome(".codex/sessions/rollout-shop.jsonl")
	for _, record := range []string{
		`"session_meta","payload":{"id":"shop","cwd":"/work/shop","cli_version":"0.140.0"}`,
		`"turn_context","payload":{"model":"gpt-5.5"}`,
		`"event_msg","payload":{"type":"user_message","message":"Go"}`,
		`"event_msg","payload":{"type":"token_count","info":{"total_token_usage":` + usage + `,"last_token_usage":` + usage + `}}`,
	} {
		appendTo(r.T, r.file, `{"timestamp":"2026-03-01T10:00:00Z","type":`+record+"}\n")
	}
}

func TestHookWarnsOfAColdCache(t *testing.T) {
	t.Parallel()
	r := newHookRig(t, "")
	appendTo(t, r.file, longCall("5m"))
	r.expect(r.prompt("Go on"), "nothing")
	r.pause = 25 * time.Minute
	r.expect(r.prompt("Go on"), "message", "25m", "400K", "$2.50", "$0.20", "/clear", "one-hour")
	r.expect(r.send(`"hook_event_name":"SessionStart","source":"resume"`), "message", "$2.50")
	r.expect(r.send(`"hook_event_name":"SessionStart","source":"clear"`), "nothing")
	r.expect(r.send(`"hook_event_name":"Stop"`), "nothing")
	r.expect(r.tool("t"), "nothing")
	r.configure("warn_above = 2.5")
	r.expect(r.prompt("Go on"), "nothing")

	r = newHookRig(t, "")
	appendTo(t, r.file, longCall("1h"))
	r.pause = 59 * time.Minute
	r.expect(r.prompt("Go on"), "nothing")
	r.pause = 61 * time.Minute
	r.expect(r.prompt("Go on"), "message", "$4.00")
	appendTo(t, r.file, `{"type":"system","subtype":"compact_boundary","uuid":"c","sessionId":"shop","timestamp":"2026-03-01T10:00:30Z",`+
		`"compactMetadata":{"trigger":"manual","preTokens":400000}}`+"\n")
	r.expect(r.prompt("Go on"), "nothing")
}

func TestHookInCodex(t *testing.T) {
	t.Parallel()
	r := newHookRig(t, "")
	r.useCodex()
	r.pause = 29 * time.Minute
	r.expect(r.prompt("Go on"), "nothing")
	r.pause = 31 * time.Minute
	r.expect(r.prompt("Go on"), "message", "250K", "$1.25", "/new")

	r.configure("session_budget = 1")
	r.expect(r.tool("first"), "message", "interrupt")
	r.expect(r.tool("first"), "nothing")
	r.expect(r.tool("second"), "message")
	r.expect(r.send(`"hook_event_name":"UserPromptSubmit","agent_id":"child","prompt":"Look around"`), "nothing")
	r.expect(r.prompt("Go on"), "block", "session_budget", "cache has expired")
}

func TestASessionBudgetBlocksEachPromptOnce(t *testing.T) {
	t.Parallel()
	for _, useHistory := range []bool{true, false} {
		r := newHookRig(t, "session_budget = 3")
		appendTo(t, r.file, callLine("shop", "a", 3))
		appendTo(t, r.inHome(".claude/projects/p/site.jsonl"), callLine("site", "b", 8))
		if r.useHistory = useHistory; useHistory {
			succeed(t, r.env, "stats")
		}
		r.expect(r.prompt("Secret"), "nothing")
		appendTo(t, r.file, callLine("shop", "c", 1))
		r.expect(r.prompt("<task-notification>Done</task-notification>"), "nothing")
		r.expect(r.prompt("Secret"), "block", "$4.00", "$3.00", "guard.session_budget", "again")
		r.expect(r.prompt("Other"), "block")
		for range 2 {
			r.expect(r.prompt("Secret"), "nothing")
		}
		r.session, r.file = "site", ""
		r.expect(r.prompt("Secret"), "block", "$8.00")

		marks, err := os.ReadDir(r.inHome(".local/share/convo/hook"))
		for _, mark := range marks {
			if info, _ := mark.Info(); info.Size() > 0 || strings.Trim(mark.Name(), "0123456789abcdef") != "" {
				t.Errorf("%s is more than a hash", mark.Name())
			}
		}
		if len(marks) == 0 {
			t.Errorf("there are no marks: %v", err)
		}
	}
}

func TestADailyBudgetSpansSessionsAndEndsWithTheDay(t *testing.T) {
	t.Parallel()
	r := newHookRig(t, "daily_budget = 5")
	appendTo(t, r.inHome(".claude/projects/p/site.jsonl"), callLine("site", "a", 2))
	appendTo(t, r.inHome(".claude/projects/p/docs.jsonl"), callLine("docs", "b", 4))
	r.expect(r.prompt("First"), "block", "$6.00", "guard.daily_budget")
	// A headless client sends it again in a new session.
	r.session = "another"
	r.expect(r.prompt("First"), "nothing")
	r.pause = 24 * time.Hour
	r.expect(r.prompt("Second"), "nothing")
	appendTo(t, r.file, strings.Replace(callLine("shop", "c", 7), "03-01", "03-02", 1))
	r.expect(r.prompt("First"), "block", "$7.00")
}

func TestATurnIsEndedUnlessItWasSentTwice(t *testing.T) {
	t.Parallel()
	r := newHookRig(t, "session_budget = 2\ndaily_budget = 5")
	appendTo(t, r.file, callLine("shop", "a", 2))
	r.expect(r.tool("t"), "nothing")
	appendTo(t, r.file, callLine("shop", "b", 1))
	for range 2 {
		got := r.tool("t")
		r.expect(got, "stop", "$3.00")
		if got.StopReason != "convo: over budget" {
			t.Errorf("the model is told %q", got.StopReason)
		}
	}
	r.expect(r.prompt("Go on"), "block")
	r.expect(r.prompt("Go on"), "nothing")
	r.expect(r.tool("u"), "nothing")
	appendTo(t, r.file, callLine("shop", "c", 3))
	r.expect(r.tool("u"), "stop", "daily_budget")
}

func TestOfHooksAtOnceOnlyOneBlocks(t *testing.T) {
	t.Parallel()
	r := newHookRig(t, "session_budget = 1")
	appendTo(t, r.file, callLine("shop", "a", 2))
	var blocks atomic.Int32
	var running sync.WaitGroup
	for range 6 {
		running.Go(func() {
			if r.prompt("Go on").kind() == "block" {
				blocks.Add(1)
			}
		})
	}
	if running.Wait(); blocks.Load() != 1 {
		t.Errorf("%d runs blocked", blocks.Load())
	}
}

func TestOldMarksAreRemoved(t *testing.T) {
	t.Parallel()
	r := newHookRig(t, "session_budget = 1")
	appendTo(t, r.file, callLine("shop", "a", 2))
	r.expect(r.prompt("Old"), "block")
	marks, _ := filepath.Glob(r.inHome(".local/share/convo/hook/*"))
	if err := os.Chtimes(marks[0], time.Time{}, time.Now().AddDate(0, 0, -31)); err != nil {
		t.Fatal(err)
	}
	r.expect(r.prompt("New"), "block")
	r.expect(r.prompt("Old"), "block")
	r.expect(r.prompt("New"), "nothing")
}

type panickingReader struct{}

func (panickingReader) Read([]byte) (int, error) { panic("broken") }

func TestBadInputGetsNoReply(t *testing.T) {
	t.Parallel()
	r := newHookRig(t, "session_budget = 1")
	for _, input := range []string{"", "null", "[]", "{", "{}", "\x00\xff", strings.Repeat("[", 2<<20), `{"hook_event_name":7}`} {
		r.expect(r.feed(strings.NewReader(input)), "nothing")
	}
	for _, r.file = range []string{"", "/", "-", "/dev/zero", r.inHome("missing.jsonl")} {
		r.expect(r.prompt("Go on"), "nothing")
		r.expect(r.tool("t"), "nothing")
	}
	silent, writer := io.Pipe()
	defer writer.Close()
	r.expect(r.feed(silent), "nothing")
	r.expect(r.feed(panickingReader{}), "nothing")
}

func TestAFaultIsToldAndBlocksNothing(t *testing.T) {
	t.Parallel()
	r := newHookRig(t, "session_budget = 1")
	appendTo(t, r.file, callLine("shop", "a", 2))
	r.expect(r.prompt("Go on", "--bogus"), "message", "unknown flag")
	r.expect(r.prompt("Go on", "--tz", "Nowhere"), "message", "--tz")

	placeFile(t, r.inHome(".local/share/convo/hook"), "in the way")
	r.expect(r.prompt("Go on"), "message", "$2.00", "not blocked")
	r.expect(r.tool("t"), "nothing")

	r.configure("session_budget = 'lots'")
	r.expect(r.prompt("Go on"), "message", "config.toml:2")
	r.expect(r.tool("t"), "nothing")
}

func TestABudgetSaysOnceWhatItCannotCount(t *testing.T) {
	t.Parallel()
	r := newHookRig(t, "session_budget = 1")
	appendTo(t, r.file, strings.Replace(callLine("shop", "a", 2), "claude-opus-4-6", "unheard-of", 1))
	r.expect(r.prompt("Go on"), "message", "no price")
	r.expect(r.prompt("Go on"), "nothing")
}

func TestHookWithALockedHistory(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the hook leaves a locked history open, and Windows could not then remove the folder")
	}
	t.Parallel()
	r := newHookRig(t, "")
	appendTo(t, r.file, callLine("shop", "a", 1))
	succeed(t, r.env, "stats")
	other, err := sql.Open("sqlite", r.inHome(".local/share/convo/history.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer other.Close()
	if _, err := other.Exec("BEGIN EXCLUSIVE"); err != nil {
		t.Fatal(err)
	}
	appendTo(t, r.file, longCall("5m"))
	r.pause, r.useHistory = time.Hour, true
	r.expect(r.prompt("Go on"), "message", "$2.50")
}

func TestHelpAndManualGiveTheSameSettings(t *testing.T) {
	flat := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	for _, text := range []string{succeed(t, Env{}, "hook", "--help"), readText(t, filepath.Join(docsFolder, "hook.md"))} {
		if !strings.Contains(flat(text), flat(hook.Settings)) {
			t.Errorf("the text to paste is not in\n%s", text)
		}
	}
}

func TestDoctorSaysWhetherTheHookIsInstalled(t *testing.T) {
	t.Parallel()
	only := func(event, command string) string {
		return fmt.Sprintf(`{"env":{"KEY":"Secret"},"hooks":{%q:[{"hooks":[{"type":"command","command":%q}]}]}}`, event, command)
	}
	for _, c := range []struct{ guard, settings, want string }{
		{"", "{}", "ok: not installed in claude"},
		{"daily_budget = 5", "{}", "warn: not installed in claude"},
		{"", `{"hooks": Secret`, "ok: unknown for claude"},
		{"", "\ufeff" + hook.Settings, "ok: installed in claude, for SessionStart, UserPromptSubmit, PreToolUse"},
		{"", only("UserPromptSubmit", `KEY=Secret "C:\bin\convo.exe" hook --no-history`), "ok: installed in claude, for UserPromptSubmit"},
		{"", only("UserPromptSubmit", "myconvo hook Secret"), "ok: not installed"},
		{"", only("PreToolUse", "/usr/bin/convo hook"), "warn: installed in claude, for PreToolUse, but not for prompts"},
	} {
		r := newHookRig(t, c.guard)
		placeFile(t, r.inHome(".claude/settings.json"), c.settings)
		if got := diagnose(t, r.env)["hook"]; !strings.HasPrefix(got, c.want) || strings.Contains(got, "Secret") {
			t.Errorf("with %s doctor says %q, want %q", c.settings, got, c.want)
		}
	}

	r := newHookRig(t, "")
	file := r.inHome(".codex/hooks.json")
	placeFile(t, file, only("UserPromptSubmit", "convo hook"))
	assertDiagnoses(t, diagnose(t, r.env), map[string]string{"hook": "warn: installed in codex, for UserPromptSubmit, but skipped until it is trusted"})
	placeFile(t, r.inHome(".codex/config.toml"), "[hooks.state.'"+file+":user_prompt_submit:0:0']\ntrusted_hash = 'sha256:1'")
	assertDiagnoses(t, diagnose(t, r.env), map[string]string{"hook": "ok: installed in codex"})
}
