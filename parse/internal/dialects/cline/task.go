package cline

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// A task turns one task's entries, with what lies beside them, into a thread.
type task struct {
	*build.Builder
	src     format.Source
	folder  *folder
	entries []*entry
	// requests are the entries that begin a request, and hasTokens says whether any of them has usage.
	requests  []*entry
	hasTokens bool
	// cacheApart holds the models whose input does not include their cached tokens.
	cacheApart map[model]bool

	// unsent are the texts that the next request is the first to send, and prompt is what was last typed.
	unsent []string
	prompt string
	// failed is true once the latest request's failure has been recorded.
	failed bool
	// helpers is the latest report of Cline's subagents, until their usage has been added.
	helpers  *entry
	children []*transcript.Thread
	deleted  []*entry
}

func buildTask(agent string, src format.Source, entries []*entry, beside *folder) []*transcript.Thread {
	id := cmp.Or(beside.item.ID, beside.id, strconv.FormatFloat(entries[0].Timestamp, 'f', 0, 64))
	thread := &transcript.Thread{Agent: agent, ID: id, Parent: beside.item.Parent, Subagent: beside.item.Parent != ""}
	t := &task{Builder: build.New(src, thread), src: src, folder: beside, entries: entries}
	t.NoContext = len(beside.conversation) == 0
	for _, e := range entries {
		if e.Say == requestStarted {
			t.requests, t.hasTokens = append(t.requests, e), t.hasTokens || e.bill.hasTokens()
			t.CWD = cmp.Or(t.CWD, directoryIn(detailsIn(e.bill.Request)))
		}
	}
	opening := t.pairReplies()
	if len(opening) > 0 {
		t.CWD = cmp.Or(directoryIn(opening[0].details()), t.CWD)
	}
	t.CWD = cmp.Or(beside.item.Workspace, t.CWD)
	t.nameModels()
	t.settleCaching()
	t.addAnswers(opening, nil)
	for i, e := range entries {
		t.add(e, i == 0)
	}
	t.addHelpers(nil)
	t.addDeleted()
	return append([]*transcript.Thread{thread}, t.children...)
}

// identify names an entry alike in every copy of its task, in whichever editor or folder that lies.
func (t *task) identify(e *entry) []byte {
	return fmt.Appendf(nil, "task/%.0f/%.0f", t.entries[0].Timestamp, e.Timestamp)
}

func (t *task) add(e *entry, first bool) {
	at := e.time()
	switch kind := e.kind(); {
	case kind == "resume_task" || kind == "resume_completed_task":
		// These are written when a person merely opens the task.
		return
	case kind == "user_feedback" || first && (kind == "task" || kind == "text"):
		t.addPrompt(e)
	case kind == requestStarted:
		t.addRequest(e)
	case kind == "api_req_failed":
		t.fail(e, e.Text)
	case kind == "completion_result" || kind == "followup" || kind == "plan_mode_respond":
		t.addAnswer(e)
	case kind == "text" && t.NoContext && e.Text != "":
		t.Say(at, transcript.None, e.Text)
	case kind == "condense_context" && e.Condensed != nil:
		t.addCondensing(e)
	case kind == "subagent":
		t.noteHelpers(e)
	case kind == subagentUsage:
		t.addHelpers(e)
	case kind == clineDeleted || kind == rooDeleted:
		t.deleted = append(t.deleted, e)
	}
	t.Touch(at)
	// A request follows the tools of the one before it.
	t.Extend(at, e.Say == requestStarted)
}

func (t *task) addPrompt(e *entry) {
	_, key := t.UniqueKey(build.Turns, t.identify(e))
	t.Prompt(key, e.time(), e.Text)
	if t.prompt = e.Text; t.Subagent && len(t.Turns) == 1 {
		t.Task = TaskKey(e.Text)
	}
}

// addAnswer ends the turn with a result or a question, which the model gave as a tool's argument.
func (t *task) addAnswer(e *entry) {
	text := cmp.Or(format.TextField([]byte(e.Text), "question", "response"), e.Text)
	if turn := t.Turn(); turn != nil && text != "" {
		turn.Reply = t.Excerpt(text, format.PromptLength)
		t.Note(e.time(), transcript.MessageText, "", text)
	}
	t.Conclude(text)
}

func (t *task) addRequest(e *entry) {
	if last := len(t.Errors) - 1; t.failed && t.Errors[last].Turn == t.TurnIndex() {
		t.Errors[last].Retried = true
	}
	t.failed = false
	t.SetOutcome(transcript.OutcomeOpen)
	t.send(e.time())
	call := t.addCall(e)
	for _, reply := range e.replies {
		t.addReply(e, reply, call)
	}
	switch b := &e.bill; {
	case b.CancelReason == "user_cancelled":
		t.Interrupt(e.time())
	case b.CancelReason != "" || b.Failure != "":
		t.fail(e, cmp.Or(b.Failure, b.CancelReason))
	}
}

func (t *task) fail(e *entry, message string) {
	if !t.failed {
		t.failed = true
		t.Fail(transcript.APIError{Key: transcript.KeyOf(t.identify(e)), Time: e.time()}, message)
	}
}
