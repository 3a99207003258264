package fold

import (
	"bytes"

	"github.com/convo/convo/parse/internal/agents/claude/record"
	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// A conversation is a thread, with what the parser must remember to go on adding to it.
type conversation struct {
	thread *build.Builder
	// index is the place in the parser's list of conversations.
	index int
	tasks taskList

	Role role `json:"role,omitempty"`
	// Unnamed is true while a tool use's id stands in for the subagent's.
	Unnamed bool `json:"unnamed,omitempty"`
	// Last is the last record, and Chain the last few of an inline subagent.
	Last  record.Link   `json:"last,omitempty"`
	Chain []record.Link `json:"chain,omitempty"`
	// Asides are the latest records of local commands, which are skipped in looking for a rewind.
	Asides []aside `json:"asides,omitempty"`
	// Openings are the first records of the latest calls, to tell which of them a compaction kept.
	Openings []record.Link `json:"openings,omitempty"`
	// Repeating is true while the source repeats records that it has had.
	Repeating bool `json:"repeating,omitempty"`
	// Renders is true if the client logs the text of every attachment that the model sees.
	Renders bool       `json:"renders,omitempty"`
	Fixed   fixedSizes `json:"fixed"`
	Branch  string     `json:"branch,omitempty"`
	Version string     `json:"version,omitempty"`

	// Input is when the last prompt or result came, and Sent when the last call was made.
	Input transcript.Time `json:"input,omitempty"`
	Sent  transcript.Time `json:"sent,omitempty"`
	// Answering is true while the last thing said is a text that may be the final answer.
	Answering  bool            `json:"answering,omitempty"`
	PriorReply transcript.Text `json:"prior_reply,omitempty"`
	Background bool            `json:"background,omitempty"`
	// Local is true from a local command or shell escape until the model is next set to work.
	Local bool `json:"local,omitempty"`
	// TypedSkill is the skill that the last prompt named, whose text is about to follow.
	TypedSkill string `json:"typed_skill,omitempty"`
	// TurnSkill is that skill for the whole turn, unless the client names the skill of each call itself.
	TurnSkill string `json:"turn_skill,omitempty"`
	// Reply is the latest reply. Command and Pull wait for the next call to show what they did.
	Reply   lastReply       `json:"reply"`
	Command *pendingCommand `json:"command,omitempty"`
	Pull    *pendingPull    `json:"pull,omitempty"`
	// Scratch is true if the working directory is Cowork's own, which says nothing of the project.
	Scratch bool `json:"scratch,omitempty"`
	// Orders are the tool uses that resume or stop a subagent and have no result yet.
	Orders []order `json:"orders,omitempty"`
	// Headline becomes the title if the record HeadlineLeaf turns out to be of this conversation.
	Headline     transcript.Text `json:"headline,omitempty"`
	HeadlineLeaf record.Link     `json:"headline_leaf,omitempty"`
	// Title is a hash of the title, whose text is in a pool that may not have been loaded.
	Title record.Link `json:"title,omitempty"`

	// Run is set for the session of a saved log, and Covered counts the calls that a result has covered.
	Run     *run `json:"run,omitempty"`
	Covered uint `json:"covered,omitempty"`
}

// noteRecord takes what a record of any kind says about its conversation: its time, folder and branch.
func (c *conversation) noteRecord(r *record.Record, path string) {
	t := c.thread
	if r.Kind != record.KindPullRequest {
		t.Touch(r.Time)
	}
	if t.CWD == "" && !c.Scratch {
		t.CWD = r.CWD.String()
		if c.Scratch = record.IsCoworkScratch(t.CWD, path); c.Scratch {
			t.CWD = ""
		}
	}
	if t.Origin == "" || r.Event && len(r.Entrypoint) > 0 {
		t.Origin = originOf(r)
	}
	if r.Branch != nil && string(r.Branch) != c.Branch {
		c.Branch = string(r.Branch)
	}
	if r.Version != nil && string(r.Version) != c.Version {
		c.Version = string(r.Version)
	}
	c.noteFork(r)
	if r.Link == 0 {
		return
	}
	c.Last = r.Link
	if c.Role == roleInline {
		c.Chain = keepLast(c.Chain, r.Link, 8)
	}
	if r.Link == c.HeadlineLeaf && t.Title == 0 {
		t.Title = c.Headline
	}
}

func originOf(r *record.Record) string {
	switch entry := r.Entrypoint; {
	case bytes.HasSuffix(entry, []byte("github-action")):
		return "ci"
	case r.Event || bytes.HasPrefix(entry, []byte("sdk")) || string(entry) == "mcp":
		return "headless"
	case len(entry) > 0:
		return "interactive"
	}
	return ""
}

// noteFork takes the session that a copied record names. In a fork of a fork the last one is the nearest.
func (c *conversation) noteFork(r *record.Record) {
	source := r.BranchedFrom
	if len(source) == 0 {
		source = r.Owner
	}
	if t := c.thread; len(source) > 0 && !t.Subagent && string(source) != t.ID && string(source) != t.ForkedFrom {
		t.Forked, t.ForkedFrom = true, string(source)
	}
}

// mayRepeat reports whether r is old enough to be a copy of an earlier record of the source.
func (c *conversation) mayRepeat(r *record.Record) bool { return r.Time < c.thread.End || r.Time == 0 }

// repeats reports whether r belongs to a run of copied records that has already been recognised.
func (c *conversation) repeats(r *record.Record) bool { return c.Repeating && r.Time <= c.thread.End }

func (c *conversation) working() bool { return c.thread.State == transcript.StateRunning }

// setOutcome says how the current turn stands, and with it the conversation.
func (c *conversation) setOutcome(outcome transcript.Outcome) {
	c.thread.SetOutcome(outcome)
	// A saved log has no turns, and its conversation has a state all the same.
	c.thread.State = format.StateAfter(outcome)
}

// extend counts the time up to a record as a part of the current turn.
func (c *conversation) extend(at transcript.Time, toolRunning bool) {
	if tools := c.thread.Tools; len(tools) > 0 && c.working() {
		last := &tools[len(tools)-1]
		toolRunning = toolRunning || last.Flags&transcript.Answered == 0 && last.Turn == c.thread.TurnIndex()
	}
	c.thread.Extend(at, toolRunning)
}

func (c *conversation) arrive(p record.Piece, flags transcript.ArrivalFlags) {
	c.thread.Arrive(p.Part, p.Label, p.Size, flags)
}
