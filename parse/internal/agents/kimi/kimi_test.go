package kimi

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/formattest"
	"github.com/convo/convo/parse/transcript"
)

func TestCasesReadAlikeLineByLine(t *testing.T) { formattest.CheckCasesResume(t, Agent(), "kimi-*") }

func rootsWith(os string, variables map[string]string) (folders []string) {
	for _, root := range roots(format.Home{Dir: "/h", OS: os, Getenv: func(name string) string { return variables[name] }}) {
		folders = append(folders, filepath.ToSlash(root))
	}
	return folders
}

func TestFolders(t *testing.T) {
	formattest.Equal(t, "by default", rootsWith("linux", nil), []string{"/h/.kimi-code/sessions", "/h/.kimi/sessions"})
	formattest.Equal(t, "moved", rootsWith("linux", map[string]string{"KIMI_CODE_HOME": "/a", "KIMI_SHARE_DIR": "/b"}), []string{"/a/sessions", "/b/sessions"})
	formattest.CheckIgnores(t, Agent(), "/h/.kimi-code",
		[]string{"sessions/p/s/state.json", "sessions/p/s/agents/agent-0/wire.jsonl"},
		[]string{"credentials/a.json", "oauth/a.json", "mcp.json", "sessions/p/s/agents/main/tasks/a.json"})
	formattest.CheckIgnores(t, Agent(), "/h/.kimi",
		[]string{"sessions/p/s/wire.jsonl"}, []string{"credentials/a.json", "sessions/p/s/context.jsonl", "sessions/p/s/subagents/a/wire.jsonl"})
}

// wireOf dates records, each given as its type and its other fields.
func wireOf(records ...string) []string {
	lines := []string{`{"type":"metadata","protocol_version":"1.0","created_at":1780000000000}`}
	for i, r := range records {
		kind, fields, _ := strings.Cut(r, " ")
		lines = append(lines, fmt.Sprintf(`{"type":%q,"time":%d,%s}`, kind, 1780000000001+int64(i), fields))
	}
	return lines
}

const (
	prompt     = `turn.prompt "input":[{"type":"text","text":"Go"}],"origin":{"kind":"user"}`
	request    = `llm.request "model":"kimi-k2.5","kind":"loop"`
	billed     = `usage.record "model":"alias","usageScope":"turn","usage":{"inputOther":-4,"output":5,"inputCacheRead":90}`
	toolCall   = `context.append_loop_event "event":{"type":"tool.call","uuid":"u","toolCallId":"Read:0","name":"Read","args":{}}`
	toolResult = `context.append_loop_event "event":{"type":"tool.result","toolCallId":"Read:0","result":{"output":"text"}}`
)

func read(t *testing.T, records ...string) *transcript.Thread {
	t.Helper()
	return formattest.Lines(t, Agent(), "/p/s/agents/main/wire.jsonl", wireOf(records...)...)[0]
}

func TestEarlyReleaseLogsUsageAfterTheReply(t *testing.T) {
	got := read(t, prompt, `context.append_loop_event "event":{"type":"step.begin"}`, toolCall, toolResult, billed)
	formattest.Equal(t, "model", got.Settings[0].Model, "alias")
	formattest.Equal(t, "usage", got.Calls[0].Usage, transcript.Usage{CacheRead: 90, Output: 5})
	formattest.Equal(t, "the tool's call", got.Tools[0].Call, 0)
	formattest.Equal(t, "the first call to send the result", got.Arrivals[len(got.Arrivals)-1].Calls, 1)
}

func TestOutcomes(t *testing.T) {
	got := read(t,
		prompt, `turn.ended "reason":"failed","error":{"message":"no","details":{"statusCode":401}}`,
		prompt, `turn.ended "reason":"cancelled"`,
		prompt, request, billed, `turn.ended "reason":"completed"`, `context.undo "count":1`,
		`turn.prompt "input":"A task ended","origin":{"kind":"background_task"}`, request, billed)
	formattest.Equal(t, "turns", fmt.Sprint(len(got.Turns), got.Turns[0].Outcome, got.Turns[1].Outcome, got.Turns[2].Outcome), "3 failed interrupted reverted")
	formattest.Equal(t, "error", got.Errors[0].Kind, transcript.ErrorAuth)
	formattest.Equal(t, "the last call", got.Calls[1].Flags, transcript.Background)
}

func olderWire() (lines []string) {
	const status = `{"message_id":"%s","token_usage":{"input_other":10,"output":5,"input_cache_read":%d,"input_cache_creation":0}}`
	for i, e := range []string{
		`TurnBegin {"user_input":"Go"}`,
		`ToolCall {"id":"Task:0","function":{"name":"Task","arguments":"{\"subagent_name\":\"coder\"}"}}`,
		"StatusUpdate " + fmt.Sprintf(status, "a", 0),
		`SubagentEvent {"task_tool_call_id":"Task:0","event":{"type":"StatusUpdate","payload":` + fmt.Sprintf(status, "b", 0) + "}}",
		`ToolResult {"tool_call_id":"Task:0","return_value":{"is_error":true,"output":"No"}}`,
		`ContentPart {"type":"text","text":"Done"}`,
		"StatusUpdate " + fmt.Sprintf(status, "c", 20),
		"StatusUpdate " + fmt.Sprintf(status, "c", 20),
		`StatusUpdate {"token_usage":null}`,
	} {
		kind, payload, _ := strings.Cut(e, " ")
		lines = append(lines, fmt.Sprintf(`{"timestamp":%d.25,"message":{"type":%q,"payload":%s}}`, 1770000000+i, kind, payload))
	}
	return append([]string{`{"type":"metadata","protocol_version":"1.1"}`}, lines...)
}

func TestOlderClient(t *testing.T) {
	threads := formattest.Lines(t, Agent(), "/sessions/0a/s/wire.jsonl", olderWire()...)
	session, child := threads[0], threads[1]
	formattest.Equal(t, "session", fmt.Sprintf("%s %d %d %v", session.ID, len(session.Calls), len(child.Calls), session.State), "s 2 1 finished")
	formattest.Equal(t, "usage", session.Calls[1].Usage, transcript.Usage{Input: 10, CacheRead: 20, Output: 5})
	formattest.Equal(t, "tool", session.Tools[0].Flags, transcript.Answered|transcript.Failed)
	formattest.Equal(t, "spawn", session.Spawns[0].Thread+" "+session.Spawns[0].Type, child.ID+" coder")
}

func FuzzKimi(f *testing.F) {
	wire := wireOf(prompt, toolCall, toolResult, billed, request, billed, `subagent.spawned "subagentId":"a","parentToolCallId":"Read:0"`,
		`context.apply_compaction "summary":"s"`, `context.undo "count":2`, `forked "agentId":"a"`)
	formattest.Fuzz(f, Agent(), []byte(strings.Join(wire, "\n")), []byte(strings.Join(olderWire(), "\n")), []byte(`{"createdAt":1,"agents":{"main":{"type":"main"}}}`))
}
