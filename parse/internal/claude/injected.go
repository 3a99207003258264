package claude

import (
	"strings"

	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// foldInjected takes text that stands in the person's place, but that nobody typed.
func (p *parser) foldInjected(c *conversation, r *record, main jsonl.String, in piece) {
	if c.working() {
		c.extend(r.time, false)
	}
	kind := transcript.MessageInjected
	switch {
	case r.summary || r.event && c.justCompacted():
		in.part, in.label, kind = transcript.PartSummary, "", transcript.MessageCompaction
	case in.label == labelInterrupt:
		kind = transcript.MessageInterrupt
		c.interrupt()
		c.Command = nil
	case in.label == labelNotification || in.label == labelTeammate || len(r.origin) > 0 && string(r.origin) != originHuman:
		if in.label == "" {
			in.label = strings.ReplaceAll(string(r.origin), "-", "_")
		}
		c.notify(r, main)
	case in.label == labelShell:
		c.Background, c.Local, c.Command = false, true, nil
		c.addAside(r)
	case in.label == labelCommand:
		c.noteCommand(r, main)
	case in.label == "":
		// Older clients put a caveat without a tag before a local command.
		if main.HasPrefix(caveatMark) {
			c.addAside(r)
		} else {
			c.extendAside(r)
			c.noteInstruction(r)
		}
		in.part, in.label = c.sourceOf(r, main)
	}
	c.arrive(in, 0)
	if p.detail {
		c.display(r, note(kind, in.label, injectedText(main)))
	}
}

// notify takes a notification, which sets off background work if the prompt had been answered.
func (c *conversation) notify(r *record, text jsonl.String) {
	const head = 1024
	c.closeAnswer()
	c.extend(r.time, false)
	c.Background = c.Background || !c.working() && len(c.thread.Calls) > 0
	c.Local, c.Command = false, nil
	c.hearOf(text.Append(nil, head))
}

// sourceOf tells a skill's text from the client's other asides.
func (c *conversation) sourceOf(r *record, text jsonl.String) (transcript.Part, string) {
	t, typed := c.thread, c.TypedSkill
	c.TypedSkill = ""
	if len(r.sourceTool) > 0 {
		if i := c.findTool(transcript.KeyOf(r.sourceTool), true); i != transcript.None {
			if kind := t.Kinds[t.Tools[i].Kind]; bucketOf(kind.Name) == transcript.BucketSkill {
				return transcript.PartSkills, kind.Subject
			}
		}
	}
	switch {
	case typed != "" && c.turn() != nil && int(c.turn().At.Calls) == len(t.Calls):
		return transcript.PartSkills, typed
	case text.HasPrefix(skillHeading):
		const longestPath = 1024
		heading, _, _ := strings.Cut(string(text.Append(nil, longestPath)), "\n")
		return transcript.PartSkills, baseName(strings.TrimSpace(heading[len(skillHeading):]))
	case text.HasPrefix("Stop hook feedback"):
		return transcript.PartInjected, "hook:Stop"
	}
	return transcript.PartInjected, labelReminder
}

func (c *conversation) interrupt() {
	if c.Local && (c.Answering || !c.working()) {
		// The turn was over, and it is the command that was stopped.
		c.closeAnswer()
		return
	}
	t := c.thread
	if n := len(t.Calls); n > 0 && t.Calls[n-1].Turn == c.turnIndex() && t.Calls[n-1].Flags&transcript.Unfinished != 0 {
		t.Calls[n-1].Flags |= transcript.Interrupted
	}
	if t.Subagent {
		c.retractAnswer()
	}
	c.Answering = false
	c.setOutcome(transcript.OutcomeInterrupted)
}

func (p *parser) foldAttachment(c *conversation, r *record) {
	a := &r.rare.attachment
	c.Renders = c.Renders || len(a.rendered) > 0
	if a.queued == nil {
		c.extendAside(r)
	}
	switch {
	case c.Role == roleSideCalls:
	case a.shape != nil:
		c.foldShape(a.shape, false)
	case a.queued != nil:
		p.foldQueued(c, r, a.queued, a.renderedSize())
	case c.repeats(r) || a.guessed && c.Renders && len(a.rendered) == 0:
	default:
		for _, piece := range a.pieces {
			c.arrive(piece, 0)
		}
		if p.detail && len(a.pieces) > 0 {
			c.display(r, note(transcript.MessageInjected, a.kind, a.whole))
		}
	}
}
