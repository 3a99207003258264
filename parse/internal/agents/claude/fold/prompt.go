package fold

import (
	"bytes"

	"github.com/convo/convo/parse/internal/agents/claude/record"
	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

func (p *parser) foldUser(c *conversation, r *record.Record) {
	main, size := r.Message.Words()
	if c.Role == roleSideCalls {
		c.instruct(size)
		return
	}
	forkTask, hasResults := c.inheriting(), false
	for i := range r.Message.Blocks {
		if b := &r.Message.Blocks[i]; b.Kind == record.BlockToolResult {
			hasResults = true
			p.foldToolResult(c, r, b)
		}
	}
	c.Input, c.Reply.Followed = r.Time, true
	switch label := record.ClientLabel(main); {
	case hasResults && size == 0:
	case (forkTask || !hasResults) && c.isPrompt(r, label):
		c.foldPrompt(r, &r.Message)
	case !c.repeats(r):
		c.foldInjected(r, main, record.Piece{Part: transcript.PartInjected, Label: label, Size: size})
	}
}

// isPrompt tells what a person typed or, in a subagent, a task that it was given.
func (c *conversation) isPrompt(r *record.Record, label string) bool {
	switch {
	case c.thread.Subagent && string(r.Origin) == record.OriginParent && !r.Summary:
		return true
	case r.Meta || r.Summary:
		return false
	case r.Event && !r.Replay && !c.thread.Subagent:
		return false // a log echoes prompts only when asked to
	case string(r.Origin) == record.OriginHuman:
		return true
	case len(r.Origin) > 0 && (!c.thread.Subagent || string(r.Origin) == "task-notification"):
		return false
	case c.thread.Subagent && (label == record.LabelTeammate || record.IsContext(label)):
		return true
	}
	return label == "" || record.IsContext(label) && len(r.Message.TypedAfterContext()) > 0
}

func (c *conversation) foldPrompt(r *record.Record, m *record.Message) {
	t := c.thread
	if c.Repeating = t.FindTurn(r.Key, build.Reach(c.mayRepeat(r))) != transcript.None; c.Repeating {
		return
	}
	if t.Subagent && c.working() {
		// A subagent takes up a further task without being stopped.
		c.setOutcome(transcript.OutcomeCompleted)
	}
	c.endTurn()
	point := c.forkPoint(r)
	c.rewind(point, t.Here(), c.Last)
	main, size := m.Words()
	turn := transcript.Turn{Key: r.Key, Start: r.Time, Position: point}
	c.TypedSkill, c.TurnSkill = "", ""
	switch {
	case record.IsCommand(main):
		typed := format.Excerpt(record.TypedCommand(main.Bytes()), format.PromptLength)
		skill, _, _ := bytes.Cut(typed[1:], []byte(" "))
		turn.Prompt, c.TypedSkill = t.Texts.Add(typed), string(skill)
		if main.HasPrefix(record.SkillTag) {
			c.TurnSkill = c.TypedSkill
		}
	case main.IsZero() && size > 0:
		turn.Prompt = t.Texts.Add([]byte(record.ImageMark))
	case record.IsContext(record.ClientLabel(main)):
		turn.Prompt = t.ExcerptBytes(m.TypedAfterContext(), format.PromptLength)
	default:
		turn.Prompt = t.ExcerptJSON(main, format.PromptLength)
	}
	c.beginTurn(turn, main)

	for i := range m.Blocks {
		if b := &m.Blocks[i]; b.Kind == record.BlockText && record.IsContext(record.ClientLabel(b.Text)) {
			context, _ := record.SplitContext(b.Text)
			size -= len(context)
			c.arrive(record.Piece{Part: transcript.PartInjected, Label: record.ClientLabel(b.Text), Size: len(context)}, 0)
		}
	}
	c.arrive(record.Piece{Part: transcript.PartPrompts, Size: size}, 0)
	if t.Showing() {
		c.displayPrompt(r, m)
	}
}

func (c *conversation) beginTurn(turn transcript.Turn, prompt jsonl.String) {
	t := c.thread
	warmup := false
	if t.Subagent && len(t.Turns) == 0 {
		t.Task = transcript.KeyOf(prompt.Bytes())
		if warmup = prompt.Is("Warmup"); warmup {
			t.Type = "warmup"
		}
	}
	// A warm-up stays a sidecar until it makes a call. An abandoned one has a throw-away session id.
	t.Sidecar = t.Sidecar && warmup
	t.AddTurn(turn)
	c.Background, c.Local, c.Command = false, false, nil
}

// foldQueued takes a message that came while the agent was at work. The model saw it in wording of
// the client's, which brings it to the rendered size.
func (c *conversation) foldQueued(r *record.Record, q *record.QueuedPrompt, rendered int) {
	main, size := q.Message.Words()
	label := record.LabelNotification
	if record.ClientLabel(main) == record.LabelTeammate {
		label = record.LabelTeammate
	}
	if q.Typed && record.ClientLabel(main) != label {
		if c.working() && c.thread.FindTurn(r.Key, build.Reach(c.mayRepeat(r))) == transcript.None {
			// The work goes on under the new prompt.
			c.setOutcome(transcript.OutcomeCompleted)
		}
		if c.foldPrompt(r, &q.Message); !c.Repeating {
			c.startAfterLastTurn()
			c.arrive(record.Piece{Part: transcript.PartInjected, Label: "queued_command", Size: rendered - size}, 0)
		}
	} else if !c.repeats(r) {
		c.foldInjected(r, main, record.Piece{Part: transcript.PartInjected, Label: label, Size: max(size, rendered)})
	}
}

// startAfterLastTurn begins the current turn no earlier than the one before it ended. A queued message
// is stamped when it was typed, but the time that it waited was spent on the earlier prompt.
func (c *conversation) startAfterLastTurn() {
	if turns := c.thread.Turns; len(turns) > 1 {
		turn := c.thread.Turn()
		turn.Start = max(turn.Start, turns[len(turns)-2].End)
		turn.End = turn.Start
	}
}
