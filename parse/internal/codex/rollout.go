package codex

import (
	"fmt"

	json "github.com/goccy/go-json"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// A rollout folds the lines of one thread's file.
type rollout struct {
	src        format.Source
	transcript *transcript.Transcript
	// thread is nil until the first line that belongs to one.
	thread *transcript.Thread
	state
	lookups
	limits limitReading
	// scratch holds decoded text, and id a key being spelled, until their next use.
	scratch, id []byte
	pieces      []piece
	invoker     invoker
}

// state is all that the parser must remember beyond what the thread holds.
type state struct {
	// Described is true once the file's own session_meta has been read, and Opened is that line's time.
	Described bool
	Opened    transcript.Time
	// Born is when the thread was made. Turns older than that are inherited.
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
	// Heard is the place in Thread.Tools after the last script of which a command has ended.
	Heard int
}

// lookups are worked out from the thread when they are first needed.
type lookups struct {
	callKeys, turnKeys, toolKeys, compactionKeys, errorKeys keySet

	toolByKey    map[uint64]int32
	toolsIndexed int
	// standing lists the turns, among the first turnsIndexed, that no rollback has undone.
	standing     []int32
	turnsIndexed int
}

func beginRollout(src format.Source, t *transcript.Transcript, saved []byte) (format.Parser[record], error) {
	p := &rollout{src: src, transcript: t}
	if len(saved) == 0 {
		return p, nil
	}
	if len(t.Threads) == 0 {
		return nil, format.ErrStaleState
	}
	p.thread = t.Threads[len(t.Threads)-1]
	if err := json.Unmarshal(saved, &p.state); err != nil {
		return nil, fmt.Errorf("reading the saved state of a Codex rollout: %w", err)
	}
	return p, nil
}

func (p *rollout) Save() ([]byte, error) {
	if p.thread == nil {
		return nil, nil
	}
	p.storeLimits()
	return json.Marshal(&p.state)
}

func (p *rollout) Decode(c *jsonl.Cursor, r *record) error { return r.decode(c) }

func (p *rollout) Fold(r *record, line int) {
	if r.kind == recordMeta {
		p.foldMeta(r, line)
	} else if p.thread == nil {
		p.beginThread()
	}
	p.thread.Touch(r.time)
	if p.Inheriting || p.Fork.OnTrial {
		p.judgeFork(r, line)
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

func (p *rollout) foldItem(r *record) {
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
		p.arrive(transcript.PartSummary, "", it.size(), 0)
	case itemConfiguration:
		p.DefaultEffort = field(r.payload, "reasoning", "effort").String().String()
	}
}

// foldEvent takes the events that matter in inherited lines too, and hands on the rest.
func (p *rollout) foldEvent(r *record) {
	e := &r.event
	if e.window > 0 {
		p.thread.Window = e.window
	}
	switch e.kind {
	case eventTokenCount:
		p.foldTokenCount(r)
	case eventSettings:
		p.foldSettings(r)
	case eventPrompt:
		p.foldPrompt(r)
	case eventRolledBack:
		p.rollBack(integer(field(r.payload, "num_turns")))
	default:
		if !p.Inheriting {
			p.foldOwnEvent(r)
		}
	}
}

func (p *rollout) foldOwnEvent(r *record) {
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
			p.thread.Title, p.thread.Named = p.excerpt(e.text, format.SummaryLength), true
		}
	}
}

// excerpt keeps the beginning of text.
func (p *rollout) excerpt(text jsonl.String, limit int) transcript.Text {
	p.scratch = text.Append(p.scratch[:0], limit+leadingSpace)
	return format.AddExcerpt(p.thread, p.scratch, limit)
}

// excerptParts is excerpt for a text in several parts.
func (p *rollout) excerptParts(parts []part, limit int) transcript.Text {
	p.scratch = appendText(p.scratch[:0], parts, limit+leadingSpace)
	return format.AddExcerpt(p.thread, p.scratch, limit)
}

// leadingSpace is how much is decoded beyond an excerpt's length, as white space is trimmed first.
const leadingSpace = 64
