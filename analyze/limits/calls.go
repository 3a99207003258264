package limits

import (
	"slices"
	"strconv"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/parse/transcript"
)

// TurnDimension is the one dimension that only this package has. It needs the session beside it.
const TurnDimension = "turn"

// A part is the calls of one window that have the same values, as far as one core has met them.
type part struct {
	Share
	key    string
	picked bool
	// points is its share of the window, and paid the dollars of the calls that got those points, in nanos.
	points, paid int64
}

// A gatherer is the fold that turns calls into the loads of their windows.
type gatherer struct {
	subs subscriptions
	pick func(*ledger.Family) *analyze.Picked
	// valuers has one for each of the dimensions.
	dimensions []string
	valuers    []analyze.Valuer

	windows map[*window]*gathered
	// values and places are those of the call in hand.
	values []string
	places []placement
}

// gathered is what one core has met of one window.
type gathered struct {
	loads []load
	parts map[string]*part
	// last is the part of the call before, which the next one mostly shares.
	last *part
	// others are the parts of the gatherers that were merged into this one.
	others []*part
}

// gatherers returns the function that begins a fold. Its error is an unknown dimension.
func gatherers(l *ledger.Ledger, subs subscriptions, dimensions []string) (func(func(*ledger.Family) *analyze.Picked) *gatherer, error) {
	makers := make([]analyze.Dimension, len(dimensions))
	for i, name := range dimensions {
		var err error
		if name == TurnDimension {
			makers[i] = func() analyze.Valuer { return turnOf }
		} else if makers[i], err = analyze.DimensionNamed(l, name); err != nil {
			return nil, err
		}
	}
	return func(pick func(*ledger.Family) *analyze.Picked) *gatherer {
		g := &gatherer{subs: subs, pick: pick, dimensions: dimensions, windows: map[*window]*gathered{}, values: make([]string, len(dimensions))}
		for _, newValuer := range makers {
			g.valuers = append(g.valuers, newValuer())
		}
		return g
	}, nil
}

func turnOf(e *ledger.Entry) string { return strconv.Itoa(int(e.Turn.Number)) }

func (g *gatherer) Add(whole *analyze.Picked) {
	placers, f := map[*ledger.Thread]*placer{}, whole.Family
	var thread *ledger.Thread
	var p *placer
	picked := g.pick(f)
	for i := range f.Entries {
		e := &f.Entries[i]
		if e.Terms.Thread != thread {
			if thread = e.Terms.Thread; placers[thread] == nil {
				placers[thread] = g.subs.placerOf(thread)
			}
			p = placers[thread]
		}
		if g.places = p.place(g.places[:0], e); len(g.places) > 0 {
			g.addEntry(whole, picked, int32(i))
		}
	}
}

// addEntry adds an entry at the places in hand. picked is nil if the filter picks nothing of the family.
func (g *gatherer) addEntry(whole, picked *analyze.Picked, index int32) {
	e, source := &whole.Family.Entries[index], picked
	if picked == nil {
		source = whole
	}
	for i, valueOf := range g.valuers {
		g.values[i] = valueOf(e)
	}
	bucketAt := slices.Index(g.dimensions, "bucket")
	if bucketAt < 0 {
		g.addShare(e, analyze.Share{Cost: e.Cost, Counts: true, Picked: picked != nil && picked.Share(index).Picked})
		return
	}
	for bucket, share := range source.Buckets(index) {
		g.values[bucketAt], share.Picked = bucket.String(), share.Picked && picked != nil
		g.addShare(e, share)
	}
}

func (g *gatherer) addShare(e *ledger.Entry, share analyze.Share) {
	l := load{dollars: float64(share.Cost) / nanos, model: e.Terms.ModelID}
	if !e.Is(ledger.Priced) && share.Counts {
		l.dollars = standInDollars(&e.Call.Usage)
	}
	for _, place := range g.places {
		in := g.in(place.window)
		// A call that an export withholds moved the meter, and is in no transcript here.
		if l.at = place.at; !e.Is(ledger.Withheld) {
			l.part = g.partOf(in, e)
			l.part.Add(e, share)
			l.part.picked = l.part.picked || share.Picked
		}
		in.loads = append(in.loads, l)
	}
}

// standInDollars weighs a call that has no price as a middling model would be priced. It is never shown
// as a cost, and the model's own rate is then learnt from the meter.
func standInDollars(u *transcript.Usage) float64 {
	const input, read, write, output = 3e-6, 0.3e-6, 3.75e-6, 15e-6
	return input*float64(u.Input) + read*float64(u.CacheRead) + write*float64(u.CacheWrite5m+u.CacheWrite1h) + output*float64(u.Output)
}

func (g *gatherer) in(w *window) *gathered {
	in := g.windows[w]
	if in == nil {
		in = &gathered{parts: map[string]*part{}}
		g.windows[w] = in
	}
	return in
}

// partOf returns the part that has the values in hand.
func (g *gatherer) partOf(in *gathered, e *ledger.Entry) *part {
	if in.last != nil && slices.Equal(in.last.Values, g.values) {
		return in.last
	}
	key := analyze.GroupKey(g.values)
	if in.last = in.parts[key]; in.last == nil {
		in.last = &part{key: key, Share: Share{Values: slices.Clone(g.values)}}
		in.parts[key] = in.last
		g.describe(&in.last.Share, e)
	}
	return in.last
}

// describe says what a session or a turn was about, since an id means little to people.
func (g *gatherer) describe(s *Share, e *ledger.Entry) {
	switch {
	case slices.Contains(g.dimensions, TurnDimension):
		if s.Project = e.Turn.Session.Project; e.Turn.Logged != nil {
			s.Text = e.Turn.Prompt()
		}
	case slices.Contains(g.dimensions, "session"):
		s.Project, s.Text = e.Turn.Session.Project, e.Turn.Session.Title()
	}
}

func (g *gatherer) Merge(other *gatherer) {
	for w, theirs := range other.windows {
		in := g.in(w)
		in.loads, in.others = append(in.loads, theirs.loads...), append(in.others, theirs.allParts()...)
	}
}

func (in *gathered) allParts() []*part {
	parts := in.others
	for _, p := range in.parts {
		parts = append(parts, p)
	}
	return parts
}

// deliver hands each window what was gathered of it.
func (g *gatherer) deliver() {
	for w, in := range g.windows {
		w.loads, w.parts = in.loads, in.allParts()
	}
}
