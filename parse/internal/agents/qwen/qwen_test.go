package qwen

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/formattest"
	"github.com/convo/convo/parse/transcript"
)

func TestCasesReadAlikeLineByLine(t *testing.T) { formattest.CheckCasesResume(t, Agent(), "qwen-*") }

func rootsWith(os string, variables map[string]string) (folders []string) {
	for _, root := range roots(format.Home{Dir: "/h", OS: os, Getenv: func(name string) string { return variables[name] }}) {
		folders = append(folders, filepath.ToSlash(root))
	}
	return folders
}

func TestFolders(t *testing.T) {
	formattest.Equal(t, "by default", rootsWith("linux", nil), []string{"/h/.qwen/projects", "/h/.qwen/tmp"})
	formattest.Equal(t, "moved", rootsWith("linux", map[string]string{"QWEN_HOME": "/q", "QWEN_RUNTIME_DIR": "~/run"}), []string{"/h/run/projects", "/h/run/tmp"})
	formattest.CheckIgnores(t, Agent(), "/h/.qwen",
		[]string{"projects/p/chats/archive/s.jsonl", "projects/p/subagents/s/agent-a.meta.json", "tmp/0a/chats/session-1.json"},
		[]string{"oauth_creds.json", "settings.json", "usage_record.jsonl", "usage/token-usage-2026-01.jsonl", "tmp/0a/logs.json"})
}

func lineOf(uuid, kind, more string) string {
	return fmt.Sprintf(`{"uuid":%q,"sessionId":"s","timestamp":"2026-03-01T10:00:00Z","type":%q,%s}`, uuid, kind, more)
}

func promptOf(uuid string) string { return lineOf(uuid, "user", `"message":{"parts":[{"text":"Go"}]}`) }

func eventOf(uuid, name, more string) string {
	return lineOf(uuid, "system", `"subtype":"ui_telemetry","systemPayload":{"uiEvent":{"event.name":"qwen-code.`+name+`",`+more+`}}`)
}

func responseOf(uuid string, input int) string {
	return eventOf(uuid, "api_response", fmt.Sprintf(`"prompt_id":"s########0","model":"m","input_token_count":%d,"output_token_count":5`, input))
}

func replyOf(uuid, part string) string {
	return lineOf(uuid, "assistant", fmt.Sprintf(`"model":"m","message":{"parts":[%s]},"usageMetadata":{"promptTokenCount":100,"candidatesTokenCount":5}`, part))
}

const done = `{"text":"Done"}`

func read(t *testing.T, lines ...string) *transcript.Thread {
	t.Helper()
	return formattest.Lines(t, Agent(), "-", lines...)[0]
}

func TestEachCallCountsOnce(t *testing.T) {
	both := []string{promptOf("1"), responseOf("2", 100), replyOf("3", done)}
	for name, lines := range map[string][]string{
		"telemetry and message":  both,
		"the other way round":    {both[0], both[2], both[1]},
		"only the message":       {both[0], both[2]},
		"the file twice":         slices.Repeat(both, 2),
		"a message twice":        append(slices.Clone(both), both[2]),
		"an event of only zeros": append(slices.Clone(both), eventOf("4", "api_response", `"input_token_count":0`)),
	} {
		got := read(t, lines...)
		formattest.Equal(t, name, [3]int{len(got.Turns), len(got.Calls), len(got.Messages)}, [3]int{1, 1, 2})
	}
}

func TestThoughtsAreAddedOnlyIfTheTotalHasThemApart(t *testing.T) {
	for total, want := range map[int]int64{120: 20, 0: 20, 128: 28} {
		counts := fmt.Sprintf(`"input_token_count":100,"output_token_count":20,"thoughts_token_count":8,"total_token_count":%d`, total)
		formattest.Equal(t, counts, read(t, eventOf("1", "api_response", counts)).Calls[0].Usage, transcript.Usage{Input: 100, Output: want, Reasoning: 8})
	}
}

func TestAutomaticCompaction(t *testing.T) {
	compression := lineOf("3", "system", `"subtype":"chat_compression","systemPayload":{"info":{"originalTokenCount":900}}`)
	got := read(t, promptOf("1"), responseOf("2", 900), compression, responseOf("4", 100), replyOf("5", done))
	formattest.Equal(t, "purposes", got.Calls[0].Purpose.String()+" "+got.Calls[1].Purpose.String(), "compaction main")
	formattest.Equal(t, "trigger", got.Compactions[0].Trigger, transcript.TriggerAuto)
}

func TestErrors(t *testing.T) {
	got := read(t, promptOf("1"), eventOf("2", "api_error", `"status_code":429`), responseOf("3", 100), replyOf("4", done),
		promptOf("5"), eventOf("6", "api_error", `"error_type":"APIUserAbortError"`),
		promptOf("7"), eventOf("8", "api_error", `"status_code":"401"`))
	formattest.Equal(t, "outcomes", fmt.Sprint(got.Turns[0].Outcome, got.Turns[1].Outcome, got.Turns[2].Outcome), "completed interrupted failed")
	formattest.Equal(t, "errors", fmt.Sprint(got.Errors[0].Kind, got.Errors[0].Retried, got.Errors[1].Kind, got.Errors[1].Retried), "rate_limit true auth false")
}

func TestDeferredToolThatFailsWithoutAResult(t *testing.T) {
	const args = `{"name":"mcp__db__query","arguments":{"query":"select"}}`
	got := read(t, promptOf("1"), replyOf("2", `{"functionCall":{"id":"call_0","name":"tool_call","args":`+args+`}}`),
		eventOf("3", "tool_call", `"function_name":"mcp__db__query","status":"error","duration_ms":4`))
	formattest.Equal(t, "tools", len(got.Tools), 1)
	formattest.Equal(t, "name", got.Kinds[0].Name, "mcp__db__query")
	formattest.Equal(t, "flags", got.Tools[0].Flags, transcript.Answered|transcript.Failed)
}

func TestForkNamesACopiedSubagentAsItsOriginDoes(t *testing.T) {
	original := eventOf("1", "api_response", `"prompt_id":"s#explore-call_1#0","input_token_count":9`)
	copied := strings.Replace(original, `"sessionId":"s"`, `"sessionId":"f","forkedFrom":{"sessionId":"s"}`, 1)
	formattest.Equal(t, "ID", formattest.Lines(t, Agent(), "-", copied)[1].ID, formattest.Lines(t, Agent(), "-", original)[1].ID)
}

func TestClaudeCodeIsNotRecognised(t *testing.T) {
	for _, line := range []string{lineOf("1", "user", `"message":{"content":"Go"}`), `{"type":"system","subtype":"init","session_id":"s"}`} {
		for _, f := range Agent().Formats {
			formattest.Equal(t, f.Name+" on "+line, f.Recognises(format.Probe{Record: []byte(line)}), false)
		}
	}
}

func FuzzQwen(f *testing.F) {
	session := strings.Join([]string{
		promptOf("1"), responseOf("2", 100), replyOf("3", `{"functionCall":{"id":"c","name":"agent","args":{}}}`),
		eventOf("4", "tool_call", `"prompt_id":"s#general-purpose-c#0","function_name":"glob"`),
		lineOf("5", "tool_result", `"message":{"parts":[{"functionResponse":{"id":"c","response":{"output":"a"}}}]}`),
		lineOf("6", "system", `"subtype":"chat_compression","systemPayload":{}`), lineOf("7", "system", `"subtype":"rewind","systemPayload":{}`),
	}, "\n")
	output := `{"type":"system","subtype":"init","session_id":"s","qwen_code_version":"1"}
{"type":"assistant","session_id":"s","message":{"content":[{"type":"tool_use","id":"c","name":"glob","input":{}}]}}
{"type":"result","session_id":"s","usage":{"input_tokens":9}}`
	formattest.Fuzz(f, Agent(), []byte(session), []byte(output))
}
