package analyze

import (
	"math"
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// An Item is one call with both of its splits, each of which adds up to its cost.
type Item struct {
	Call
	// Values has one for each dimension that was asked for.
	Values []string
	// Tags are those of the export that it came from.
	Tags     []transcript.Tag
	Activity []Line
	// Context is by part alone.
	Context []Line
}

// A Line is one row of a call's split.
type Line struct {
	// Category is a bucket or a part.
	Category, Label string
	Cost            transcript.Money
	Tokens          int64
}

// Itemise passes each picked call to visit, one session after another, and stops at its first
// error. The item and its lists are reused.
func (v *View) Itemise(dimensions []string, visit func(*Item) error) error {
	valuers, err := v.ledger.dimensions(dimensions)
	if err != nil {
		return err
	}
	var item Item
	r := newReplayer(v)
	r.pass = func(*conversation, int32, *balance) {}
	r.itemised = func(e *entry, parts *partSums) {
		if err != nil {
			return
		}
		item = Item{Call: v.callRow(r.family, e), Tags: e.plan.stamp.Tags, Values: item.Values[:0], Activity: item.Activity[:0], Context: item.Context[:0]}
		for _, valueOf := range valuers {
			item.Values = append(item.Values, valueOf(e))
		}
		for doing, s := range r.shares(e) {
			if v.wants(doing.bucket) {
				item.addActivity(doing, s)
			}
		}
		for part, sum := range parts {
			if sum.cost != 0 || sum.tokens != 0 {
				item.Context = append(item.Context, Line{Category: transcript.Part(part).String(), Cost: sum.cost, Tokens: sum.tokens})
			}
		}
		err = visit(&item)
	}
	for i := 0; i < len(v.families) && err == nil; i++ {
		r.replay(v.families[i])
	}
	return err
}

func (item *Item) addActivity(doing activity, s share) {
	line := Line{Category: doing.bucket.String(), Label: doing.label}
	at := slices.IndexFunc(item.Activity, func(l Line) bool { return l.Category == line.Category && l.Label == line.Label })
	if at < 0 {
		at, item.Activity = len(item.Activity), append(item.Activity, line)
	}
	if item.Activity[at].Cost += s.cost; s.whole {
		item.Activity[at].Tokens = item.TotalTokens
	}
}

// partSums is one call's cost and tokens for each part.
type partSums [transcript.PartFees + 1]struct {
	tokens int64
	cost   transcript.Money
}

// splitPrompt shares a call's prompt, which cost owed, among the parts on the stack. All tokens are
// first taken at the rate of the widest band, so only the segments outside it need a look.
func (p *prompt) splitPrompt(bands *[4]band, owed transcript.Money, sends int64, sums *partSums) {
	var widest, bottom, from int64
	var base band
	for _, b := range bands {
		if b.end-bottom > widest {
			widest, from, base = b.end-bottom, bottom, b
		}
		bottom = b.end
	}
	tokens := p.byPart
	var costs [len(sums)]float64
	for part, count := range tokens {
		costs[part] = base.rate * float64(count)
	}
	correct := func(seg *segment) {
		left := seg.tokens
		var bottom int64
		for _, b := range bands {
			inside := max(0, min(seg.end, b.end)-max(seg.end-seg.tokens, bottom))
			costs[seg.part] += (b.rate - base.rate) * float64(inside)
			left, bottom = left-inside, b.end
		}
		// A call that sends only a part of the conversation pays nothing for the rest.
		costs[seg.part] -= base.rate * float64(left)
		tokens[seg.part] -= left
	}
	low := 0
	for ; low < len(p.segments) && p.segments[low].end-p.segments[low].tokens < from; low++ {
		correct(&p.segments[low])
	}
	for high := len(p.segments) - 1; high >= low && p.segments[high].end > base.end; high-- {
		correct(&p.segments[high])
	}

	dearest := int(transcript.PartUnexplained)
	for part, exact := range costs {
		cost := max(0, transcript.Money(math.Round(exact)))
		sums[part].tokens += tokens[part] * sends
		sums[part].cost += cost
		if owed -= cost; exact > costs[dearest] {
			dearest = part
		}
	}
	sums[dearest].cost += owed
}
