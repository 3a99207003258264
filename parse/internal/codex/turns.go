package codex

import (
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// A task is what Codex calls a turn: a run of the agent, from task_started to its end. It holds
// no prompt (a manual compaction, a shell command, a notification), one, or several.
type task struct {
	// ID is empty where the file gives no real one.
	ID string
	// Logged is true where the file marks when tasks start and end.
	Logged bool
	// Prompted is true while the task is working on the last turn.
	Prompted bool
	// Busy is true once the task has called a tool. One without a prompt is then more than a command.
	Busy bool
	// HasOutput is true once the model has said something, and Replied once that was an answer.
	HasOutput, Replied bool
	Failed             bool
	Position           int64
	// Calls, Compactions and Messages are the lengths of those lists when the task began.
	Calls, Compactions, Messages int
}

// approvalReviewer is the type of the subagent that judges requests to run a tool.
const approvalReviewer = "guardian"

// review is how far a /review has come. Its subagent's events are mirrored here meanwhile.
type review uint8

const (
	reviewNone review = iota
	reviewEntered
	reviewRunning
)

func (p *rollout) turnIndex() int32 { return int32(len(p.thread.Turns) - 1) }

// turn returns the last turn, or nil.
func (p *rollout) turn() *transcript.Turn {
	if len(p.thread.Turns) == 0 {
		return nil
	}
	return &p.thread.Turns[len(p.thread.Turns)-1]
}

// inBackground reports whether the work in hand was set off by something other than a prompt.
func (p *rollout) inBackground() bool {
	return p.Task.Logged && !p.Task.Prompted && p.turn() != nil
}

// extendTurn counts a record's time into the turn. A task may yet turn out to be the next
// prompt's, or only a command, so its records count once it is known to work for this turn.
func (p *rollout) extendTurn(at transcript.Time) {
	if turn := p.turn(); turn != nil && (p.Task.Prompted || p.Task.Busy) {
		turn.Extend(at, p.Running > 0)
	}
}

func (p *rollout) startTask(r *record) {
	t, e := p.thread, &r.event
	// The reviewer's own task is mirrored once. A second one shows that the review was cut short.
	if p.Review == reviewEntered {
		p.Review = reviewRunning
	} else {
		p.Review = reviewNone
	}
	p.leaveTask()
	p.Task = task{Logged: true, Position: r.ordinal, Calls: len(t.Calls), Compactions: len(t.Compactions), Messages: len(t.Messages)}
	if isUUID(e.turnID) {
		p.Task.ID = string(e.turnID)
	}
	p.Billing.Ready, t.State = r.time, transcript.StateRunning
	if t.Subagent {
		p.beginTurn(r, t.Here(), nil)
		if root := word(field(r.payload, "root_turn_id")); len(root) > 0 {
			p.turn().Root = transcript.KeyOf(root)
		}
	}
}

// leaveTask forgets the work in hand. A turn that is still open was cut off without a record.
func (p *rollout) leaveTask() {
	p.dropReply()
	if turn := p.turn(); turn != nil && turn.Outcome == transcript.OutcomeOpen {
		turn.Outcome = transcript.OutcomeInterrupted
	}
	p.Running, p.Switching, p.Setting.Skill, p.Billing.MaySummarise = 0, nil, "", false
}

func (p *rollout) setOutcome(outcome transcript.Outcome) {
	if turn := p.turn(); turn != nil && p.Task.Prompted {
		turn.Outcome = outcome
	}
	switch outcome {
	case transcript.OutcomeCompleted:
		p.thread.State = transcript.StateFinished
	case transcript.OutcomeFailed:
		p.thread.State = transcript.StateFailed
	case transcript.OutcomeInterrupted:
		p.thread.State = transcript.StateStopped
	default:
		p.thread.State = transcript.StateRunning
	}
}

func (p *rollout) endTask(at transcript.Time, outcome transcript.Outcome) {
	t := p.thread
	p.Task.Busy = p.Task.Busy || len(t.Calls) > p.Task.Calls
	p.extendTurn(at)
	p.setOutcome(outcome)
	p.leaveTask()
	p.Task = task{Logged: p.Task.Logged, Calls: len(t.Calls), Compactions: len(t.Compactions), Messages: len(t.Messages)}
	p.Review = reviewNone
}

func (p *rollout) completeTask(r *record) {
	t, answer := p.thread, r.event.text
	if turn := p.turn(); turn != nil && !answer.IsZero() {
		if !p.Task.Replied {
			turn.Reply = p.excerpt(answer, format.PromptLength)
		}
		if t.Subagent {
			t.Replies = append(t.Replies, p.excerpt(answer, format.AnswerLength))
		}
	}
	if failure := field(r.payload, "error"); failure.Peek() == jsonl.KindObject && !p.Task.Failed {
		p.failTask(r, *failure)
	}
	outcome := transcript.OutcomeCompleted
	if p.Task.Failed && answer.IsZero() {
		outcome = transcript.OutcomeFailed
	}
	p.endTask(r.time, outcome)
}

func (p *rollout) abortTask(r *record) {
	p.show(r, transcript.MessageInterrupt, "", field(r.payload, "reason").String())
	p.endTask(r.time, transcript.OutcomeInterrupted)
}

// foldPrompt takes the event that tells a typed prompt from the other user-role messages.
func (p *rollout) foldPrompt(r *record) {
	parts := []part{{text: r.event.text}}
	if r.event.nested {
		parts = appendParts(parts[:0], field(r.payload, "item", "content"))
	} else if p.UsageFirst {
		// These versions wrote the event for injected messages too.
		if kind := field(r.payload, "kind").String(); !kind.IsZero() && !kind.Is("plain") {
			return
		}
	}
	if p.Review == reviewNone {
		p.addPrompt(r, parts, p.confirmPrompt(parts))
	}
}

// addPrompt begins a turn with a prompt that entered the context at the given point.
func (p *rollout) addPrompt(r *record, parts []part, at transcript.Mark) {
	t := p.thread
	if p.Inheriting {
		p.inheritPrompt(at)
		return
	}
	// A subagent's task has begun its turn already.
	if !t.Subagent || !p.Task.Logged || !p.Task.Prompted {
		p.beginTurn(r, at, parts)
	}
	p.notePrompt(r, parts)
}

// notePrompt gives the last turn its prompt, if it has none.
func (p *rollout) notePrompt(r *record, parts []part) {
	t, turn := p.thread, p.turn()
	for i := range parts {
		if context, typed := cutEditorContext(parts[i].text); !context.IsZero() {
			p.show(r, transcript.MessageInjected, editorContext, context)
			parts[i].text = typed
		}
	}
	if turn.Prompt == 0 {
		turn.Prompt = p.excerptParts(parts, format.PromptLength)
	}
	// An approval reviewer's prompt is the client's own boilerplate.
	if t.Subagent && t.Description == 0 && t.Type != approvalReviewer {
		t.Description = p.excerptParts(parts, format.SummaryLength)
	}
	p.showParts(r, transcript.MessagePrompt, "", parts)
}

func (p *rollout) beginTurn(r *record, at transcript.Mark, prompt []part) {
	t := p.thread
	turn := transcript.Turn{Key: p.turnKey(prompt), Start: r.time, End: r.time, Position: r.ordinal, At: at}
	if !p.Task.Logged {
		p.leaveTask()
	} else if p.Task.Prompted {
		// The prompt was sent while the agent worked, and takes over from the one before.
		p.extendTurn(r.time)
		p.turn().Outcome = transcript.OutcomeCompleted
	}
	t.Turns = append(t.Turns, turn)
	if p.Task.Logged && !p.Task.Prompted && !p.Task.Busy {
		p.adoptTask()
	}
	p.Task.Prompted, p.Task.Replied, p.Task.Failed = true, false, false
	p.Billing.Ready = r.time
	p.setOutcome(transcript.OutcomeOpen)
}

// adoptTask gives the new turn what its task did first, such as compacting to make room for the prompt.
func (p *rollout) adoptTask() {
	t, index := p.thread, p.turnIndex()
	if p.Task.Position != 0 {
		p.turn().Position = p.Task.Position
	}
	for i := p.Task.Calls; i < len(t.Calls); i++ {
		t.Calls[i].Turn = index
		t.Calls[i].Flags &^= transcript.Background
	}
	for i := p.Task.Compactions; i < len(t.Compactions); i++ {
		t.Compactions[i].Turn, t.Compactions[i].Trigger = index, transcript.TriggerAuto
	}
	for i := p.Task.Messages; i < len(t.Messages); i++ {
		t.Messages[i].Turn = index
	}
}

func (p *rollout) turnKey(prompt []part) transcript.Key {
	if p.Task.ID != "" {
		p.id = append(p.id[:0], p.Task.ID...)
	} else {
		p.id = appendText(p.keyStem("turn:"), prompt, -1)
	}
	turns := p.thread.Turns
	_, key := p.turnKeys.claim(p.id, len(turns), func(i int) transcript.Key { return turns[i].Key })
	return key
}

// rollBack undoes the last turns that still stand. They were billed all the same.
func (p *rollout) rollBack(count int64) {
	t := p.thread
	p.dropReply()
	for ; p.turnsIndexed < len(t.Turns); p.turnsIndexed++ {
		if t.Turns[p.turnsIndexed].Outcome != transcript.OutcomeReverted {
			p.standing = append(p.standing, int32(p.turnsIndexed))
		}
	}
	rewind := transcript.Rewind{At: t.Here(), To: t.Here()}
	for ; count > 0 && len(p.standing) > 0; count-- {
		turn := &t.Turns[pop(&p.standing)]
		turn.Outcome, rewind.To = transcript.OutcomeReverted, turn.At
	}
	for ; count > 0 && len(p.InheritedTurns) > 0; count-- {
		rewind.To = transcript.Mark{Arrivals: pop(&p.InheritedTurns)}
	}
	p.Task.Prompted, p.Context.Input = false, input{}
	switch {
	case p.Inheriting:
		p.forgetInherited(int(rewind.To.Arrivals))
	case rewind.To != rewind.At:
		t.Rewinds = append(t.Rewinds, rewind)
	}
}

func pop(stack *[]int32) int32 {
	last := len(*stack) - 1
	top := (*stack)[last]
	*stack = (*stack)[:last]
	return top
}
