package limits

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/parse/transcript"
)

// A placer finds the windows that one thread's calls count against. Time alone does not tell: two
// logins may share a folder, and a model may have meters of its own. So a call goes by the readings
// around it in its own conversation.
type placer struct {
	meters []*meter
	// seen has the conversation's readings of each meter, in order of time.
	seen [][]sighting
}

// A sighting is a run of readings, and the window that they are of.
type sighting struct {
	run
	window *window
}

// A placement is a call's place in one window.
type placement struct {
	window *window
	at     transcript.Time
	// distance is the time to the nearest reading of that window in the call's conversation.
	distance transcript.Time
}

const unseen = transcript.Time(math.MaxInt64)

func (subs subscriptions) placerOf(t *ledger.Thread) *placer {
	p := &placer{meters: subs[t.Subscriber()]}
	if len(p.meters) == 0 {
		return p
	}
	p.seen = make([][]sighting, len(p.meters))
	// A subagent without readings goes by its session's.
	if c := t.Conversation; !p.see(c, t.Subscriber()) && c.Session != nil {
		p.see(c.Session.Conversation, t.Subscriber())
	}
	for _, seen := range p.seen {
		slices.SortStableFunc(seen, func(a, b sighting) int { return cmp.Compare(a.last, b.last) })
	}
	return p
}

// see takes in a conversation's readings, and reports whether it has any.
func (p *placer) see(c *ledger.Conversation, subscriber ledger.Subscriber) (some bool) {
	for _, t := range c.Threads {
		for i := 0; i < len(t.Limits) && t.Subscriber() == subscriber; i++ {
			l := &t.Limits[i]
			id := meterOf(t.Agent, l)
			index := slices.IndexFunc(p.meters, func(m *meter) bool { return m.meterID == id })
			if index < 0 {
				continue
			}
			if w := p.meters[index].windowOf(l); w != nil {
				p.seen[index], some = append(p.seen[index], sighting{w.runOf(l), w}), true
			}
		}
	}
	return some
}

// place appends an entry's places, at most one for each meter.
func (p *placer) place(places []placement, e *ledger.Entry) []placement {
	nearest := placement{distance: unseen}
	for i, m := range p.meters {
		at := nearestOf(p.seen[i], e.Call.Time)
		if at.window == nil && e.Call.Time != 0 {
			at = placement{m.windowAt(e.Call.Time), e.Call.Time, unseen}
		}
		if at.window == nil || !strings.Contains(e.Terms.ModelID, at.window.model) {
			continue
		}
		if places = append(places, at); at.distance < nearest.distance {
			nearest = at
		}
	}
	// Where readings come with every call, a call that came with none, or with another limit's, does not count.
	return slices.DeleteFunc(places, func(at placement) bool {
		return at.window.everyCall && (at.distance == unseen || at.distance > nearest.distance && at.window.Name != nearest.window.Name)
	})
}

// nearestOf looks at the readings just before and after a call, and takes the nearer of those whose
// window holds it. A call without a time is put before the first.
func nearestOf(seen []sighting, at transcript.Time) placement {
	best := placement{distance: unseen}
	if len(seen) == 0 {
		return best
	}
	at = cmp.Or(at, seen[0].first-1)
	next := sort.Search(len(seen), func(i int) bool { return seen[i].last >= at })
	for _, s := range seen[max(0, next-1):min(next+1, len(seen))] {
		holds := s.window.opens-transcript.ResetDrift <= at && at < s.window.closes
		if distance := max(0, s.first-at, at-s.last); holds && distance < best.distance {
			best = placement{s.window, at, distance}
		}
	}
	return best
}
