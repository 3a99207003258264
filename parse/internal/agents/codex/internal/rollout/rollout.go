// Package rollout reads rollouts: the files in which Codex records one thread each.
//
// A line is decoded into a record (record.go), whose payload is an item that the model saw or said
// (item.go) or an event of the client (event.go). The parser then folds the records in order.
// Three things make that more than a list:
//
//   - What Codex calls a turn is here a task (tasks.go), since it may hold no prompt or several.
//     A turn of the neutral model begins at each prompt (turns.go).
//   - A call's usage is logged apart from its reply, at a point that differs between versions, and
//     is often repeated (calls.go).
//   - A fork's file may begin with a copy of its parent's lines. They are context, but their calls
//     were billed to the parent (fork.go).
package rollout

import (
	"github.com/convo/convo/parse/internal/agents/codex/internal/toolcall"
	"github.com/convo/convo/parse/internal/agents/codex/internal/wire"
	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// A parser folds the lines of one thread's file.
type parser struct {
	src        format.Source
	transcript *transcript.Transcript
	// thread is nil until the first line that belongs to one.
	thread *build.Builder
	state
	// standing lists the turns, among the first turnsSeen, that no rollback has undone. It is worked
	// out from the thread at each rollback, so it is not saved.
	standing  []int32
	turnsSeen int
	limits    limitReading
	// scratch holds decoded text, and id a key being spelled, until their next use.
	scratch, id []byte
	pieces      []piece
	tools       toolcall.Reader
}

// state is all that the parser must remember beyond what the thread holds.
type state struct {
	// Described is true once the file's own session_meta has been read, and Opened is that line's time.
	Described bool
	Opened    transcript.Time
	// LastLine is the time of the latest line that is not a session_meta.
	LastLine transcript.Time
	// Born is when the thread was created. In a fork, turns that began before that are the parent's.
	Born transcript.Time
	// Inheriting is true while the lines are a copy of an ancestor's.
	Inheriting bool
	Fork       fork
	// InheritedTurns holds where the last inherited prompts stand in Thread.Arrivals.
	InheritedTurns []int32
	// UsageFirst is true for a client that may write a call's usage before its reply.
	UsageFirst bool

	Setting transcript.Setting
	// DefaultEffort is the effort that the client chose for the model, where the person chose none.
	DefaultEffort string
	Task          task
	Review        review
	Reply         reply
	Billing       billing
	Context       contextState
	// Running counts the tools whose result has not come yet.
	Running int
	// Switching lists the task's tool uses whose command switches the branch.
	Switching []int32
	// ScriptsReported is the index in Thread.Tools just after the last script for which a command has
	// reported its end.
	ScriptsReported int
}

// Format describes rollouts to package parse.
func Format() format.Format {
	return format.Format{Name: "codex-rollout", Version: 5, Recognises: recognises, Records: format.Parse[record](begin)}
}

func begin(src format.Source, t *transcript.Transcript, saved []byte) (format.Parser[record], error) {
	p := &parser{src: src, transcript: t}
	if len(saved) == 0 {
		return p, nil
	}
	if len(t.Threads) == 0 {
		return nil, format.ErrStaleState
	}
	p.thread = build.New(src, t.Threads[len(t.Threads)-1])
	return p, format.RestoreState(saved, &p.state)
}

func (p *parser) Save() ([]byte, error) {
	if p.thread == nil {
		return nil, nil
	}
	return format.SaveState(&p.state)
}

func (p *parser) Decode(c *jsonl.Cursor, r *record) error { return r.decode(c) }

func (p *parser) Fold(r *record, line int) {
	if r.kind == recordMeta {
		p.foldMeta(r, line)
	} else {
		if p.thread == nil {
			p.beginThread()
		}
		p.LastLine = r.time
	}
	p.thread.Touch(r.time)
	if p.Inheriting || p.Fork.Tentative {
		p.findOwnWork(r, line)
	}
	switch r.kind {
	case recordItem:
		p.foldItem(r)
	case recordEvent:
		p.foldEvent(r)
	case recordContext:
		p.foldTurnContext(r)
	case recordUsage:
		p.foldUsageRecord(r)
	case recordCompacted:
		p.foldCompaction(r)
	}
}

func (p *parser) foldItem(r *record) {
	switch it := &r.item; it.kind {
	case itemMessage:
		if it.role == roleAssistant {
			p.foldAnswer(r)
		} else {
			p.foldInput(r)
		}
	case itemReasoning:
		p.foldReasoning(r)
	case itemFunctionCall, itemCustomCall, itemShellCall, itemToolSearch, itemWebSearch:
		p.foldToolCall(r)
	case itemOutput:
		p.foldToolOutput(r)
	case itemAgentMessage:
		p.foldAgentMessage(r)
	case itemDefinitions:
		p.addDefinitions(it.structure)
	case itemCompaction:
		p.thread.Arrive(transcript.PartSummary, "", it.size(), 0)
	case itemConfiguration:
		p.DefaultEffort = r.payload.Field("reasoning", "effort").String().String()
	}
}

// foldEvent handles the events that also matter in a fork's copied lines, and passes the rest to
// foldOwnEvent.
func (p *parser) foldEvent(r *record) {
	e := &r.event
	if e.window > 0 {
		p.thread.Window = e.window
	}
	switch e.kind {
	case eventTokenCount:
		if p.foldTokenCount(r); !p.Inheriting && !p.Fork.Tentative {
			p.noticeLimits(r)
		}
	case eventSettings:
		p.foldSettings(r)
	case eventPrompt:
		p.foldPrompt(r)
	case eventRolledBack:
		p.rollBack(r.payload.Field("num_turns").OptionalInt())
	default:
		if !p.Inheriting {
			p.foldOwnEvent(r)
		}
	}
}

func (p *parser) foldOwnEvent(r *record) {
	switch e := &r.event; e.kind {
	case eventTaskStarted:
		p.startTask(r)
	case eventTaskComplete:
		p.completeTask(r)
	case eventTurnAborted:
		p.abortTask(r)
	case eventReviewEntered:
		p.enterReview(r)
	case eventReviewExited:
		p.Review = reviewNone
	case eventCommandEnd, eventToolEnd:
		p.foldToolEnd(r)
	case eventActivity:
		p.foldActivity(r)
	case eventCollaboration:
		p.foldCollaboration(r)
	case eventError:
		p.failTask(r, r.payload)
	case eventRetry:
		p.addError(r, r.payload, true)
	case eventRenamed:
		if !e.text.IsZero() {
			p.thread.Title, p.thread.Named = p.thread.ExcerptJSON(e.text, format.SummaryLength), true
		}
	}
}

// excerptParts keeps the beginning of a text in several parts.
func (p *parser) excerptParts(parts []wire.Part, limit int) transcript.Text {
	p.scratch = wire.AppendText(p.scratch[:0], parts, limit+format.ExcerptMargin)
	return p.thread.ExcerptBytes(p.scratch, limit)
}
