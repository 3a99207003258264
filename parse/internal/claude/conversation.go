package claude

import (
	"bytes"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// A conversation is a thread, with what the parser must remember to go on adding to it.
type conversation struct {
	thread *transcript.Thread
	kept   func(transcript.Message) transcript.Message
	index  int
	// These are built only if a search has to go far back.
	calls, tools, turns keyIndex
	tasks               taskList

	Role role `json:"role,omitempty"`
	// Unnamed is true while a tool use's id stands in for the subagent's.
	Unnamed bool `json:"unnamed,omitempty"`
	// Last is the last record, and Chain the last few of an inline subagent.
	Last  link   `json:"last,omitempty"`
	Chain []link `json:"chain,omitempty"`
	// Asides are the latest records that a rewind looks past.
	Asides []aside `json:"asides,omitempty"`
	// Openings are the first records of the latest calls, to tell which of them a compaction kept.
	Openings []link `json:"openings,omitempty"`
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
	TurnSkill string          `json:"turn_skill,omitempty"`
	Reply     lastReply       `json:"reply"`
	Command   *pendingCommand `json:"command,omitempty"`
	Pull      *pendingPull    `json:"pull,omitempty"`
	// Scratch is true if the working directory is Cowork's own, which says nothing of the project.
	Scratch bool `json:"scratch,omitempty"`
	// Orders await their results.
	Orders []order `json:"orders,omitempty"`
	// Headline becomes the title if the record HeadlineLeaf turns out to be of this conversation.
	Headline     transcript.Text `json:"headline,omitempty"`
	HeadlineLeaf link            `json:"headline_leaf,omitempty"`
	// Title is a hash of the title, whose text is in a pool that may not have been loaded.
	Title link `json:"title,omitempty"`

	// Run is set for the session of a saved log, and Covered counts the calls that a result has covered.
	Run     *run `json:"run,omitempty"`
	Covered uint `json:"covered,omitempty"`
}

// passed notes what any record tells of its conversation.
func (c *conversation) passed(r *record, path string) {
	t := c.thread
	if r.kind != kindPullRequest {
		t.Touch(r.time)
	}
	if t.CWD == "" && !c.Scratch {
		t.CWD = r.cwd.String()
		if c.Scratch = isCoworkScratch(t.CWD, path); c.Scratch {
			t.CWD = ""
		}
	}
	if t.Origin == "" || r.event && len(r.entrypoint) > 0 {
		t.Origin = originOf(r)
	}
	if r.branch != nil && string(r.branch) != c.Branch {
		c.Branch = string(r.branch)
	}
	if r.version != nil && string(r.version) != c.Version {
		c.Version = string(r.version)
	}
	c.noteFork(r)
	if r.link == 0 {
		return
	}
	c.Last = r.link
	if c.Role == roleInline {
		c.Chain = keepLast(c.Chain, r.link, 8)
	}
	if r.link == c.HeadlineLeaf && t.Title == 0 {
		t.Title = c.Headline
	}
}

func originOf(r *record) string {
	switch entry := r.entrypoint; {
	case bytes.HasSuffix(entry, []byte("github-action")):
		return "ci"
	case r.event || bytes.HasPrefix(entry, []byte("sdk")) || string(entry) == "mcp":
		return "headless"
	case len(entry) > 0:
		return "interactive"
	}
	return ""
}

// noteFork takes the session that a copied record names. In a fork of a fork the last one is the nearest.
func (c *conversation) noteFork(r *record) {
	source := r.branchedFrom
	if len(source) == 0 {
		source = r.owner
	}
	if t := c.thread; len(source) > 0 && !t.Subagent && string(source) != t.ID && string(source) != t.ForkedFrom {
		t.Forked, t.ForkedFrom = true, string(source)
	}
}

// mayRepeat reports whether r is old enough to be a copy of an earlier record of the source.
func (c *conversation) mayRepeat(r *record) bool { return r.time < c.thread.End || r.time == 0 }

func (c *conversation) repeats(r *record) bool { return c.Repeating && r.time <= c.thread.End }

func (c *conversation) arrive(p piece, flags transcript.ArrivalFlags) {
	t := c.thread
	if p.size > 0 || flags&transcript.Changed != 0 {
		t.Arrivals = append(t.Arrivals, transcript.Arrival{
			Calls: clamp(len(t.Calls)), Bytes: clamp(p.size), Ref: t.AddLabel(p.label), Part: p.part, Flags: flags,
		})
	}
}

// turnIndex is that of the current turn, or [transcript.None].
func (c *conversation) turnIndex() int32 { return clamp(len(c.thread.Turns)) - 1 }

// turn returns the current turn, or nil.
func (c *conversation) turn() *transcript.Turn {
	if turns := c.thread.Turns; len(turns) > 0 {
		return &turns[len(turns)-1]
	}
	return nil
}

func (c *conversation) working() bool { return c.thread.State == transcript.StateRunning }

// setOutcome says how the current turn stands, and with it the conversation.
func (c *conversation) setOutcome(outcome transcript.Outcome) {
	if turn := c.turn(); turn != nil {
		turn.Outcome = outcome
	}
	c.thread.State = format.StateAfter(outcome)
}

// extend counts the time up to a record as a part of the current turn.
func (c *conversation) extend(at transcript.Time, toolRunning bool) {
	turn := c.turn()
	if turn == nil {
		return
	}
	if tools := c.thread.Tools; len(tools) > 0 && c.working() {
		last := &tools[len(tools)-1]
		toolRunning = toolRunning || last.Flags&transcript.Answered == 0 && last.Turn == c.turnIndex()
	}
	turn.Extend(at, toolRunning)
}
