package rollout

import (
	"slices"

	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// fork is the state of the search for the line at which a fork's copy of its parent ends.
//
// A turn's id holds the time at which it began, so a turn that is younger than the fork is the fork's
// own. Migrated files have ids without a time. Such a turn is tentative: it is folded as the fork's own
// until its first line of usage, and is undone unless that line names the fork. So no call is counted on
// a guess.
type fork struct {
	Tentative bool
	// Copied is true while the lines are known to be an ancestor's.
	Copied bool
	// Recorded is true for a client that gives each of its own calls a record.
	Recorded bool
	// Tools is the length of Thread.Tools when the last turn was taken for the thread's own.
	Tools int
	// Unclear counts the calls that were left out without proof that they are copies. The user is warned
	// of them.
	Unclear int
}

const (
	unclearKind    = "unclear_fork"
	unclearMessage = "a fork does not show whether some calls are its own or its parent's, so they are not counted in it"
)

// findOwnWork looks at each line of a fork, before it is folded, until the fork's own work is known to
// have begun.
func (p *parser) findOwnWork(r *record, line int) {
	switch r.kind {
	case recordUsage:
		switch owner := r.payload.Field("thread_id").String(); {
		case owner.IsZero():
			p.skipUnclearCall(line)
		case owner.Is(p.thread.ID):
			p.beginOwnWork(false)
		default:
			p.noticeCopy()
		}
	case recordContext:
		p.placeTurn(r.event.turnID)
	case recordCompacted:
		p.undoTentative()
	case recordEvent:
		p.findOwnWorkInEvent(&r.event, line)
	}
}

func (p *parser) findOwnWorkInEvent(e *event, line int) {
	switch e.kind {
	case eventTaskStarted:
		p.undoTentative()
		if !p.placeTurn(e.turnID) {
			// A fork with a history_base copies no lines, so its first turn is surely its own.
			p.beginOwnWork(p.thread.Base.Thread == "")
		}
	case eventReviewEntered:
		p.undoTentative()
		p.placeTurn(e.turnID)
	case eventTaskComplete, eventTurnAborted, eventRolledBack:
		p.undoTentative()
	case eventTokenCount:
		switch {
		case !p.Billing.isCall(e):
		case p.Fork.Recorded:
			p.undoTentative()
		default:
			p.skipUnclearCall(line)
		}
	}
}

// placeTurn takes a turn for a copy if it is older than the thread, and for the thread's own if not. It
// reports false if the turn's id holds no time.
func (p *parser) placeTurn(turnID []byte) bool {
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

func (p *parser) beginOwnWork(tentative bool) {
	if p.Inheriting {
		p.answerInheritedTools()
		p.Fork.Tools = len(p.thread.Tools)
	}
	p.Inheriting, p.Fork.Tentative, p.Fork.Copied = false, tentative, false
}

// answerInheritedTools adds the result that the client makes up, and does not log, for the tools
// that were still running when the thread was forked.
func (p *parser) answerInheritedTools() {
	tools := p.thread.Tools
	for i := len(tools) - 1; i >= p.Fork.Tools && tools[i].Flags == transcript.Inherited; i-- {
		p.thread.ArriveResult(int32(i), len("aborted"))
	}
}

// undoTentative turns a tentative turn into a copy: it stays in the context, and all else that it added
// is removed.
func (p *parser) undoTentative() {
	if !p.Fork.Tentative {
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
	// Copied lines add none of these, so all that the thread has came from the tentative turn.
	t.Turns, t.Spawns, t.Errors, t.Replies, t.Messages, t.Tasks = nil, nil, nil, nil, nil, nil
	t.Title, t.Named, t.Description, t.State = 0, false, 0, transcript.StateUnknown
	p.thread = build.New(p.src, t.Thread) // The old builder has indexed those lists.
	p.Task, p.Review, p.Inheriting, p.Fork.Tentative = task{}, reviewNone, true, false
}

// inheritPrompt remembers where an ancestor's prompt entered the context, for a rollback.
func (p *parser) inheritPrompt(at transcript.Mark) {
	const rememberedTurns = 32
	p.InheritedTurns = append(p.InheritedTurns[max(0, len(p.InheritedTurns)-rememberedTurns):], at.Arrivals)
}

// skipUnclearCall leaves out a call that does not say whose it is. It warns, unless the turn is known to
// be a copy.
func (p *parser) skipUnclearCall(line int) {
	p.undoTentative()
	if !p.Fork.Copied {
		p.Fork.Unclear++
		p.transcript.Warn(unclearKind, unclearMessage, line)
	}
}

// noticeCopy handles a line that is surely the parent's. Copied lines come first in a file, so the
// unclear calls before it were copies too, and their warning is withdrawn.
func (p *parser) noticeCopy() {
	p.undoTentative()
	problems := p.transcript.Problems
	if i := slices.IndexFunc(problems, func(problem transcript.Problem) bool { return problem.Kind == unclearKind }); i >= 0 {
		if problems[i].Count -= p.Fork.Unclear; problems[i].Count <= 0 {
			p.transcript.Problems = slices.Delete(problems, i, i+1)
		}
	}
	p.Fork.Copied, p.Fork.Unclear = true, 0
}
