package claude

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/convo/convo/parse/transcript"
)

const (
	initEvent  = `{"type":"system","subtype":"init","session_id":"s","model":"m","entrypoint":"claude-code-github-action"}`
	replyEvent = `{"type":"assistant","session_id":"s","message":{"id":"A","model":"m","usage":{"output_tokens":1}}}`
)

func resultEvent(id string, turn, total int) string {
	return fmt.Sprintf(`{"type":"result","session_id":"s","uuid":%q,"usage":{"output_tokens":%d},`+
		`"modelUsage":{"m":{"outputTokens":%d,"contextWindow":200000}}}`, id, turn, total)
}

func lastTotal(t *transcript.Thread) []transcript.ModelTotal { return t.Totals[len(t.Totals)-1].Models }

func TestLogWithoutItsResultIsALowerBound(t *testing.T) {
	const crash = `{"type":"result","session_id":"s","is_error":true,"usage":{},"modelUsage":{}}`
	for _, lines := range [][]string{{initEvent, replyEvent}, {replyEvent, crash}, {resultEvent("x", 5, 5), initEvent, replyEvent}} {
		got := session().raw(lines...).read(t)
		same(t, "problems", each(got.Problems, func(p transcript.Problem) string { return p.Kind }), []string{"no_result"})
		same(t, "incomplete", got.Threads[0].Incomplete != "", true)
	}
	got := session().raw(initEvent, replyEvent, resultEvent("x", 5, 5)).thread(t)
	same(t, "with a result", []any{got.Incomplete, got.Calls[0].Flags & transcript.Unfinished, got.Totals[0].Billed, got.Origin, got.Window, got.Log},
		[]any{"", transcript.CallFlags(0), true, "ci", int64(200000), true})
}

func TestTotalsOfSeveralProcesses(t *testing.T) {
	first := resultEvent("x", 50, 60)
	for name, c := range map[string]struct {
		second string
		want   int64
	}{
		"carried on":        {resultEvent("y", 30, 90), 90},
		"restarted, lower":  {resultEvent("y", 30, 30), 90},
		"restarted, higher": {resultEvent("y", 80, 80), 140},
		"already counted":   {resultEvent("y", 5, 60), 60},
		"repeated":          {first, 60},
	} {
		got := session().raw(initEvent, first, initEvent, c.second).thread(t)
		same(t, name, lastTotal(got)[0].Usage.Output, c.want)
	}
}

func TestLogHasTurnsOnlyForEchoedPrompts(t *testing.T) {
	got := session().raw(initEvent, `{"type":"user","session_id":"","isReplay":true,"uuid":"u","message":{"content":"typed"}}`, replyEvent,
		`{"type":"user","session_id":"s","uuid":"v","message":{"content":"a skill's text"}}`, resultEvent("x", 5, 5)).thread(t)
	same(t, "prompts", prompts(got), []string{"typed"})
	same(t, "outcome", outcomes(got), "completed")
}

func TestResultsOfOlderClients(t *testing.T) {
	got := session().raw(initEvent, `{"type":"result","session_id":"s","total_cost_usd":0.5,"usage":{"input_tokens":7}}`).thread(t)
	same(t, "usage alone", lastTotal(got), []transcript.ModelTotal{{Model: "m", Usage: transcript.Usage{Input: 7}, Stated: transcript.Dollar / 2}})

	got = session().raw(`{"type":"result","session_id":"s","usage":{"cache_creation":{"ephemeral_1h_input_tokens":6}},` +
		`"modelUsage":{"m":{"cacheCreationInputTokens":10}}}`).thread(t)
	same(t, "writes without lifetimes", lastTotal(got)[0].Usage, transcript.Usage{CacheWrite5m: 4, CacheWrite1h: 6})
}

func TestLoggedSubagentIsNamedByItsResult(t *testing.T) {
	got := session().raw(
		`{"type":"assistant","session_id":"s","message":{"id":"A","usage":{},"content":[`+toolBlock("t", "Task", `{}`)+`]}}`,
		`{"type":"assistant","session_id":"s","parent_tool_use_id":"t","message":{"id":"B","usage":{}}}`,
		`{"type":"user","session_id":"s","tool_use_result":{"agentId":"a"},"message":{"content":[{"type":"tool_result","tool_use_id":"t"}]}}`,
	).read(t)
	same(t, "ids", each(got.Threads, func(t *transcript.Thread) string { return t.ID }), []string{"s", "a"})
}

func TestRecordedLogInEachShape(t *testing.T) {
	data := caseFiles(t, filepath.Join(casesDir, "claude-stdout-subagents"))["run.jsonl"]
	lines := strings.Split(strings.TrimSpace(string(data)), "\n")
	stream := readResuming(t, "run.jsonl", data)
	same(t, "subagents", each(stream.Threads[1:], func(t *transcript.Thread) string {
		return fmt.Sprint(t.Type, " ", t.State, " ", t.Parent == t.Session, " ", each(t.Replies, t.Texts.Get))
	}), []string{
		"Explore finished true [One TypeScript file with a TODO.]", "general-purpose finished true [Small package; the sum starts at one.]",
		"Explore finished false [Ten lines.]", "Explore finished true [No typos.]",
	})
	same(t, "output by model", each(lastTotal(stream.Threads[0]), func(m transcript.ModelTotal) int64 { return m.Usage.Output }), []int64{54, 345})

	sameThreads(t, "array", readResuming(t, "out.json", []byte("[\n  "+strings.Join(lines, ",\n  ")+"\n]")), stream)
	alone := readResuming(t, "out.json", []byte(lines[len(lines)-1]))
	same(t, "result alone", lastTotal(alone.Threads[0]), lastTotal(stream.Threads[0]))
}
