package opencode_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/convo/convo/parse/internal/agents/opencode"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/formattest"
	"github.com/convo/convo/parse/internal/scan"
	"github.com/convo/convo/parse/transcript"
)

const (
	typed    = `{"info":{"id":"msg_u","role":"user"},"parts":[{"type":"text","text":"Go."}]}`
	someBill = `"tokens":{"input":10,"output":2}`
)

func exportOf(messages ...string) []byte {
	return []byte(`{"info":{"id":"ses_1"},"messages":[` + strings.Join(messages, ",") + `]}`)
}

func answer(info string, parts ...string) string {
	return `{"info":{"id":"msg_a","role":"assistant","modelID":"m",` + info + `},"parts":[` + strings.Join(parts, ",") + `]}`
}

func readExport(t *testing.T, messages ...string) *transcript.Thread {
	t.Helper()
	return formattest.Threads(t, opencode.Agent(), exportOf(messages...))[0]
}

func TestReasoningIsAddedUnlessTheTotalShowsItInside(t *testing.T) {
	for total, want := range map[int]int64{100 + 30: 30, 100 + 30 + 20: 50, 0: 50} {
		thread := readExport(t, answer(fmt.Sprintf(`"tokens":{"total":%d,"input":100,"output":30,"reasoning":20}`, total)))
		equal(t, fmt.Sprint("total ", total), thread.Calls[0].Usage, transcript.Usage{Input: 100, Output: want, Reasoning: 20})
	}
}

func TestCountsOfOlderReleases(t *testing.T) {
	const (
		october, january, march, june = 1760263202000, 1768000000000, 1773000000000, 1780390802000
		counts                        = `"tokens":{"input":500,"output":30,"reasoning":20,"cache":{"read":400}}`
	)
	for _, tc := range []struct {
		version, provider string
		created           int64
		input, output     int64
	}{
		{"0.15.0", "openai", october, 100, 30},
		{"0.15.0", "anthropic", october, 500, 30},
		{"0.15.0", "amazon-bedrock", october, 500, 30},
		{"0.15.0", "google", october, 100, 50},
		{"0.15.0", "openai", january, 100, 30},
		{"1.1.10", "openai", january, 500, 30},
		{"1.1.10", "openai", june, 500, 30},
		{"1.2.27", "openai", march, 500, 30},
		{"1.19.5", "openai", june, 500, 50},
	} {
		message := answer(fmt.Sprintf(`"providerID":%q,"time":{"created":%d},%s`, tc.provider, tc.created, counts))
		data := fmt.Appendf(nil, `{"info":{"id":"ses_1","version":%q,"time":{"created":%d}},"messages":[%s]}`, tc.version, tc.created, message)
		thread := formattest.Threads(t, opencode.Agent(), data)[0]
		equal(t, fmt.Sprint(tc), thread.Calls[0].Usage, transcript.Usage{Input: tc.input, CacheRead: 400, Output: tc.output, Reasoning: 20})
	}
}

func TestANegativeDerivedCountIsZero(t *testing.T) {
	for counts, want := range map[string]transcript.Usage{
		`"total":126,"input":-4,"output":30,"reasoning":20,"cache":{"read":100}`: {CacheRead: 100, Output: 30, Reasoning: 20},
		`"total":115,"input":100,"output":-5,"reasoning":20`:                     {Input: 100, Output: 20, Reasoning: 20},
	} {
		equal(t, counts, readExport(t, answer(`"tokens":{`+counts+`}`)).Calls[0].Usage, want)
	}
}

func TestAFinishedReplyIsACallEvenWithoutUsage(t *testing.T) {
	equal(t, "an answer", len(readExport(t, typed, answer(`"finish":"stop"`, `{"type":"text","text":"Done."}`)).Calls), 1)
	madeUp := answer(`"finish":"tool-calls"`, `{"type":"tool","tool":"task","state":{"status":"completed"}}`)
	equal(t, "a subtask that no model asked for", len(readExport(t, typed, madeUp).Calls), 0)
}

func TestAToolCallThatCouldNotBeParsedHasFailed(t *testing.T) {
	thread := readExport(t, answer(someBill, `{"type":"tool","tool":"invalid","state":{"status":"completed"}}`))
	equal(t, "flags", thread.Tools[0].Flags, transcript.Answered|transcript.Failed)
}

func TestAMessageOfSeveralStepsIsSeveralCalls(t *testing.T) {
	thread := readExport(t, typed, answer(someBill+`,"finish":"stop"`,
		`{"type":"tool","tool":"read","callID":"0","state":{"status":"completed","output":"a"}}`,
		`{"id":"prt_1","type":"step-finish","tokens":{"input":7,"output":1}}`,
		`{"type":"tool","tool":"read","callID":"0","state":{"status":"completed","output":"b"}}`,
		`{"id":"prt_2","type":"step-finish",`+someBill+`}`))
	equal(t, "totals", totalsOf([]*transcript.Thread{thread}), totals{Sessions: 1, Turns: 1, Calls: 2, ToolCalls: 2, Tokens: tokens{Input: 17, Output: 3}})
	equal(t, "the second tool's call", thread.Tools[1].Call, 1)
}

func TestOutcomesAndErrors(t *testing.T) {
	for info, want := range map[string]string{
		`"finish":"stop"`:                                       "completed",
		`"finish":"tool-calls"`:                                 "open",
		`"time":{}`:                                             "open",
		`"error":{"name":"MessageAbortedError"}`:                "interrupted",
		`"error":{"name":"ProviderAuthError"}`:                  "failed auth",
		`"error":{"name":"APIError","data":{"statusCode":429}}`: "failed rate_limit",
		`"error":{"name":7}`:                                    "failed unknown",
	} {
		thread := readExport(t, typed, answer(info))
		got := thread.Turns[0].Outcome.String()
		for _, failure := range thread.Errors {
			got += " " + failure.Kind.String()
		}
		equal(t, info, got, want)
	}
}

func TestToolFlags(t *testing.T) {
	const failed = transcript.Answered | transcript.Failed
	for state, want := range map[string]transcript.ToolFlags{
		`"status":"running"`: 0,
		`"status":"completed","output":"no","metadata":{"exit":1}`:                         failed,
		`"status":"completed","output":"ok","metadata":{"exit":0}`:                         transcript.Answered,
		`"status":"completed","structured":{"exit":-9}`:                                    failed,
		`"status":"completed","metadata":{"timeout":true}`:                                 failed,
		`"status":"error","error":"File not found"`:                                        failed,
		`"status":"error","error":"Error: The user rejected permission to use this tool."`: failed | transcript.Denied,
		`"status":"error","error":{"type":"permission.rejected","message":"No."}`:          failed | transcript.Denied,
	} {
		thread := readExport(t, answer(someBill, `{"type":"tool","tool":"bash","state":{`+state+`}}`))
		equal(t, state, thread.Tools[0].Flags, want)
	}
}

func TestDetailHasWholeTextsAndTasks(t *testing.T) {
	long := strings.Repeat("word ", 1000)
	thread := readExport(t, typed, answer(someBill, `{"type":"reasoning","text":"Hm."}`, `{"type":"text","text":"`+long+`"}`,
		`{"type":"tool","tool":"todowrite","state":{"status":"completed","output":"ok","input":{"todos":[
			{"content":"Test","status":"in_progress"},{"content":"Drop","status":"cancelled"}]}}}`))
	var kinds []string
	for _, m := range thread.Messages {
		kinds = append(kinds, m.Kind.String())
	}
	equal(t, "kinds", kinds, []string{"prompt", "thinking", "text", "tool_call", "tool_result"})
	equal(t, "text", thread.Messages[2].Text, long)
	equal(t, "excerpt", len(thread.Texts.Get(thread.Turns[0].Reply)), format.PromptLength)
	equal(t, "tasks", thread.Tasks, []transcript.Task{{ID: "1", Subject: "Test", Status: "in_progress"}})
}

func TestABadExportedMessageLosesOnlyItself(t *testing.T) {
	data := exportOf(answer(`"tokens":{"cache":{"read":-1}}`), answer(`"tokens":"many"`), `{"type":"user"}`, answer(someBill, `{"type":7}`))
	read := must(scan.Bytes(opencode.Agent(), format.Source{}, data))
	equal(t, "calls", len(read.Threads[0].Calls), 1)
	equal(t, "problems", len(read.Problems), 4)
}

func FuzzExport(f *testing.F) {
	formattest.Fuzz(f, opencode.Agent(),
		exportOf(typed, answer(someBill, `{"type":"tool","tool":"task","state":{"status":"error","error":"x","metadata":{"sessionId":"ses_2"}}}`)),
		caseFile("opencode-json-tree", "export"), caseFile("opencode-v2-mixed", "export"))
}
