package analyze

import (
	"slices"

	"github.com/convo/convo/analyze/timeline"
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
	r.split.Parts = new(timeline.PartSums)
	r.onStep = func(f *family, step *timeline.Step, _ share) {
		if err != nil {
			return
		}
		e := &f.entries[step.Entry]
		item = Item{Call: v.callRow(f, e), Tags: e.plan.stamp.Tags, Values: item.Values[:0], Activity: item.Activity[:0], Context: item.Context[:0]}
		for _, valueOf := range valuers {
			item.Values = append(item.Values, valueOf(e))
		}
		for doing, s := range f.shares(e) {
			if v.wants(doing.bucket) {
				item.addActivity(doing, s)
			}
		}
		for part, sum := range r.split.Parts {
			if sum.Cost != 0 || sum.Tokens != 0 {
				item.Context = append(item.Context, Line{Category: transcript.Part(part).String(), Cost: sum.Cost, Tokens: sum.Tokens})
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
