package openswarm

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/formattest"
	"github.com/convo/convo/parse/transcript"
)

// session returns a document with further fields. Each message is a role, "call TOOL" or "result TOOL",
// and a result takes as many milliseconds as its index.
func session(fields string, messages ...string) []byte {
	records := make([]string, len(messages))
	for i, m := range messages {
		role, tool, _ := strings.Cut(m, " ")
		content := `"text"`
		switch role {
		case "call":
			role, content = "tool_call", fmt.Sprintf(`{"id":"t%d","tool":%q,"input":{}}`, i, tool)
		case "result":
			role, content = "tool_result", fmt.Sprintf(`{"text":"ok","tool_name":%q,"elapsed_ms":%d}`, tool, i)
		}
		records[i] = fmt.Sprintf(`{"id":"m%d","role":%q,"content":%s,"timestamp":"2026-08-03T09:01:%02d"}`, i, role, content, i)
	}
	return fmt.Appendf(nil, `{"id":"s","sdk_session_id":null,"created_at":"2026-08-03T09:00:00.5","messages":[%s],%s}`, strings.Join(records, ","), fields)
}

func threadOf(t *testing.T, document []byte) *transcript.Thread {
	t.Helper()
	return formattest.Threads(t, Agent(), document)[0]
}

func TestResultsAndDenialsFindTheirCalls(t *testing.T) {
	const allow, deny = `{"tool":"A","behavior":"allow"}`, `{"tool":"A","behavior":"deny"}`
	for _, test := range []struct{ name, messages, approvals, want string }{
		{"parallel calls keep their order", "call A,call A,result A,call A,result A,result A", "", "2 4 5"},
		{"tools do not mix", "call A,call B,result B,result A", "", "3 2"},
		{"the first of two is denied", "call A,call A,result A", deny + "," + allow, "denied 2"},
		{"the second of two is denied", "call A,call A,result A", allow + "," + deny, "2 denied"},
		{"only one call needed approval", "call A,result A,call A,call A,result A", deny, "1 denied 4"},
		{"a failure and a denial cannot be told apart", "call A,call A,call A,result A", deny, "none none 3"},
		{"a result does not reach into an earlier turn", "call A,user,result A", "", "none"},
		{"a result without a name", "call A,result", "", "1"},
	} {
		t.Run(test.name, func(t *testing.T) {
			var got []string
			for _, tool := range threadOf(t, session(`"approval_decisions":[`+test.approvals+`]`, strings.Split(test.messages, ",")...)).Tools {
				switch millis, known := tool.Duration.Millis(); {
				case tool.Flags == transcript.Denied|transcript.Unjudged:
					got = append(got, "denied")
				case known:
					got = append(got, fmt.Sprint(millis))
				default:
					got = append(got, "none")
				}
			}
			if strings.Join(got, " ") != test.want {
				t.Errorf("got %v, want %s", got, test.want)
			}
		})
	}
}

func TestStatusSpeaksForTheLastTurn(t *testing.T) {
	for status, want := range map[string]transcript.Outcome{
		"running": transcript.OutcomeOpen, "error": transcript.OutcomeFailed,
		"stopped": transcript.OutcomeInterrupted, "completed": transcript.OutcomeCompleted,
	} {
		turns := threadOf(t, session(`"status":"`+status+`"`, "user", "assistant", "user", "call A")).Turns
		if turns[0].Outcome != transcript.OutcomeCompleted || turns[1].Outcome != want {
			t.Errorf("%s: the outcomes are %v and %v", status, turns[0].Outcome, turns[1].Outcome)
		}
	}
}

func TestEditedPromptsAreRevertedUntilTheirBranchIsActiveAgain(t *testing.T) {
	const document = `{"id":"s","active_branch_id":%q,
		"branches":{"main":{"parent_branch_id":"edit"},"edit":{"parent_branch_id":"main","fork_point_message_id":"2"}},
		"messages":[{"id":"1","role":"user","branch_id":"main"},{"id":"2","role":"user","branch_id":"main"},
			{"id":"3","role":"user","branch_id":"main"},{"id":"4","role":"user","branch_id":"edit"}]}`
	acyclic := strings.Replace(document, `"parent_branch_id":"edit"`, "", 1)
	for _, test := range []struct {
		document, active string
		want             []bool
	}{
		{acyclic, "edit", []bool{false, true, true, false}},
		{acyclic, "main", []bool{false, false, false, true}},
		{acyclic, "gone", []bool{false, false, false, false}},
		{document, "edit", []bool{false, true, true, false}},
	} {
		var got []bool
		for _, turn := range threadOf(t, fmt.Appendf(nil, test.document, test.active)).Turns {
			got = append(got, turn.Outcome == transcript.OutcomeReverted)
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("on %s: reverted are %v, want %v", test.active, got, test.want)
		}
	}
}

func TestOnlyABrowserAgentsTokensAreASum(t *testing.T) {
	const tokens = `"model":"haiku-api","tokens":{"input":900,"output":40},"mode":`
	browser := threadOf(t, session(tokens+`"browser-agent"`, "user"))
	if call := browser.Calls[0]; call.Usage != (transcript.Usage{Input: 900, Output: 40}) || call.Flags != 0 || browser.Settings[0].Model != "claude-haiku-4-5" {
		t.Errorf("a browser agent has %+v on %+v", call, browser.Settings)
	}
	if call := threadOf(t, session(tokens+`"agent"`, "user")).Calls[0]; call.Usage.Total() != 0 || call.Flags != transcript.Undivided {
		t.Errorf("another session has %+v", call)
	}
}

func TestKeysOutliveARewrite(t *testing.T) {
	before := threadOf(t, session(`"cost_usd":0.1`, "user", "call A"))
	after := threadOf(t, session(`"cost_usd":0.25`, "user", "call A", "result A", "user"))
	if before.Calls[0].Key != after.Calls[0].Key || before.Turns[0].Key != after.Turns[0].Key || before.Tools[0].Key != after.Tools[0].Key {
		t.Error("a key changed")
	}
	if after.Turns[0].Key == after.Turns[1].Key || after.Calls[0].Stated != transcript.Dollar/4 {
		t.Errorf("got %+v and %+v", after.Turns, after.Calls)
	}
}

func TestTimesAreLocalUnlessTheyHaveAZone(t *testing.T) {
	for logged, want := range map[stamp]int64{
		"2026-08-03T09:00:02.121375": time.Date(2026, 8, 3, 9, 0, 2, 121e6, time.Local).UnixMilli(),
		"2026-08-03T09:00:02+02:00":  time.Date(2026, 8, 3, 7, 0, 2, 0, time.UTC).UnixMilli(),
		"9999-01-01T00:00:00":        0,
		"soon":                       0,
	} {
		if got := logged.time(); int64(got) != want {
			t.Errorf("%s is %d, want %d", logged, got, want)
		}
	}
}

func TestModelAliases(t *testing.T) {
	for alias, want := range map[string]string{
		"sonnet-cc": "claude-sonnet-4-6", "opus": "claude-opus-4-6", "opus-4-8-api": "claude-opus-4-8", "gpt-5.5-api": "gpt-5.5", "": "",
	} {
		if got := (&document{Model: alias}).modelID(); got != want {
			t.Errorf("%q is %q, want %q", alias, got, want)
		}
	}
}

func TestImpossibleFiguresAreRefused(t *testing.T) {
	for _, fields := range []string{
		`"cost_usd":-1`, `"cost_usd":1e300`, `"mode":"browser-agent","tokens":{"output":-5}`, `"mode":"browser-agent","tokens":{"input":900000000000}`,
	} {
		if _, err := read(format.Source{}, session(fields, "user")); err == nil {
			t.Errorf("%s was accepted", fields)
		}
	}
}

func TestDetail(t *testing.T) {
	document := []byte(`{"id":"s","active_branch_id":"main","messages":[
		{"role":"user","content":"Plan it"},
		{"role":"tool_call","content":{"tool":"TodoWrite","input":{"todos":[{"content":"Test","status":"pending"}]}}},
		{"role":"tool_result","content":{"text":"saved","tool_name":"TodoWrite"}},
		{"role":"user","content":"Continue.","hidden":true},
		{"role":"assistant","content":[{"type":"text","text":"One"},{"type":"image"},{"type":"text","text":"Two"}]},
		{"role":"system","content":"Error: HTTP 429"}]}`)
	thread := threadOf(t, document)
	var got []string
	for _, m := range thread.Messages {
		got = append(got, fmt.Sprintf("%v %d %.8s", m.Kind, m.Tool, m.Text))
	}
	want := []string{"prompt -1 Plan it", `tool_call 0 {"todos"`, "tool_result 0 saved", "injected -1 Continue", "text -1 One\nTwo", "error -1 Error: H"}
	if !slices.Equal(got, want) || !slices.Equal(thread.Tasks, []transcript.Task{{ID: "1", Subject: "Test", Status: "pending"}}) {
		t.Errorf("got %q and %+v", got, thread.Tasks)
	}
	if brief, err := read(format.Source{}, document); err != nil || brief.Threads[0].Messages != nil || brief.Threads[0].Tasks != nil {
		t.Errorf("whole texts were kept without being asked for, or: %v", err)
	}
}
