package analyze

import (
	"slices"

	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/analyze/timeline"
	"github.com/convo/convo/parse/transcript"
)

// An Item is one call with both of its splits, each of which adds up to its cost.
type Item struct {
	Call
	// Values has one for each dimension that was asked for.
	Values []string
	// Tags are those of the export that it came from.
	Tags []transcript.Tag
	// LaunchedBy is that of its session.
	LaunchedBy *ledger.Launcher
	Activity   []Line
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
	newValuers, err := v.dimensionsNamed(dimensions)
	if err != nil {
		return err
	}
	var item Item
	valuers, parts := newValuers(), new(timeline.PartSums)
	for p := range v.Families() {
		p.replayer.ready().split.Parts = parts
		launchers := v.launchersIn(p.Family)
		p.replay(func(step *timeline.Step, _ Share) {
			if err == nil {
				e := &p.Family.Entries[step.Entry]
				item.fill(p, e, valuers, parts)
				item.LaunchedBy = launchers[e.Turn.Session]
				err = visit(&item)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (item *Item) fill(p *Picked, e *ledger.Entry, valuers []Valuer, parts *timeline.PartSums) {
	*item = Item{Call: p.Call(e), Tags: e.Terms.Stamp.Tags, Values: item.Values[:0], Activity: item.Activity[:0], Context: item.Context[:0]}
	for _, valueOf := range valuers {
		item.Values = append(item.Values, valueOf(e))
	}
	for doing, s := range p.shares(e) {
		if p.wants(doing.bucket) {
			item.addActivity(doing, s)
		}
	}
	for part, sum := range parts {
		if sum.Cost != 0 || sum.Tokens != 0 {
			item.Context = append(item.Context, Line{Category: transcript.Part(part).String(), Cost: sum.Cost, Tokens: sum.Tokens})
		}
	}
}

func (item *Item) addActivity(doing activity, s Share) {
	line := Line{Category: doing.bucket.String(), Label: doing.label}
	at := slices.IndexFunc(item.Activity, func(l Line) bool { return l.Category == line.Category && l.Label == line.Label })
	if at < 0 {
		at, item.Activity = len(item.Activity), append(item.Activity, line)
	}
	if item.Activity[at].Cost += s.Cost; s.Counts {
		item.Activity[at].Tokens = item.TotalTokens
	}
}
