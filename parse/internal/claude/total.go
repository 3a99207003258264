package claude

import (
	"cmp"
	"slices"
	"strings"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// sums returns the totals by model. A model's two context windows are one model here.
func (t *totals) sums() []transcript.ModelTotal {
	var sums []transcript.ModelTotal
	for i := range t.models {
		sums = addTotal(sums, t.models[i].ModelTotal)
	}
	return sums
}

// addTotal adds m to a list that is in order of model.
func addTotal(sums []transcript.ModelTotal, m transcript.ModelTotal) []transcript.ModelTotal {
	i, found := slices.BinarySearchFunc(sums, m.Model, compareModel)
	if !found {
		return slices.Insert(sums, i, m)
	}
	sum := &sums[i]
	sum.Tier, sum.Region = cmp.Or(sum.Tier, m.Tier), cmp.Or(sum.Region, m.Region)
	// The parts are within their limits, and no number of them may take the sum past an overflow.
	add := func(to *int64, tokens int64) { *to = min(*to+tokens, format.MaxTokens) }
	add(&sum.Usage.Input, m.Usage.Input)
	add(&sum.Usage.CacheRead, m.Usage.CacheRead)
	add(&sum.Usage.CacheWrite5m, m.Usage.CacheWrite5m)
	add(&sum.Usage.CacheWrite1h, m.Usage.CacheWrite1h)
	add(&sum.Usage.Output, m.Usage.Output)
	add(&sum.Usage.Reasoning, m.Usage.Reasoning)
	sum.Searches, sum.Stated = min(sum.Searches+m.Searches, mostSearches), min(sum.Stated+m.Stated, mostStated)
	return sums
}

func compareModel(m transcript.ModelTotal, model string) int { return strings.Compare(m.Model, model) }

// addRunningTotal keeps a total unless it says what the last one did.
func (c *conversation) addRunningTotal(total transcript.Total) {
	t := c.thread
	total.Calls, total.Turn, total.Subagents = clamp(len(t.Calls)), c.turnIndex(), true
	if n := len(t.Totals); n > 0 {
		if last := &t.Totals[n-1]; last.Since == total.Since && slices.Equal(last.Models, total.Models) {
			if total.Billed {
				// A result can be written after calls that the one before it had already counted.
				last.Calls = total.Calls
			}
			return
		}
	}
	t.Totals = append(t.Totals, total)
}

// foldCostState takes the total that the client writes on leaving a session.
func (c *conversation) foldCostState(state *totals) {
	if len(state.models) > 0 {
		c.addRunningTotal(transcript.Total{Since: state.since, Time: c.thread.End, Grain: transcript.GrainSession, Models: state.sums()})
	}
	c.closeAnswer()
	if c.working() {
		c.thread.State = transcript.StateStopped
	}
}
