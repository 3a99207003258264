package rollout

import (
	"slices"

	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// fork is how far the search for a fork's first own turn has come.
//
// A turn's id tells its age. Where it does not, the turn is on trial: it is folded as the thread's
// own up to its first usage, and taken back unless that names the thread. So no call is ever
// counted on a guess.
type fork struct {
	OnTrial bool
	// Copied is true while the lines are known to be an ancestor's.
	Copied bool
	// Recorded is true for a client that gives each of its own calls a record.
	Recorded bool
	// Tools is the length of Thread.Tools when the last turn was taken for the thread's own.
	Tools int
	// Doubts counts the calls that were left out and that no later line has shown to be copies.
	Doubts int
}

const (
	doubtKind    = "unclear_fork"
	doubtMessage = "a fork does not show whether some calls are its own or its parent's, so they are not counted in it"
)

// judgeFork takes each line, before it is folded, until the thread's own work is known to have begun.
func (p *parser) judgeFork(r *record, line int) {
	switch r.kind {
	case recordUsage:
		switch owner := r.payload.Field("thread_id").String(); {
		case owner.IsZero():
			p.doubt(line)
		case owner.Is(p.thread.ID):
			p.beginOwnWork(false)
		default:
			p.noticeCopy()
		}
	case recordContext:
		p.judgeByAge(r.event.turnID)
	case recordCompacted:
		p.failTrial()
	case recordEvent:
		p.judgeForkEvent(&r.event, line)
	}
}

func (p *parser) judgeForkEvent(e *event, line int) {
	switch e.kind {
	case eventTaskStarted:
		p.failTrial()
		if !p.judgeByAge(e.turnID) {
			// A fork that points at its base repeats nothing, so there is nothing to try.
			p.beginOwnWork(p.thread.Base.Thread == "")
		}
	case eventReviewEntered:
		p.failTrial()
		p.judgeByAge(e.turnID)
	case eventTaskComplete, eventTurnAborted, eventRolledBack:
		p.failTrial()
	case eventTokenCount:
		switch {
		case !p.Billing.isCall(e):
		case p.Fork.Recorded:
			p.failTrial()
		default:
			p.doubt(line)
		}
	}
}

// judgeByAge takes a turn for a copy if it is older than the thread, and reports whether its id told.
func (p *parser) judgeByAge(turnID []byte) bool {
	switch started := format.UUIDTime(string(turnID)); {
	case started == 0:
		return false
	case started < p.Born:
		p.noticeCopy()
	default:
		p.beginOwnWork(false)
	}
	return true
}

func (p *parser) beginOwnWork(onTrial bool) {
	if p.Inheriting {
		p.answerInheritedTools()
		p.Fork.Tools = len(p.thread.Tools)
	}
	p.Inheriting, p.Fork.OnTrial, p.Fork.Copied = false, onTrial, false
}

// answerInheritedTools adds the result that the client makes up, and does not log, for the tools
// that were still running when the thread was forked.
func (p *parser) answerInheritedTools() {
	tools := p.thread.Tools
	for i := len(tools) - 1; i >= p.Fork.Tools && tools[i].Flags == transcript.Inherited; i-- {
		p.thread.ArriveResult(int32(i), len("aborted"))
	}
}

// failTrial leaves of a turn on trial only what a copy gives: its context.
func (p *parser) failTrial() {
	if !p.Fork.OnTrial {
		return
	}
	t := p.thread
	p.leaveTask()
	for i := range t.Turns {
		p.inheritPrompt(t.Turns[i].At)
	}
	for i := p.Fork.Tools; i < len(t.Tools); i++ {
		t.Tools[i].Turn = transcript.None
		t.Tools[i].Flags |= transcript.Inherited
	}
	// Copies add none of these, so all are that turn's.
	t.Turns, t.Spawns, t.Errors, t.Replies, t.Messages, t.Tasks = nil, nil, nil, nil, nil, nil
	t.Title, t.Named, t.Description, t.State = 0, false, 0, transcript.StateUnknown
	p.thread = build.New(p.src, t.Thread) // The old builder has indexed those lists.
	p.Task, p.Review, p.Inheriting, p.Fork.OnTrial = task{}, reviewNone, true, false
}

// inheritPrompt remembers where an ancestor's prompt entered the context, for a rollback.
func (p *parser) inheritPrompt(at transcript.Mark) {
	const rememberedTurns = 32
	p.InheritedTurns = append(p.InheritedTurns[max(0, len(p.InheritedTurns)-rememberedTurns):], at.Arrivals)
}

// doubt leaves out a call that does not say whose it is, and warns unless its turn is known to be a copy.
func (p *parser) doubt(line int) {
	p.failTrial()
	if !p.Fork.Copied {
		p.Fork.Doubts++
		p.transcript.Warn(doubtKind, doubtMessage, line)
	}
}

// noticeCopy takes a line that is surely an ancestor's. Copies come first, so all before it were too.
func (p *parser) noticeCopy() {
	p.failTrial()
	problems := p.transcript.Problems
	if i := slices.IndexFunc(problems, func(problem transcript.Problem) bool { return problem.Kind == doubtKind }); i >= 0 {
		if problems[i].Count -= p.Fork.Doubts; problems[i].Count <= 0 {
			p.transcript.Problems = slices.Delete(problems, i, i+1)
		}
	}
	p.Fork.Copied, p.Fork.Doubts = true, 0
}
