package analyze

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/convo/convo/analyze/timeline"
	"github.com/convo/convo/parse/transcript"
)

// activeFor is how long a session counts as active after it was last heard of.
const activeFor = 30 * oneMinute

// A Status is what is going on at one moment.
type Status struct {
	// Today is the local day's spend, and LastHour that of the last sixty minutes.
	Today, LastHour Spend
	// Sessions are the active ones, the newest first.
	Sessions []Standing
	Limits   []Limit
}

// A Standing is where a session stands.
type Standing struct {
	Session
	// Heard is when it last showed a sign of life.
	Heard transcript.Time
	// Turn is the spend of its latest turn, its subagents' included.
	Turn Spend
	// Model is that of its own last call.
	Model string
	// Running has the type of each subagent that is at work, which may be empty.
	Running []string
	// CacheExpires is when its prompt leaves the cache unless it is sent again.
	CacheExpires transcript.Time
}

// Status looks only at what is recent. A session is active for half an hour after its last record,
// or after the last update that changed it.
func (feed *Feed) Status(now transcript.Time) (Status, error) {
	l := feed.ledger
	heard := func(s *session) transcript.Time { return max(s.lastHeard(), feed.stirred[s.Conversation]) }
	active := func(s *session) bool { return heard(s) > now-activeFor }
	dawn, dusk := l.dayOf(now)
	var recent []*family
	for _, f := range l.families {
		if f.last >= min(dawn, now-oneHour) || slices.ContainsFunc(f.sessions, active) {
			recent = append(recent, f)
		}
	}
	v, err := feed.pick(recent, nil)
	if err != nil {
		return Status{}, err
	}
	status := Status{Today: v.between(dawn, dusk), LastHour: v.between(now-oneHour, now+oneMinute), Limits: l.Limits(feed.filter, now)}
	for index, sums := range v.sums() {
		f := v.families[index]
		entries := sync.OnceValue(f.entriesBySession)
		for _, s := range f.sessions {
			if active(s) && v.sumSession(sums, s).shown {
				standing := v.standing(f, sums, s, entries()[s.index])
				standing.Heard = heard(s)
				status.Sessions = append(status.Sessions, standing)
			}
		}
	}
	slices.SortFunc(status.Sessions, func(a, b Standing) int { return cmp.Or(cmp.Compare(b.Start, a.Start), cmp.Compare(a.ID, b.ID)) })
	return status, nil
}

// Today returns the spend of the local day that holds now.
func (l *Ledger) Today(now transcript.Time) Spend {
	return newView(l, l.families, selection{}).between(l.dayOf(now))
}

// Standing returns where the session with just that id stands, or nil if there is none.
func (l *Ledger) Standing(id string) *Standing {
	for _, f := range l.families {
		for _, s := range f.sessions {
			if s.ID == id {
				v := newView(l, []*family{f}, selection{})
				return new(v.standing(f, v.sums()[0], s, f.entriesBySession()[s.index]))
			}
		}
	}
	return nil
}

// dayOf returns the first moment of the local day that holds at, and that of the next.
func (l *Ledger) dayOf(at transcript.Time) (dawn, dusk transcript.Time) {
	year, month, day := time.UnixMilli(int64(at)).In(l.options.Location).Date()
	start := func(day int) transcript.Time {
		midnight := time.Date(year, month, day, 0, 0, 0, 0, l.options.Location)
		if midnight.Hour() == 23 {
			// The clocks went forward at midnight, and the day began when they did.
			_, midnight = midnight.ZoneBounds()
		}
		return transcript.Time(midnight.UnixMilli())
	}
	return start(day), start(day + 1)
}

// between sums the picked calls from one moment up to another, which is left out.
func (v *View) between(from, to transcript.Time) (sum Spend) {
	for _, f := range v.families {
		if f.last < from {
			continue
		}
		for e, s := range v.picked(f) {
			if from <= e.call.Time && e.call.Time < to {
				sum.add(e, s)
			}
		}
	}
	return sum
}

func (v *View) standing(f *family, sums familySums, s *session, entries []int32) Standing {
	row := Standing{Session: s.describe(), Heard: s.lastHeard()}
	sum := v.sumSession(sums, s)
	row.Spend, row.Turns, row.SubagentCost = sum.Spend, sum.turns, sum.subagents
	f.describeCalls(&row.Session, s, entries)
	if len(s.turns) > 0 {
		row.Turn = sums[s.turns[len(s.turns)-1].index].Spend
	} else if s.prelude != nil {
		row.Turn = sums[s.prelude.index].Spend
	}
	for _, c := range s.subagents {
		if c.state() == transcript.StateRunning {
			row.Running = append(row.Running, c.subagentType)
		}
	}

	var latest, lifetime transcript.Time
	for _, i := range entries {
		e := &f.entries[i]
		if e.conversation() != s.conversation || e.call.Purpose != transcript.PurposeWork || e.call.Time < latest {
			continue
		}
		latest, row.Model = e.call.Time, e.plan.model
		switch u := &e.call.Usage; {
		case u.CacheWrite1h > 0:
			lifetime = transcript.Time(timeline.OneHour)
		case u.CacheWrite5m > 0, u.CacheRead > 0 && lifetime == 0:
			lifetime = transcript.Time(timeline.FiveMinutes)
		}
	}
	if latest != 0 && lifetime != 0 {
		row.CacheExpires = latest + lifetime
	}
	return row
}
