package analyze

import (
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// longestSilence is how long a conversation may write nothing and still count as running. A client
// that is killed leaves no record of its end.
const longestSilence = 24 * oneHour

// stopSilent marks the conversations that have been silent for too long, and ends their open turns.
// A conversation that waits for a subagent is alive for as long as that one is.
func (b *builder) stopSilent() {
	if b.options.Now == 0 {
		return
	}
	heard := make([]transcript.Time, len(b.conversations))
	judge := func(c *conversation) {
		heard[c.order] = max(heard[c.order], c.start, c.end)
		c.silent = heard[c.order] != 0 && b.options.Now-heard[c.order] > longestSilence
	}
	for _, s := range b.sessions {
		for _, c := range slices.Backward(s.subagents) {
			judge(c)
			heard[c.parent.order] = max(heard[c.parent.order], heard[c.order])
		}
		judge(s.conversation)
		for _, c := range s.subagents {
			c.silent = c.silent || c.parent.silent
		}
		for _, t := range s.turns {
			if s.silent && t.outcome == transcript.OutcomeOpen {
				t.outcome = transcript.OutcomeInterrupted
			}
		}
	}
}
