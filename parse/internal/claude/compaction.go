package claude

import (
	"slices"
	"sort"

	"github.com/convo/convo/parse/transcript"
)

func (p *parser) foldCompaction(c *conversation, r *record) {
	t, about := c.thread, &r.more().compaction
	recent := t.Compactions[max(0, len(t.Compactions)-searchReach):]
	if !r.key.IsZero() && slices.ContainsFunc(recent, func(known transcript.Compaction) bool { return known.Key == r.key }) {
		c.Repeating = true
		return
	}
	if c.working() {
		c.extend(r.time, true)
	}
	t.Compactions = append(t.Compactions, transcript.Compaction{
		Key: r.key, Time: r.time, At: t.Here(), Keep: c.firstKept(about.preserved), Before: about.before,
		Turn: c.turnIndex(), Trigger: about.trigger, Place: transcript.PlaceLocal,
	})
	c.Input = r.time
}

// foldClearing takes a microcompaction, which makes no call and no summary.
func (c *conversation) foldClearing(r *record) {
	if t, tools := c.thread, r.more().compaction.cleared; len(tools) > 0 && !c.repeats(r) {
		t.Clearings = append(t.Clearings, transcript.Clearing{At: t.Here(), Tools: tools})
	}
}

// firstKept returns the point of the earliest reply or prompt among the records that survive.
func (c *conversation) firstKept(preserved []link) transcript.Mark {
	t := c.thread
	keep := t.Here()
	for i, opening := range c.Openings {
		if call := clamp(len(t.Calls) - len(c.Openings) + i); opening != 0 && slices.Contains(preserved, opening) {
			after := sort.Search(len(t.Arrivals), func(i int) bool { return t.Arrivals[i].Calls > call })
			keep = transcript.Mark{Calls: call, Arrivals: clamp(after)}
			break
		}
	}
	for _, turn := range t.Turns[max(0, len(t.Turns)-rememberedCalls):] {
		if turn.At.Arrivals < keep.Arrivals && slices.Contains(preserved, linkOfKey(turn.Key)) {
			return turn.At
		}
	}
	return keep
}

func (c *conversation) justCompacted() bool {
	t := c.thread
	return len(t.Compactions) > 0 && t.Compactions[len(t.Compactions)-1].At == t.Here()
}
