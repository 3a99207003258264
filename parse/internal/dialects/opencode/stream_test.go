package opencode_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/convo/convo/parse/internal/agents/opencode"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/formattest"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/internal/scan"
	"github.com/convo/convo/parse/transcript"
)

// streamOf writes events of one session, each given as its name, a space and its fields.
func streamOf(events ...string) (stream []byte) {
	for i, event := range events {
		name, fields, _ := strings.Cut(event, " ")
		stream = fmt.Appendf(stream, `{"id":"evt_%d","created":%d,"type":"session.%s","data":{"sessionID":"ses_1",%s},"durable":{"seq":%d}}`+"\n",
			i, 1798196000000+i, name, fields, i)
	}
	return stream
}

func readEvents(t *testing.T, events ...string) *transcript.Thread {
	t.Helper()
	return formattest.Threads(t, opencode.Agent(), streamOf(events...))[0]
}

// turnEvents are those of a prompt and its answer.
func turnEvents(id string) []string {
	return []string{
		`inbox.enqueued "inboxID":"` + id + `","item":{"type":"user","payload":{"text":"Go."}}`,
		`inbox.delivered "inboxID":"` + id + `"`,
		`step.started "assistantMessageID":"` + id + `a","model":{"id":"m","variant":"high"}`,
		`step.ended "assistantMessageID":"` + id + `a","finish":"stop",` + someBill,
	}
}

// spelledOut returns a thread with the strings that its pools hold, which may lie anywhere in them.
func spelledOut(t *transcript.Thread) string {
	var words []string
	text := func(ref *transcript.Text) { words, *ref = append(words, t.Texts.Get(*ref)), 0 }
	id := func(ref *transcript.ID) { words, *ref = append(words, t.IDs.Get(*ref)), 0 }
	text(&t.Title)
	text(&t.Description)
	for i := range t.Turns {
		text(&t.Turns[i].Prompt)
		text(&t.Turns[i].Reply)
	}
	for i := range t.Replies {
		text(&t.Replies[i])
	}
	for i := range t.Calls {
		id(&t.Calls[i].ID)
	}
	for i := range t.Tools {
		id(&t.Tools[i].ID)
		text(&t.Tools[i].Summary)
	}
	for i := range t.Spawns {
		text(&t.Spawns[i].Description)
	}
	t.IDs, t.Texts = transcript.Pool[transcript.ID]{}, transcript.Pool[transcript.Text]{}
	return fmt.Sprintf("%+v %q", *t, words)
}

func factsOf(read *transcript.Transcript) (facts []string) {
	for _, thread := range read.Threads {
		facts = append(facts, spelledOut(thread))
	}
	return append(facts, fmt.Sprint(read.Problems))
}

func TestAStreamResumesAtEveryLine(t *testing.T) {
	data := caseFile("opencode-v2-mixed", "stream")
	want := factsOf(must(scan.Bytes(opencode.Agent(), format.Source{}, data)))
	var cuts []int
	for i, b := range data {
		if b == '\n' {
			cuts = append(cuts, i+1)
		}
	}
	for _, cut := range []int{cuts[0], cuts[len(cuts)/3], cuts[len(cuts)/2] - 9} {
		equal(t, fmt.Sprint("cut at ", cut), factsOf(must(scan.Growing(opencode.Agent(), format.Source{}, data, cut))), want)
	}
	equal(t, "cut at all", factsOf(must(scan.Growing(opencode.Agent(), format.Source{}, data, cuts...))), want)
	equal(t, "sent twice", factsOf(must(scan.Bytes(opencode.Agent(), format.Source{}, bytes.Repeat(data, 2)))), want)
}

func TestTheSavedStateHoldsNoText(t *testing.T) {
	_, events := format.Find([]format.Agent{opencode.Agent()}, func(f *format.Format) bool { return f.Name == "opencode-events" })
	reader := must(events.Records.Begin(format.Source{}, new(transcript.Transcript), nil))
	batch := reader.NewBatch()
	for line := range bytes.Lines(caseFile("opencode-v2-mixed", "stream")) {
		check(t, batch.Decode(jsonl.NewCursor(line), 1))
	}
	batch.Fold()
	state := string(must(reader.Save()))
	for _, text := range []string{"Add tax", "Tax is in", "src/cart.py", "Work on a", "git status", "scripted failure"} {
		equal(t, text, strings.Contains(state, text), false)
	}
}

func TestACompactionCountsOnceInEverySchema(t *testing.T) {
	const (
		started  = `compaction.started "reason":"auto","inputID":"msg_c"`
		recorded = `usage.recorded "source":"compaction",` + someBill
		bare     = `compaction.ended "reason":"auto","text":"Sum."`
		full     = bare + `,"model":{"id":"m"},` + someBill
	)
	for _, events := range [][]string{
		{started, full}, {started, recorded, full}, {started, recorded, bare}, {started, full, recorded}, {recorded, full}, {full},
	} {
		thread := readEvents(t, events...)
		equal(t, fmt.Sprint(events), totalsOf([]*transcript.Thread{thread}), totals{Sessions: 1, Calls: 1, Compactions: 1, Tokens: tokens{Input: 10, Output: 2}})
		equal(t, "trigger", thread.Compactions[0].Trigger, transcript.TriggerAuto)
	}
	failed := readEvents(t, started, `compaction.failed "error":{"type":"provider.transport"},`+someBill)
	equal(t, "a failed one", []int{len(failed.Calls), len(failed.Compactions), len(failed.Errors)}, []int{1, 0, 1})
}

func TestTheEarlierSchemaOfPrompts(t *testing.T) {
	thread := readEvents(t,
		`input.admitted "inputID":"msg_1","input":{"type":"user","data":{"text":"Go."}}`, `input.promoted "inputID":"msg_1"`,
		`input.admitted "inputID":"msg_2","input":{"type":"user","data":{"text":"Never sent."}}`)
	equal(t, "turns", len(thread.Turns), 1)
	equal(t, "prompt", thread.Texts.Get(thread.Turns[0].Prompt), "Go.")
}

func TestSkillsShellsAndRetries(t *testing.T) {
	turn := turnEvents("msg_1")
	thread := readEvents(t,
		`shell.ended "shell":{"command":"ls"},"output":{"output":"a.go"}`, turn[0], turn[1],
		`skill.activated "id":"review","name":"review","text":"Look hard."`, turn[2],
		`retry.scheduled "assistantMessageID":"msg_1a","error":{"status":529}`, turn[2],
		`step.failed "assistantMessageID":"msg_1a","error":{"status":401},`+someBill)
	var arrivals []string
	for _, a := range thread.Arrivals {
		arrivals = append(arrivals, fmt.Sprint(a.Part, " ", a.Bytes))
	}
	equal(t, "arrivals", arrivals, []string{"injected 7", "prompts 3", "skills 10"})
	equal(t, "the failed step's setting", thread.Settings[thread.Calls[0].Setting], transcript.Setting{Model: "m", Effort: "high", Skill: "review"})
	var failures []string
	for _, failure := range thread.Errors {
		failures = append(failures, fmt.Sprint(failure.Kind, " ", failure.Retried))
	}
	equal(t, "errors", failures, []string{"auth false", "overloaded true"})
}

func TestUndosNest(t *testing.T) {
	thread := readEvents(t, slices.Concat(
		turnEvents("msg_1"), turnEvents("msg_2"), turnEvents("msg_3"), []string{`revert.committed "to":"msg_3"`},
		turnEvents("msg_4"), []string{`revert.committed "to":"msg_2"`},
		turnEvents("msg_5"), []string{`revert.staged "revert":{"messageID":"msg_5"}`, `revert.cleared "a":0`})...)
	equal(t, "outcomes", outcomes(thread), []string{"completed", "reverted", "reverted", "reverted", "completed"})
	turns := thread.Turns
	equal(t, "rewinds", thread.Rewinds, []transcript.Rewind{{At: turns[3].At, To: turns[2].At}, {At: turns[4].At, To: turns[1].At}})
}

func TestWorkAfterANoticeIsBackground(t *testing.T) {
	thread := readEvents(t, slices.Concat(turnEvents("msg_1"),
		[]string{`synthetic "text":"Done.","metadata":{"source":"subagent"}`}, turnEvents("msg_2")[2:], turnEvents("msg_3"))...)
	var background []bool
	for _, call := range thread.Calls {
		background = append(background, call.Flags&transcript.Background != 0)
	}
	equal(t, "background", background, []bool{false, true, false})
}

func FuzzStream(f *testing.F) {
	formattest.Fuzz(f, opencode.Agent(), caseFile("opencode-upgraded", "stream"),
		streamOf(append(turnEvents("msg_1"), `revert.committed "to":"msg_1"`, `compaction.started "inputID":"msg_1"`,
			`usage.recorded "source":"compaction",`+someBill, `forked "parentID":"ses_1","boundary":{"messageID":"msg_1"}`)...),
		[]byte(`{"type":"message.updated","properties":{"info":{"id":"msg_1","sessionID":"ses_1","role":"assistant",`+someBill+`}}}
{"type":"message.part.updated","properties":{"part":{"id":"prt_1","sessionID":"ses_1","messageID":"msg_1","type":"tool"}}}
{"type":"message.removed","properties":{"sessionID":"ses_1","messageID":"msg_1"}}`))
}
