// Package fold adds the records of one Claude Code source to threads, in order.
//
// A source may hold several conversations: a session, its subagents, and requests made beside them.
// route.go finds the one that a record belongs to, and each other file handles one kind of record.
// A source may also repeat records that it has had, so each call, turn and tool use is looked up before
// it is added. All that must be remembered between records can be saved, so that reading can go on
// where it stopped when the file grows.
package fold

import (
	"strings"

	"github.com/convo/convo/parse/internal/agents/claude/record"
	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// A parser folds the records of one source into its conversations.
type parser struct {
	out *transcript.Transcript
	src format.Source
	state

	// byName and bySpawn find conversations. They are rebuilt from the threads on resuming.
	byName  map[name]*conversation
	bySpawn map[transcript.Key]*conversation
	// logged lists the subagents of each session that the source holds only in part.
	logged map[string][]*conversation
	// headline is a title that came before any conversation, and headlineLeaf the record it is for.
	headline     []byte
	headlineLeaf record.Link
}

// state is what must be saved, beside the threads, to carry on with a source.
type state struct {
	// Conversations has an entry for each thread, in the same order.
	Conversations []*conversation `json:"conversations"`
	// Current is the conversation of the last record, leaving out records mirrored from a subagent.
	Current int `json:"current,omitempty"`
	// Reread is true for a source that has only a headline so far. The state holds no text, since
	// a history may be told to keep none.
	Reread bool `json:"reread,omitempty"`
	// Requests and SideCalls were sent, and their answers may be yet to come.
	Requests  []loggedRequest   `json:"requests,omitempty"`
	SideCalls []pendingSideCall `json:"side_calls,omitempty"`
}

// Begin starts a parser, or resumes one from its saved state. It is a [format.Parse].
func Begin(src format.Source, t *transcript.Transcript, saved []byte) (format.Parser[record.Record], error) {
	p := &parser{out: t, src: src}
	p.byName, p.bySpawn = map[name]*conversation{}, map[transcript.Key]*conversation{}
	p.logged = map[string][]*conversation{}
	if saved == nil {
		return p, nil
	}
	if err := format.RestoreState(saved, &p.state); err != nil {
		return nil, err
	}
	if p.Reread || len(p.Conversations) != len(t.Threads) || p.Current < 0 || p.Current > max(0, len(t.Threads)-1) {
		return nil, format.ErrStaleState
	}
	for i, c := range p.Conversations {
		if c == nil {
			return nil, format.ErrStaleState
		}
		c.thread, c.index = build.New(src, t.Threads[i]), i
		p.register(c)
		if c.Role == roleLog && c.thread.Subagent {
			p.logged[c.thread.Session] = append(p.logged[c.thread.Session], c)
		}
	}
	return p, nil
}

// Save implements [format.Parser].
func (p *parser) Save() ([]byte, error) {
	p.reportMissingResults()
	p.Reread = len(p.Conversations) == 0 && len(p.headline) > 0
	return format.SaveState(&p.state)
}

// Decode implements [format.Parser].
func (p *parser) Decode(c *jsonl.Cursor, r *record.Record) error {
	return r.Decode(c, p.src.Shows(transcript.MessageToolCall) || p.src.Shows(transcript.MessageToolResult))
}

// Fold implements [format.Parser].
func (p *parser) Fold(r *record.Record, line int) {
	switch {
	case r.Kind <= record.KindIgnored:
	case string(r.Agent) == record.SideCallsAgent:
		p.foldSideCall(r)
	case r.Kind == record.KindSummary:
		p.foldSummary(r.More())
	case r.Kind == record.KindLimits:
		p.foldLimits(r)
	case r.Kind == record.KindRequest:
		p.Requests = keepLast(p.Requests, loggedRequest{Link: r.Request, Time: r.Time}, 4)
	default:
		c := p.conversationOf(r)
		p.foldInto(c, r, line)
		c.noteRecord(r, p.src.Path)
	}
}

func (p *parser) foldInto(c *conversation, r *record.Record, line int) {
	switch r.Kind {
	case record.KindAssistant:
		p.foldAssistant(c, r, line)
	case record.KindUser:
		p.foldUser(c, r)
	case record.KindAttachment:
		c.foldAttachment(r)
	case record.KindSystem:
		p.foldSystem(c, r)
	case record.KindShape:
		if s := r.More().Shape; s != nil {
			c.foldShape(s, true)
		}
	case record.KindCostState:
		c.foldCostState(&r.More().Totals)
	case record.KindResult:
		p.foldResult(c, r)
	case record.KindTitle:
		c.foldTitle(r.More())
	case record.KindPullRequest:
		c.foldPullRequest(r.More().Pull)
	case record.KindForkRef:
		c.thread.Forked, c.thread.Base.Thread = true, r.More().ForkOf
	default:
	}
}

// keepLast appends item to a list that holds only the latest few.
func keepLast[T any](list []T, item T, limit int) []T {
	if len(list) >= limit {
		list = list[:copy(list, list[len(list)-limit+1:])]
	}
	return append(list, item)
}

func (p *parser) foldSystem(c *conversation, r *record.Record) {
	if c.Role == roleSideCalls {
		return
	}
	switch string(r.Subtype) {
	case "turn_duration":
		c.extend(r.Time, false)
		c.closeAnswer()
	case "compact_boundary":
		c.foldCompaction(r)
	case "microcompact_boundary":
		c.foldClearing(r)
	case "api_error", "api_retry":
		c.foldFailure(r, r.More().Failure.Message, true)
	case "local_command":
		if !c.repeats(r) {
			c.noteCommand(r, r.More().Text)
			c.arrive(record.Piece{Part: transcript.PartInjected, Label: record.LabelCommand, Size: r.More().Text.Size}, 0)
			if c.thread.Showing() {
				c.thread.Note(r.Time, transcript.MessageInjected, record.LabelCommand, record.InjectedText(r.More().Text))
			}
		}
	case "init":
		run := p.runOf(c)
		run.Open, run.Model = true, strings.TrimSuffix(r.More().Model, record.WideSuffix)
	case "task_started":
		p.foldTaskStart(r)
	case "task_notification":
		p.foldTaskEnd(c, r)
	}
}
