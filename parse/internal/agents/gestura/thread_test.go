package gestura

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/formattest"
	"github.com/convo/convo/parse/transcript"
)

// document returns a session that was created at second 10. In its state, @SS~ stands for a timestamp.
func document(state string) []byte {
	state = strings.ReplaceAll(state, "@", `"timestamp":"2026-08-03T09:00:`)
	return fmt.Appendf(nil, `{"id":"s","created_at":"2026-08-03T09:00:10Z","last_active":"2026-08-03T09:00:59Z","state":{%s}}`,
		strings.ReplaceAll(state, "~", `Z"`))
}

func threadOf(t *testing.T, state string) *transcript.Thread {
	t.Helper()
	return formattest.Threads(t, Agent(), document(state))[0]
}

const partlyLogged = `"total_tokens":1000,"llm_config":{"model":"gpt-5"},"activity_log":[
	{"event_type":"agent-token-usage","payload":{"estimated":5200},@11~},
	{"event_type":"agent-token-usage","payload":{"input_tokens":100,"output_tokens":50,"model":null,"estimated_cost_usd":null},@12~},
	{"event_type":"agent-token-usage","payload":{"input_tokens":100,"output_tokens":50},@13~}]`

func TestTotalAddsOnlyWhatNoReportExplains(t *testing.T) {
	thread := threadOf(t, partlyLogged)
	calls := thread.Calls
	if len(calls) != 3 || calls[0].Key == calls[1].Key || thread.Settings[calls[0].Setting].Model != "gpt-5" {
		t.Fatalf("got %+v on %+v", calls, thread.Settings)
	}
	if rest := calls[2]; rest.Usage.Total() != 1000-2*150 || rest.Flags != transcript.Undivided || rest.Grain != transcript.GrainSession {
		t.Errorf("the rest is %+v", rest)
	}
}

func TestForkWithoutALogAddsNoTokens(t *testing.T) {
	thread := threadOf(t, `"total_tokens":900,"messages":[{"role":"user","content":"old",@05~},{"role":"user","content":"new",@20~}]`)
	if !thread.Forked || len(thread.Turns) != 1 || len(thread.Calls) != 0 || thread.Incomplete != inseparable {
		t.Errorf("got %+v", thread)
	}
}

func TestTurnsAndTheirOutcomes(t *testing.T) {
	thread := threadOf(t, `"messages":[
		{"role":"user","content":"one",@11~},{"role":"assistant","content":"half",@13~},
		{"role":"user","content":"/memory list",@14~},{"role":"assistant","content":"nothing",@15~},
		{"role":"user","content":"two","source":"voice",@16~},
		{"role":"user","content":"a note","source":"system",@18~},
		{"role":"user","content":"three",@19~},{"role":"assistant","content":"done",@21~},
		{"role":"user","content":"four",@22~}],
		"activity_log":[{"event_type":"agent-stream-cancelled",@12~},{"event_type":"agent-stream-error","payload":"HTTP 500",@17~}]`)
	var got []string
	for _, turn := range thread.Turns {
		got = append(got, fmt.Sprintf("%s:%s:%v:%d", thread.Texts.Get(turn.Prompt), thread.Texts.Get(turn.Reply), turn.Outcome, turn.End-turn.Start))
	}
	if want := []string{"one:half:interrupted:2000", "two::failed:2000", "three:done:completed:2000", "four::open:0"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

const loggedTools = `"messages":[{"role":"tool","content":"ok","tool_call_id":"a",@14~},{"role":"tool","content":"x\ny","tool_call_id":"c",@17~}],
	"activity_log":[
	{"event_type":"agent-stream-tool-start","payload":{"id":"a","name":"shell"},@11~},
	{"event_type":"agent-stream-tool-args","payload":{"id":"a","args":"{\"command\":"},@12~},
	{"event_type":"agent-stream-tool-args","payload":{"id":"a","args":"\"make test\"}"},@12~},
	{"event_type":"agent-stream-tool-result","payload":{"id":"a","name":"shell","success":false,"output":"ok","duration_ms":7},@13~},
	{"event_type":"agent-stream-tool-start","payload":{"id":"b","name":"shell"},@15~},
	{"event_type":"agent-stream-tool-blocked","payload":{"tool_name":"shell","reason":"not allowed"},@16~}]`

func TestToolsMissingFromTheListAreFoundOnce(t *testing.T) {
	thread := threadOf(t, loggedTools)
	type fact struct {
		id, program string
		flags       transcript.ToolFlags
		duration    transcript.Elapsed
		lines       int32
	}
	var got []fact
	for _, tool := range thread.Tools {
		got = append(got, fact{thread.IDs.Get(tool.ID), thread.Kinds[tool.Kind].Program, tool.Flags, tool.Duration, tool.Lines})
	}
	want := []fact{
		{"a", "make", transcript.Answered | transcript.Failed, transcript.Millis(7), 1},
		{id: "b", flags: transcript.Denied},
		{id: "c", flags: transcript.Answered, lines: 2},
	}
	if !slices.Equal(got, want) {
		t.Errorf("\n got %+v\nwant %+v", got, want)
	}
}

func TestDetailIsInOrderOfTime(t *testing.T) {
	var got []string
	for _, m := range formattest.Threads(t, Agent(), caseFiles(t, "gestura-activity")[1])[0].Messages {
		got = append(got, fmt.Sprintf("%d %v", m.Turn, m.Kind))
	}
	tool := []string{"0 tool_call", "0 tool_result"}
	want := slices.Concat([]string{"0 prompt"}, tool, tool, tool, []string{"0 text", "1 prompt", "1 error", "1 compaction", "1 text", "2 prompt", "2 error"})
	if !slices.Equal(got, want) {
		t.Errorf("\n got %q\nwant %q", got, want)
	}
}

func TestEmptySessionIsNoLowerBound(t *testing.T) {
	if thread := threadOf(t, ""); thread.Incomplete != "" || len(thread.Calls) != 0 {
		t.Errorf("got %+v", thread)
	}
}

func TestImpossibleCountsAreRefused(t *testing.T) {
	const report = `"activity_log":[{"event_type":"agent-token-usage","payload":{"input_tokens":%s}}]`
	for _, state := range []string{
		`"total_tokens":-1`, `"total_tokens":900000000000`, fmt.Sprintf(report, "-1"), fmt.Sprintf(report, "9223372036854775807"), fmt.Sprintf(report, `"many"`),
	} {
		if _, err := read(format.Source{}, document(state)); err == nil {
			t.Errorf("%s was accepted", state)
		}
	}
}
