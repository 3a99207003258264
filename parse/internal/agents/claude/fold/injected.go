package fold

import (
	"strings"

	"github.com/convo/convo/parse/internal/agents/claude/record"
	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// foldInjected takes text that stands in the person's place, but that nobody typed.
func (c *conversation) foldInjected(r *record.Record, main jsonl.String, in record.Piece) {
	if c.working() {
		c.extend(r.Time, false)
	}
	kind := transcript.MessageInjected
	switch {
	case r.Summary || r.Event && c.justCompacted():
		in.Part, in.Label, kind = transcript.PartSummary, "", transcript.MessageCompaction
	case in.Label == record.LabelInterrupt:
		kind = transcript.MessageInterrupt
		c.interrupt()
		c.Command = nil
	case in.Label == record.LabelNotification || in.Label == record.LabelTeammate || len(r.Origin) > 0 && string(r.Origin) != record.OriginHuman:
		if in.Label == "" {
			in.Label = strings.ReplaceAll(string(r.Origin), "-", "_")
		}
		c.notify(r, main)
	case in.Label == record.LabelShell:
		c.Background, c.Local, c.Command = false, true, nil
		c.addAside(r)
	case in.Label == record.LabelCommand:
		c.noteCommand(r, main)
	case in.Label == "":
		// Older clients put a caveat without a tag before a local command.
		if main.HasPrefix(record.CaveatMark) {
			c.addAside(r)
		} else {
			c.extendAside(r)
			c.noteInstruction(r)
		}
		in.Part, in.Label = c.sourceOf(r, main)
	}
	c.arrive(in, 0)
	if c.thread.Showing() {
		c.thread.Note(r.Time, kind, in.Label, record.InjectedText(main))
	}
}

// notify takes a notification, which sets off background work if the prompt had been answered.
func (c *conversation) notify(r *record.Record, text jsonl.String) {
	const head = 1024
	c.closeAnswer()
	c.extend(r.Time, false)
	c.Background = c.Background || !c.working() && len(c.thread.Calls) > 0
	c.Local, c.Command = false, nil
	notification := text.Append(nil, head)
	c.noteTaskEnd(notification)
	if id := record.Tagged(notification, "tool-use-id"); len(id) > 0 && len(record.Tagged(notification, "status")) > 0 {
		c.thread.EndCommand(transcript.KeyOf(id), r.Time)
	}
}

// sourceOf tells a skill's text from the client's other asides.
func (c *conversation) sourceOf(r *record.Record, text jsonl.String) (transcript.Part, string) {
	t, typed := c.thread, c.TypedSkill
	c.TypedSkill = ""
	if len(r.SourceTool) > 0 {
		if i := t.FindTool(transcript.KeyOf(r.SourceTool), build.Far); i != transcript.None {
			if kind := t.Kinds[t.Tools[i].Kind]; record.BucketOf(kind.Name) == transcript.BucketSkill {
				return transcript.PartSkills, kind.Subject
			}
		}
	}
	switch {
	case typed != "" && t.Turn() != nil && int(t.Turn().At.Calls) == len(t.Calls):
		return transcript.PartSkills, typed
	case text.HasPrefix(record.SkillHeading):
		const longestPath = 1024
		heading, _, _ := strings.Cut(string(text.Append(nil, longestPath)), "\n")
		return transcript.PartSkills, record.BaseName(strings.TrimSpace(heading[len(record.SkillHeading):]))
	case text.HasPrefix("Stop hook feedback"):
		return transcript.PartInjected, "hook:Stop"
	}
	return transcript.PartInjected, record.LabelReminder
}

func (c *conversation) interrupt() {
	if c.Local && (c.Answering || !c.working()) {
		// The turn was over, and it is the command that was stopped.
		c.closeAnswer()
		return
	}
	t := c.thread
	if n := len(t.Calls); n > 0 && t.Calls[n-1].Turn == t.TurnIndex() && t.Calls[n-1].Flags&transcript.Unfinished != 0 {
		t.Calls[n-1].Flags |= transcript.Interrupted
	}
	if t.Subagent {
		c.retractAnswer()
	}
	c.Answering = false
	c.setOutcome(transcript.OutcomeInterrupted)
}

func (c *conversation) foldAttachment(r *record.Record) {
	a := &r.Rare.Attachment
	c.Renders = c.Renders || len(a.Rendered) > 0
	if a.Queued == nil {
		c.extendAside(r)
	}
	switch {
	case c.Role == roleSideCalls:
	case a.Shape != nil:
		c.foldShape(a.Shape, false)
	case a.Queued != nil:
		c.foldQueued(r, a.Queued, a.RenderedSize())
	case c.repeats(r) || a.Guessed && c.Renders && len(a.Rendered) == 0:
	default:
		for _, piece := range a.Pieces {
			if piece.Part == transcript.PartInstructions && a.Kind != "instructions" && !c.Renders {
				// Such a client does not log CLAUDE.md, which is then inside the part "startup". The odd
				// file that it adds later must not pass for the cost of all instruction files.
				piece.Part = transcript.PartInjected
			}
			c.arrive(piece, 0)
		}
		if c.thread.Showing() && len(a.Pieces) > 0 {
			c.thread.Note(r.Time, transcript.MessageInjected, a.Kind, a.Whole)
		}
	}
}
