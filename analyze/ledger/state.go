package ledger

import (
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// LastHeard is the time of a conversation's last record, a session's subagents included.
func (c *Conversation) LastHeard() transcript.Time {
	end := c.End
	if c.Parent == nil {
		for _, child := range c.Session.Subagents {
			end = max(end, child.End)
		}
	}
	return end
}

// State is how the conversation stands now.
func (c *Conversation) State() transcript.State {
	logged := c.loggedState()
	if logged == transcript.StateRunning && c.silent {
		return transcript.StateStopped
	}
	return logged
}

// loggedState is the state that the sources give. The latest thread's own comes first, then what the parent
// last heard, and then the outcome of the last turn.
func (c *Conversation) loggedState() transcript.State {
	var own transcript.State
	var latest *Thread
	for _, s := range c.Threads {
		if s.State != transcript.StateUnknown && (latest == nil || s.End > latest.End && s.TurnsCount) {
			own, latest = s.State, s
		}
	}
	if c.Spawn != nil && (c.Spawn.State >= transcript.StateFailed || own <= transcript.StateRunning) && !c.Spawn.isOutdatedBy(latest) {
		own = max(own, c.Spawn.State)
	}
	if turns := c.Session.Turns; own == transcript.StateUnknown && c.Parent == nil && len(turns) > 0 {
		switch turns[len(turns)-1].Outcome {
		case transcript.OutcomeOpen:
			return transcript.StateRunning
		case transcript.OutcomeCompleted, transcript.OutcomeReverted:
			return transcript.StateFinished
		case transcript.OutcomeFailed:
			return transcript.StateFailed
		case transcript.OutcomeInterrupted:
			return transcript.StateStopped
		case transcript.OutcomeUnknown:
		}
	}
	return own
}

// isOutdatedBy reports whether the state that a parent last heard is about an earlier task of its subagent.
// That is so if the subagent's own thread has a later task that has ended, or one that still lacks an answer
// although the parent heard "finished".
func (sp *Spawn) isOutdatedBy(own *Thread) bool {
	if own == nil || len(own.Turns) < 2 {
		return false
	}
	return own.State > transcript.StateRunning || sp.State == transcript.StateFinished && !own.endsInText()
}

// endsInText reports whether the last call invoked no tool, and belongs to the last turn.
func (s *Thread) endsInText() bool {
	call := int32(len(s.Calls) - 1)
	return call >= 0 && int(s.Calls[call].Turn) == len(s.Turns)-1 && (len(s.Tools) == 0 || s.Tools[len(s.Tools)-1].Call != call)
}

// longestSilence is how long a conversation may write nothing and still count as running. A client
// that is killed leaves no record of its end.
const longestSilence = transcript.Time(24 * 60 * 60 * 1000)

// stopSilent marks the conversations that have been silent for too long, and ends their open turns.
// A conversation that waits for a subagent is alive for as long as that one is.
func (b *builder) stopSilent() {
	if b.options.Now == 0 {
		return
	}
	heard := make([]transcript.Time, len(b.Conversations))
	judge := func(c *Conversation) {
		heard[c.Order] = max(heard[c.Order], c.Start, c.End)
		if heard[c.Order] == 0 {
			heard[c.Order] = c.lastCopiedTime()
		}
		c.silent = heard[c.Order] != 0 && b.options.Now-heard[c.Order] > longestSilence
	}
	for _, s := range b.Sessions {
		for _, c := range slices.Backward(s.Subagents) {
			judge(c)
			heard[c.Parent.Order] = max(heard[c.Parent.Order], heard[c.Order])
		}
		judge(s.Conversation)
		for _, c := range s.Subagents {
			c.silent = c.silent || c.Parent.silent
		}
		for _, t := range s.Turns {
			if s.silent && t.Outcome == transcript.OutcomeOpen {
				t.Outcome = transcript.OutcomeInterrupted
			}
		}
	}
}

// lastCopiedTime dates a fork that has no record of its own by the turns that it copied.
func (c *Conversation) lastCopiedTime() (last transcript.Time) {
	for _, s := range c.Threads {
		for i := range s.Turns {
			last = max(last, s.Turns[i].Start, s.Turns[i].End)
		}
	}
	return last
}
