package fold

import (
	"slices"
	"sort"

	"github.com/convo/convo/parse/internal/agents/claude/record"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

func (c *conversation) foldCompaction(r *record.Record) {
	t, about := c.thread, &r.More().Compaction
	recent := t.Compactions[max(0, len(t.Compactions)-searchReach):]
	if !r.Key.IsZero() && slices.ContainsFunc(recent, func(known transcript.Compaction) bool { return known.Key == r.Key }) {
		c.Repeating = true
		return
	}
	if c.working() {
		c.extend(r.Time, true)
	}
	t.AddCompaction(transcript.Compaction{
		Key: r.Key, Time: r.Time, Keep: c.firstKept(about.Preserved), Before: about.Before,
		Trigger: about.Trigger, Place: transcript.PlaceLocal,
	})
	c.Input = r.Time
}

// foldClearing takes a microcompaction, which makes no call and no summary.
func (c *conversation) foldClearing(r *record.Record) {
	if t, tools := c.thread, r.More().Compaction.Cleared; len(tools) > 0 && !c.repeats(r) {
		t.Clearings = append(t.Clearings, transcript.Clearing{At: t.Here(), Tools: tools})
	}
}

// firstKept returns the point of the earliest reply or prompt among the records that survive.
func (c *conversation) firstKept(preserved []record.Link) transcript.Mark {
	t := c.thread
	keep := t.Here()
	for i, opening := range c.Openings {
		if call := format.Size(len(t.Calls) - len(c.Openings) + i); opening != 0 && slices.Contains(preserved, opening) {
			after := sort.Search(len(t.Arrivals), func(i int) bool { return t.Arrivals[i].Calls > call })
			keep = transcript.Mark{Calls: call, Arrivals: int32(after)}
			break
		}
	}
	for _, turn := range t.Turns[max(0, len(t.Turns)-rememberedCalls):] {
		if turn.At.Arrivals < keep.Arrivals && slices.Contains(preserved, record.LinkOfKey(turn.Key)) {
			return turn.At
		}
	}
	return keep
}

func (c *conversation) justCompacted() bool {
	t := c.thread
	return len(t.Compactions) > 0 && t.Compactions[len(t.Compactions)-1].At == t.Here()
}
