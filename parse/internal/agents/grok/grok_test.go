package grok

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/formattest"
	"github.com/convo/convo/parse/internal/scan"
	"github.com/convo/convo/parse/transcript"
)

const (
	prompt   = `"user_message_chunk","content":{"type":"text","text":"Go."}`
	reply    = `"agent_message_chunk","content":{"type":"text","text":"Done."}`
	spawned  = `"subagent_spawned","child_session_id":"c","parent_prompt_id":"p"`
	finished = `"subagent_finished","child_session_id":"c","status":"completed"`
)

// completed ends a turn. The fields are added to the usage of the whole turn.
func completed(fields string) string {
	return `"turn_completed","prompt_id":"p","stop_reason":"end_turn","usage":{` + fields + `"modelUsage":{"grok-4":` +
		`{"inputTokens":100,"cachedReadTokens":60,"cacheCreationTokens":10,"outputTokens":9,"reasoningTokens":4,"costUsdTicks":2500000000}}}`
}

// read reads a session of updates that follow one another a second apart.
func read(t *testing.T, updates ...string) *transcript.Thread {
	t.Helper()
	var text strings.Builder
	for i, u := range updates {
		fmt.Fprintf(&text, `{"method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":%s},`+
			`"_meta":{"eventId":"s-%d","agentTimestampMs":%d}}}`+"\n", u, i, 1798000000000+1000*int64(i))
	}
	return formattest.Threads(t, Agent(), []byte(text.String()))[0]
}

func TestTicksAreTheCostUnlessTheyArePartial(t *testing.T) {
	call := read(t, prompt, reply, completed("")).Calls[0]
	formattest.Equal(t, "usage", call.Usage, transcript.Usage{Input: 30, CacheRead: 60, CacheWrite5m: 10, Output: 9, Reasoning: 4})
	formattest.Equal(t, "cost", call.Stated, transcript.Dollar/4)
	for fields, want := range map[string]transcript.CallFlags{"": transcript.Charged, `"costIsPartial":true,`: 0, `"usageIsIncomplete":true,`: transcript.Partial} {
		formattest.Equal(t, fields, read(t, prompt, reply, completed(fields)).Calls[0].Flags, want)
	}
}

func TestATurnIncludesOnlyTheSubagentsThatFinishedWithinIt(t *testing.T) {
	formattest.Equal(t, "within", read(t, prompt, spawned, finished, completed("")).Spawns[0].Included, true)
	thread := read(t, prompt, spawned, completed(`"usageIsIncomplete":true,`), finished)
	formattest.Equal(t, "after", thread.Spawns[0].Included, false)
	formattest.Equal(t, "flags, which the subagent's file makes good", thread.Calls[0].Flags, 0)
}

func TestATurnWithoutUsageIsALowerBoundButACommandIsNone(t *testing.T) {
	const bare = `"turn_completed","prompt_id":"q"`
	formattest.Equal(t, "no usage", read(t, prompt, reply, bare).Incomplete != "", true)
	thread := read(t, prompt, reply, completed(""), prompt+`,"_meta":{"hostTurn":true}`, `"auto_compact_completed","tokens_before":90`, reply, bare)
	formattest.Equal(t, "after /compact", fmt.Sprint(thread.Incomplete, len(thread.Turns), thread.Compactions[0].Trigger), "1 manual")
}

func TestChunksMakeOnePromptAndARewindRevertsIt(t *testing.T) {
	second := prompt + `,"_meta":{"promptIndex":1}`
	thread := read(t, prompt, prompt, completed(""), second, `"rewind_marker","target_prompt_index":1`)
	formattest.Equal(t, "turns", len(thread.Turns), 2)
	formattest.Equal(t, "outcomes", fmt.Sprint(thread.Turns[0].Outcome, thread.Turns[1].Outcome), "completed reverted")
}

func TestToolsFailByExitCodeAndNameTheirServer(t *testing.T) {
	thread := read(t, prompt,
		`"tool_call","toolCallId":"1","title":"run_terminal_command","rawInput":{"command":"make"}`,
		`"tool_call_update","toolCallId":"1","status":"completed","rawOutput":{"exit_code":2,"output_for_prompt":"exit: 2"}`,
		`"tool_call","toolCallId":"2","title":"use_tool","rawInput":{"tool_name":"github__list_issues"}`)
	formattest.Equal(t, "flags", thread.Tools[0].Flags, transcript.Answered|transcript.Failed)
	formattest.Equal(t, "size", thread.Tools[0].Bytes, 7)
	bucket, label := Agent().Classify(thread.Kinds[thread.Tools[1].Kind])
	formattest.Equal(t, "MCP", bucket.String()+" "+label, "mcp github")
}

func TestAnotherClientsProtocolLogIsNotClaimed(t *testing.T) {
	line := `{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":` + reply + "}}}\n"
	_, err := scan.Bytes(Agent(), format.Source{Path: "-"}, []byte(line))
	formattest.Equal(t, "refused", err != nil, true)
}

func TestFoldersAndSecrets(t *testing.T) {
	top := t.TempDir()
	formattest.Equal(t, "roots", roots(format.Home{Getenv: func(string) string { return top }}), []string{filepath.Join(top, "sessions")})
	for file, want := range map[string]bool{
		".grok/auth.json": true, ".grok/logs": true, "moved/sessions/%2Fshop/s/usage.json": true, ".grok/sessions/C%3A%5Cshop/s/terminal": true,
		".grok/sessions": false, ".grok/sessions/%2Fshop/s": false, ".grok/sessions/%2Fshop/s/updates.jsonl": false, "sessions/100%/a/b.jsonl": false,
	} {
		formattest.Equal(t, file, ignores("/h/"+file), want)
	}
}

func caseFiles(tb testing.TB) [][]byte {
	return formattest.Files(tb, Agent(), "grok-background", ".grok")
}

func TestResuming(t *testing.T) {
	for _, data := range caseFiles(t) {
		if isUpdate(format.Probe{Record: data}) {
			formattest.CheckResuming(t, Agent(), "-", data)
		}
	}
}

func FuzzSession(f *testing.F) { formattest.Fuzz(f, Agent(), caseFiles(f)...) }
