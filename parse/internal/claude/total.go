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
	addUsage(&sum.Usage, &m.Usage)
	sum.Searches, sum.Stated = min(sum.Searches+m.Searches, mostSearches), min(sum.Stated+m.Stated, mostStated)
	return sums
}

// addUsage stops at the limit of one count, so that no number of parts can overflow the sum.
func addUsage(sum, part *transcript.Usage) {
	add := func(to *int64, tokens int64) { *to = min(*to+tokens, format.MaxTokens) }
	add(&sum.Input, part.Input)
	add(&sum.CacheRead, part.CacheRead)
	add(&sum.CacheWrite5m, part.CacheWrite5m)
	add(&sum.CacheWrite1h, part.CacheWrite1h)
	add(&sum.Output, part.Output)
	add(&sum.Reasoning, part.Reasoning)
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
	c.endTurn()
}
