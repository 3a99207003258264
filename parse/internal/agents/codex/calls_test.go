package codex

import (
	"slices"
	"strings"
	"testing"

	"github.com/convo/convo/parse/transcript"
)

func TestWhichUsageIsACall(t *testing.T) {
	fork := metaLine(`,"forked_from_id":"` + uuidAt(-100) + `"`)
	revert := metaLine(`,"history_base":{"thread_id":"` + threadID + `","end_ordinal_exclusive":7}`)
	for name, c := range map[string]struct {
		lines []string
		want  string
	}{
		"a repeat":                     {[]string{metaLine(""), counted(5, 5), counted(5, 5), counted(5, 10)}, "[5 5]"},
		"limits alone":                 {[]string{metaLine(""), counted(5, 5), eventLine("token_count", `,"info":null`), counted(5, 5)}, "[5]"},
		"an estimate":                  {[]string{metaLine(""), counted(5, 5), counted(0, 5)}, "[5]"},
		"a total that falls":           {[]string{metaLine(""), counted(5, 900), counted(6, 6)}, "[5 6]"},
		"records begin partway":        {[]string{metaLine(""), counted(5, 5), recorded("a", 6), counted(6, 11), counted(7, 18)}, "[5 6]"},
		"a record written twice":       {[]string{metaLine(""), recorded("a", 6), recorded("a", 6)}, "[6]"},
		"a mirrored reviewer's call":   {[]string{metaLine(""), eventLine("raw_response_completed", `,"token_usage":{"input_tokens":9}`)}, "[]"},
		"inherited lines":              {[]string{fork, started(-50), recorded("a", 4), counted(4, 4), started(1), counted(6, 10)}, "[6]"},
		"a repeat of inherited usage":  {[]string{fork, started(-50), counted(4, 4), started(1), counted(4, 4)}, "[]"},
		"a repeat from the base file":  {[]string{revert, started(1), counted(4, 4), started(2), said("assistant", "ok"), counted(6, 10)}, "[6]"},
		"a meta that is only repeated": {[]string{metaLine(""), counted(5, 5), metaLine(""), counted(6, 11)}, "[5 6]"},
	} {
		t.Run(name, func(t *testing.T) { expect(t, "calls", inputs(threadOf(t, c.lines...)), c.want) })
	}
}

func TestEqualCallsDifferByOccurrence(t *testing.T) {
	thread := threadOf(t, metaLine(""), counted(5, 5), counted(6, 11), counted(5, 5), counted(6, 11), counted(5, 5))
	ids := each(thread.Calls, func(c transcript.Call) string {
		id := thread.IDs.Get(c.ID)
		if c.Key != transcript.KeyOf([]byte(id)) {
			t.Errorf("%s is not the call's whole key", id)
		}
		return strings.ReplaceAll(strings.TrimPrefix(id, threadID), ".0", "")
	})
	expect(t, "ids", ids, "[:5:5 :6:11 :5:5#2 :6:11#2 :5:5#3]")
}

func TestToolsAndResultsFindTheirCallInEveryOrder(t *testing.T) {
	call, result, answer := called("c1", "exec_command", "{}"), returned("c1", "out"), said("assistant", "done")
	first, second, request := counted(5, 5), counted(6, 11), lineOf("turn_context", `"model":"m"`)
	for version, lines := range map[string][]string{
		"0.45.0":  {request, first, call, result, request, first, second, answer},
		"0.80.0":  {request, call, first, result, request, first, answer, second},
		"0.100.0": {started(1), request, call, first, result, request, first, answer, second},
		"0.140.0": {started(1), call, result, first, answer, second},
		"0.177.3": {started(1), call, recorded("a", 5), result, first, answer, recorded("b", 6), second},
	} {
		t.Run(version, func(t *testing.T) {
			thread := threadOf(t, append([]string{metaLine(`,"cli_version":"` + version + `"`)}, lines...)...)
			expect(t, "the tool's call", thread.Tools[0].Call, "0")
			expect(t, "arrivals", arrivals(thread), "[tool_results:3@1]")
			expect(t, "reply sizes", each(thread.Calls, func(c transcript.Call) int32 { return c.ReplyBytes }), "[14 4]")
			expect(t, "the messages' calls", each(thread.Messages, func(m transcript.Message) int32 { return m.Call }), "[0 0 1]")
		})
	}
}

func TestReplyWithoutUsageIsOnlyCarried(t *testing.T) {
	thread := threadOf(t, metaLine(""), started(1), called("c1", "shell", "{}"), returned("c1", "out"), said("assistant", "done"), counted(5, 5))
	expect(t, "the tool's call", thread.Tools[0].Call, "-1")
	expect(t, "arrivals", arrivals(thread), "[tool_results:3@0 replies:7@0]")
}

func TestDurationLeavesOutTheTools(t *testing.T) {
	thread := threadOf(t, metaLine(""), started(1), typed("go"), called("c1", "shell", "{}"), lineOf("world_state", ""), returned("c1", ""), counted(5, 5))
	if call, tool := thread.Calls[0].Duration, thread.Tools[0].Duration; call != transcript.Millis(1000) || tool != transcript.Millis(2000) {
		t.Errorf("the call took %d and the tool %d", call, tool)
	}
}

func TestSettingIsThatOfTheTime(t *testing.T) {
	tier := func(fields string) string {
		return eventLine("thread_settings_applied", `,"thread_settings":{`+fields+`}`)
	}
	thread := threadOf(t,
		metaLine(`,"forked_from_id":"x","cli_version":"0.145.0","git":{"branch":"main"}`), tier(`"service_tier":"priority"`),
		started(1), lineOf("turn_context", `"model":"a","effort":"high"`), said("user", "<skill>\n<name>log</name>"), counted(1, 1),
		tier(""), metaLine(`,"git":{"branch":"fix"}`), started(2), lineOf("turn_context", `"model":"b"`),
		itemLine("configuration_update", `,"reasoning":{"effort":"low"}`),
		called("c1", "exec_command", `{"cmd":"cat ~/skills/pdf/SKILL.md"}`), counted(2, 3), counted(3, 6))
	expect(t, "settings", each(thread.Calls, func(c transcript.Call) transcript.Setting { return thread.Settings[c.Setting] }),
		"[{a high priority  main 0.145.0 log} {b low   fix 0.145.0 } {b low   fix 0.145.0 pdf}]")
}

func TestImpossibleUsageIsRefusedAndTheRestCounted(t *testing.T) {
	for usage, cause := range map[string]string{
		`{"input_tokens":-1}`:            "negative",
		`{"output_tokens":100000000001}`: "limit",
		`{"input_tokens":"many"}`:        "number",
		`null`:                           "no token counts",
	} {
		all := read(t, rolloutOf(metaLine(""), lineOf("token_usage_record", `"response_id":"a","usage":`+usage), recorded("b", 6)))
		if len(all.Problems) != 1 || all.Problems[0].Line != 2 || !strings.Contains(all.Problems[0].Message, cause) {
			t.Errorf("%s gave %v", usage, all.Problems)
		}
		expect(t, "calls", inputs(all.Threads[0]), "[6]")
	}
}

func TestUndatedCallTakesTheTimeOfItsTurnID(t *testing.T) {
	thread := read(t, []byte("{"+metaLine("")+"}\n{"+started(9)+"}\n{"+counted(5, 5)+"}\n")).Threads[0]
	if thread.Calls[0].Time != secondsIn(9) {
		t.Errorf("the call is dated %d", thread.Calls[0].Time)
	}
}

func TestEveryChangeOfALimitIsKept(t *testing.T) {
	limits := func(fields string) string { return eventLine("token_count", `,"info":null,"rate_limits":{`+fields+`}`) }
	both := `"secondary":{"used_percent":40.5,"window_minutes":10080,"resets_at":1798498800},` +
		`"primary":{"used_percent":2,"window_minutes":300,"resets_in_seconds":60},"plan_type":"pro"`
	thread := threadOf(t, metaLine(""),
		limits(`"primary":{"used_percent":1},"secondary":null`),
		limits(both), limits(both),
		limits(`"limit_id":"codex_spark","primary":{"used_percent":7,"window_minutes":300}`),
		limits(`"primary":null,"secondary":null`))
	want := []transcript.Limit{
		{Name: "codex", EveryCall: true, Since: secondsIn(1), Time: secondsIn(1), UsedPercent: 1},
		{Name: "codex", Plan: "pro", EveryCall: true, Since: secondsIn(2), Time: secondsIn(3), UsedPercent: 40.5, WindowMinutes: 10080, Resets: 1798498800_000},
		{Name: "codex", Plan: "pro", EveryCall: true, Since: secondsIn(2), Time: secondsIn(3), UsedPercent: 2, WindowMinutes: 300, Resets: secondsIn(63)},
		{Name: "codex_spark", EveryCall: true, Since: secondsIn(4), Time: secondsIn(4), UsedPercent: 7, WindowMinutes: 300},
	}
	if !slices.Equal(thread.Limits, want) {
		t.Errorf("the limits are %+v", thread.Limits)
	}
}
