package claude

import (
	"strconv"
	"strings"
	"testing"

	"github.com/convo/convo/parse/transcript"
)

func TestLinesOfAReplyAreOneCall(t *testing.T) {
	got := session().user("go").
		reply("A", "null", 1, `{"type":"thinking","thinking":""}`).
		reply("A", "null", 1, toolBlock("t1", "Bash", `{"command":"cd x && go test"}`)).
		result("t1", `"content":"a\nb\n"`).
		reply("A", `"tool_use"`, 90, toolBlock("t2", "Read", `{"file_path":"C:\\x\\A.GO"}`)).
		result("t2", `"is_error":true,"content":[{"type":"text","text":"é"},{"type":"image","source":{"data":"AAAA"}}]`).
		reply("B", "null", 1, textBlock("half")).thread(t)

	same(t, "outputs", each(got.Calls, func(c transcript.Call) int64 { return c.Usage.Output }), []int64{90, 1})
	same(t, "flags", each(got.Calls, func(c transcript.Call) transcript.CallFlags { return c.Flags &^ transcript.ReusableID }),
		[]transcript.CallFlags{transcript.Thought, transcript.Unfinished})
	same(t, "duration from the prompt to the last line", got.Calls[0].Duration, transcript.Millis(4000))
	same(t, "arrivals", arrivals(got), []string{"0 prompts/ 2", "1 tool_results/t1 4", "1 tool_results/t2 4002"})
	same(t, "kinds", got.Kinds, []transcript.ToolKind{{Name: "Bash", Program: "go"}, {Name: "Read", Extension: ".go"}})
	same(t, "lines", []int32{got.Tools[0].Lines, got.Tools[1].Lines}, []int32{2, 1})
	same(t, "second tool", got.Tools[1].Flags, transcript.Answered|transcript.Failed)
	same(t, "outcome", outcomes(got), "open")
}

func withUsage(usage string) *file {
	return session().user("go").add(`"type":"assistant","costUSD":0.25,"message":{"id":"A","model":"m","usage":{%s}}`, usage)
}

func TestUsage(t *testing.T) {
	for usage, want := range map[string]transcript.Usage{
		`"cache_creation_input_tokens":9`:                                                  {CacheWrite5m: 9},
		`"cache_creation_input_tokens":9,"cache_creation":{"ephemeral_1h_input_tokens":4}`: {CacheWrite5m: 5, CacheWrite1h: 4},
		`"cache_creation":{"ephemeral_1h_input_tokens":4},"input_tokens":null`:             {CacheWrite1h: 4},
		`"output_tokens":7,"output_tokens_details":{"thinking_tokens":3}`:                  {Output: 7, Reasoning: 3},
	} {
		call := withUsage(usage).thread(t).Calls[0]
		same(t, usage, call.Usage, want)
		same(t, "stated cost", call.Stated, transcript.Dollar/4)
	}
}

func TestImpossibleUsageIsRefused(t *testing.T) {
	for _, usage := range []string{
		`"output_tokens":-1`, `"cache_creation_input_tokens":-1`, `"output_tokens":1e15`, `"output_tokens":"many"`,
		`"server_tool_use":{"web_search_requests":-2}`, `"iterations":[{"type":"advisor_message","output_tokens":-5}]`,
	} {
		got := withUsage(usage).read(t)
		if len(got.Threads[0].Calls) > 0 || len(got.Problems) != 1 || got.Problems[0].Line != 2 {
			t.Errorf("%s: got calls %v and problems %v, want one problem on line 2", usage, got.Threads[0].Calls, got.Problems)
		}
	}
}

func TestTier(t *testing.T) {
	for usage, want := range map[string]string{
		`"speed":"fast","service_tier":"standard"`:  "fast",
		`"speed":"standard","service_tier":"batch"`: "batch",
		`"speed":"standard"`:                        "standard",
	} {
		same(t, usage, withUsage(usage).thread(t).Settings[0].Tier, want)
	}
}

func TestAdvisorIsACallOfItsOwn(t *testing.T) {
	f := withUsage(`"input_tokens":50,"iterations":[{"type":"message","input_tokens":20},` +
		`{"type":"advisor_message","model":"wise","output_tokens":7},{"type":"message","input_tokens":30}]`)
	got := f.raw(f.lines[1]).thread(t)
	same(t, "ids", each(got.Calls, func(c transcript.Call) string { return got.IDs.Get(c.ID) }), []string{"A", "A:advisor:1"})
	same(t, "largest pass", got.Calls[0].Context, 30)
	same(t, "advisor's model", got.Settings[got.Calls[1].Setting].Model, "wise")
	same(t, "advisor's purpose", got.Calls[1].Purpose, transcript.PurposeAdvisor)
}

func TestSearchesGoToTheInvokingCall(t *testing.T) {
	got := session().user("go").
		use("A", "t1", "WebSearch", `{}`).result("t1", `"content":"x"`, `"toolUseResult":{"searchCount":3,"results":[{}]}`).
		use("B", "t2", "WebSearch", `{}`).result("t2", `"content":"x"`, `"toolUseResult":{"results":[{},"text",{}]}`).
		use("C", "t3", "WebSearch", `{}`).result("t3", `"content":"Links: [a]"`).
		use("D", "t4", "WebSearch", `{}`).result("t4", `"content":"no","is_error":true`).
		use("E", "t5", "mcp__db__find", `{}`).result("t5", `"content":"x"`, `"toolUseResult":{"results":[{}]}`).thread(t)
	same(t, "searches", each(got.Calls, func(c transcript.Call) int32 { return c.Searches }), []int32{3, 2, 1, 0, 0})
}

func TestAFileThatRepeatsItselfSaysNothingNew(t *testing.T) {
	f := session()
	for i := range 60 {
		n := strconv.Itoa(i)
		f.user("go").attach(`"type":"date","date":"today"`).use("A"+n, "t"+n, "Bash", `{}`).result("t"+n, `"content":"ok"`).say("B"+n, "done")
	}
	once := f.read(t)
	sameThreads(t, "twice", f.raw(f.lines...).read(t), once)
}

func TestErrors(t *testing.T) {
	failure := func(f *file, text, more string) {
		f.add(`"type":"assistant","isApiErrorMessage":true,%s"message":{"model":"<synthetic>","usage":{},"content":[%s]}`, more, textBlock(text))
	}
	f := session().user("go").add(`"type":"system","subtype":"api_error","error":{"status":429}`)
	failure(f, "API Error", `"apiErrorStatus":529,`)
	failure(f, "masked", `"error":"authentication_failed",`)
	failure(f, "API Error: Connection error.", "")
	failure(f, "Please run claude update", `"apiErrorStatus":400,`)
	failure(f, "Prompt is too long", "")
	got := f.add(`"type":"assistant","message":{"model":"<synthetic>","content":"No response requested."}`).thread(t)
	same(t, "kinds", strings.Join(each(got.Errors, func(e transcript.APIError) string { return e.Kind.String() }), " "),
		"rate_limit overloaded auth network cli_outdated unknown")
	same(t, "retried", []bool{got.Errors[0].Retried, got.Errors[1].Retried}, []bool{true, false})
	same(t, "calls", len(got.Calls), 0)
	same(t, "outcome", outcomes(got), "failed")
}

func TestCostStatesAreKeptOnceEach(t *testing.T) {
	const state = `{"type":"cost-state","sessionId":"s","startTime":1780000000000,"modelUsage":{"m[1m]":{"inputTokens":N},"m":{"inputTokens":1}}}`
	first, second := strings.Replace(state, "N", "5", 1), strings.Replace(state, "N", "8", 1)
	got := session().user("go").say("A", "a").raw(first, first).user("on").say("B", "b").raw(second).thread(t)
	same(t, "calls before each", each(got.Totals, func(total transcript.Total) int32 { return total.Calls }), []int32{1, 2})
	same(t, "last total", got.Totals[1].Models, []transcript.ModelTotal{{Model: "m", Usage: transcript.Usage{Input: 9}}})
	same(t, "since", got.Totals[1].Since, 1780000000000)
}
