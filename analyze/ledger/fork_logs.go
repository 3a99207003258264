package ledger

import (
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// parentTotalOf returns the total of another conversation at which the count in c's saved logs began, or
// nil. The log of a fork does not name its parent, so the evidence is arithmetic: its first total, less its
// first turn, is exactly where the other conversation's total once stood.
func (b *builder) parentTotalOf(c *Conversation) *transcript.Total {
	var first *transcript.Total
	for _, s := range c.Threads {
		if s.CallsCount && len(s.Totals) > 0 && s.Totals[0].LastTurn > 0 && (first == nil || s.Totals[0].Reading().All < first.Reading().All) {
			first = &s.Totals[0]
		}
	}
	// A log that continues its own conversation is of a resumed session.
	if first == nil || c.totalBefore(first) != nil {
		return nil
	}
	for _, other := range b.Conversations {
		if total := other.totalBefore(first); total != nil && other.Agent == c.Agent {
			return total
		}
	}
	return nil
}

// totalBefore returns the conversation's total that a later one continues, or nil.
func (c *Conversation) totalBefore(later *transcript.Total) *transcript.Total {
	began := later.ReadingBefore()
	for _, s := range c.Threads {
		for i := range s.Totals {
			total := &s.Totals[i]
			stood := total.Reading()
			if stood.All > 0 && (stood.All == began.All || stood.Largest == began.Largest) && canGrowInto(total, later) {
				return total
			}
		}
	}
	return nil
}

// canGrowInto reports whether one total is no later than another, and no larger in any of its counts.
func canGrowInto(earlier, later *transcript.Total) bool {
	if earlier.Grain != transcript.GrainSession || later.Time != 0 && earlier.Time > later.Time {
		return false
	}
	for _, before := range earlier.Models {
		i := slices.IndexFunc(later.Models, func(m transcript.ModelTotal) bool { return m.Model == before.Model })
		if i < 0 {
			return false
		}
		grown := later.Models[i].Usage
		grown.Subtract(&before.Usage)
		if min(grown.Input, grown.CacheRead, grown.CacheWrite5m+grown.CacheWrite1h, grown.Output) < 0 {
			return false
		}
	}
	return true
}
