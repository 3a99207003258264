package rollout

import (
	"github.com/convo/convo/parse/internal/agents/codex/internal/wire"
	"github.com/convo/convo/parse/internal/build"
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
	// Busy is true once the task has called a tool or, at its end, made a call. A busy task without a
	// prompt is background work for the last turn, and not a person's shell command.
	Busy bool
	// HasOutput is true once the model has said something, and Replied once that was an answer.
	HasOutput, Replied bool
	Failed             bool
	Position           int64
	// Calls, Compactions and Messages are the lengths of those lists when the task began.
	Calls, Compactions, Messages int
}

// review is how far a /review has come. Its subagent's events are mirrored here meanwhile.
type review uint8

const (
	reviewNone review = iota
	reviewEntered
	reviewRunning
)

// inBackground reports whether the current task was set off by something other than a prompt, such as a
// notification.
func (p *parser) inBackground() bool {
	return p.Task.Logged && !p.Task.Prompted && p.thread.Turn() != nil
}

// extendTurn counts the time up to a record as part of the last turn. It does nothing at the start of a
// task, which may yet turn out to serve the next prompt or to be only a shell command.
func (p *parser) extendTurn(at transcript.Time) {
	if p.Task.Prompted || p.Task.Busy {
		p.thread.Extend(at, p.Running > 0)
	}
}

func (p *parser) newTask(logged bool) task {
	t := p.thread
	return task{Logged: logged, Calls: len(t.Calls), Compactions: len(t.Compactions), Messages: len(t.Messages)}
}

func (p *parser) startTask(r *record) {
	t, e := p.thread, &r.event
	// During a review, the start of the reviewer's task is mirrored here once. A second start is this
	// thread's own, and shows that the review was cut short.
	if p.Review == reviewEntered {
		p.Review = reviewRunning
	} else {
		p.Review = reviewNone
	}
	p.leaveTask()
	p.Task = p.newTask(true)
	p.Task.Position = r.ordinal
	if isUUID(e.turnID) {
		p.Task.ID = string(e.turnID)
	}
	p.Billing.Ready, t.State = r.time, transcript.StateRunning
	if t.Subagent {
		p.beginTurn(r, t.Here(), nil)
		if root := r.payload.Field("root_turn_id").Word(); len(root) > 0 {
			p.thread.Turn().Root = transcript.KeyOf(root)
		}
	}
}

// leaveTask clears the state of the current task. If its turn is still open, the client stopped without
// logging why, and the turn counts as interrupted.
func (p *parser) leaveTask() {
	p.dropReply()
	if turn := p.thread.Turn(); turn != nil && turn.Outcome == transcript.OutcomeOpen {
		turn.Outcome = transcript.OutcomeInterrupted
	}
	p.Running, p.Switching, p.Setting.Skill, p.Billing.MaySummarise = 0, nil, "", false
}

// setOutcome says how the task stands. That is the last turn's outcome only if the task works on it.
func (p *parser) setOutcome(outcome transcript.Outcome) {
	if p.Task.Prompted {
		p.thread.SetOutcome(outcome)
	}
	p.thread.State = format.StateAfter(outcome)
}

func (p *parser) endTask(at transcript.Time, outcome transcript.Outcome) {
	t := p.thread
	p.Task.Busy = p.Task.Busy || len(t.Calls) > p.Task.Calls
	p.extendTurn(at)
	p.setOutcome(outcome)
	p.leaveTask()
	p.Task = p.newTask(p.Task.Logged)
	p.Review = reviewNone
}

func (p *parser) completeTask(r *record) {
	t, answer := p.thread, r.event.text
	if turn := p.thread.Turn(); turn != nil && !answer.IsZero() {
		if !p.Task.Replied {
			turn.Reply = p.thread.ExcerptJSON(answer, format.PromptLength)
		}
		if t.Subagent {
			t.Replies = append(t.Replies, p.thread.ExcerptJSON(answer, format.AnswerLength))
		}
	}
	if failure := r.payload.Field("error"); failure.Peek() == jsonl.KindObject && !p.Task.Failed {
		p.failTask(r, *failure)
	}
	outcome := transcript.OutcomeCompleted
	if p.Task.Failed && answer.IsZero() {
		outcome = transcript.OutcomeFailed
	}
	p.endTask(r.time, outcome)
}

func (p *parser) abortTask(r *record) {
	p.show(r, transcript.MessageInterrupt, "", r.payload.Field("reason").String())
	p.endTask(r.time, transcript.OutcomeInterrupted)
}

// failTask takes the error that ends a task, from its own event or from task_complete.
func (p *parser) failTask(r *record, failure jsonl.Cursor) {
	p.addError(r, failure, false)
	p.Task.Failed = true
	p.setOutcome(transcript.OutcomeFailed)
}

func (p *parser) addError(r *record, failure jsonl.Cursor, retried bool) {
	t := p.thread
	kind, message := wire.ErrorKind(failure), failure.Field("message").String()
	p.id = append(p.keyStem("error:"), p.Task.ID...)
	if p.Task.ID == "" {
		p.id = message.Append(p.id, -1)
	}
	_, key := t.UniqueKey(build.Errors, p.id)
	t.AddError(transcript.APIError{Key: key, Time: r.time, Kind: kind, Retried: retried})
	p.show(r, transcript.MessageError, kind.String(), message)
}
