// Package current has the figures of the present moment, for watch, the status line and the hook: what
// today has cost, where each session stands, and what an expired cache will cost. They must be quick,
// so each reads only the few families that it needs.
package current

import (
	"cmp"
	"slices"
	"time"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/parse/transcript"
)

const (
	minute = transcript.Time(time.Minute / time.Millisecond)
	hour   = 60 * minute
	// activeFor is how long a session counts as active after it was last heard of.
	activeFor = 30 * minute
)

// A Status is what is going on at one moment.
type Status struct {
	// Today is the local day's spend, and LastHour that of the last sixty minutes.
	Today, LastHour analyze.Spend
	// Sessions are the active ones, the newest first.
	Sessions []Standing
}

// A Standing is where a session stands.
type Standing struct {
	analyze.Session
	// Heard is when it last showed a sign of life.
	Heard transcript.Time
	// Turn is the spend of its latest turn, its subagents' included.
	Turn analyze.Spend
	// Model is that of its own last call.
	Model string
	// Running has the type of each subagent that is at work, which may be empty.
	Running []string
	// CacheExpires is when its prompt leaves the cache unless it is sent again.
	CacheExpires transcript.Time
}

// StatusAt looks only at what is recent. A session is active for half an hour after its last record,
// or after the time at which it is known to have changed.
func StatusAt(v *analyze.View, now transcript.Time, changed map[transcript.Conversation]transcript.Time) Status {
	dawn, dusk := dayOf(now, v.Ledger().Options.Location)
	justChanged := func(name transcript.Conversation) bool { return changed[name] > now-activeFor }
	recent := v.Narrowed(func(o *transcript.Outline) bool {
		return o.Last >= min(dawn, now-hour) || len(changed) > 0 && slices.ContainsFunc(o.Conversations, justChanged)
	})
	var pass analyze.Pass
	today, lastHour := joinSpend(recent, &pass, dawn, dusk), joinSpend(recent, &pass, now-hour, now+minute)
	active := analyze.Join(&pass, recent, func() *activeSessions {
		return &activeSessions{since: now - activeFor, changed: changed, options: &v.Ledger().Options}
	})
	return Status{Today: today(), LastHour: lastHour(), Sessions: active().newestFirst()}
}

// activeSessions is the fold of the sessions that were heard of after some moment.
type activeSessions struct {
	since   transcript.Time
	changed map[transcript.Conversation]transcript.Time
	options *ledger.Options
	found   []activeSession
}

type activeSession struct {
	Standing
	// family is the order of its family, which settles a tie.
	family int64
}

func (a *activeSessions) Add(p *analyze.Picked) {
	for s := range p.Sessions() {
		if heard := max(s.LastHeard(), a.changed[s.Name()]); heard > a.since {
			a.found = append(a.found, activeSession{standing(p, s, heard, a.options), p.Family.Order})
		}
	}
}

func (a *activeSessions) Merge(other *activeSessions) { a.found = append(a.found, other.found...) }

func (a *activeSessions) newestFirst() []Standing {
	slices.SortStableFunc(a.found, func(x, y activeSession) int {
		return cmp.Or(cmp.Compare(y.Start, x.Start), cmp.Compare(x.ID, y.ID), cmp.Compare(x.Agent, y.Agent), cmp.Compare(x.family, y.family))
	})
	rows := make([]Standing, len(a.found))
	for i := range a.found {
		rows[i] = a.found[i].Standing
	}
	return rows
}

// Today returns the spend of the local day that holds now. It reads only that day's families.
func Today(l *ledger.Ledger, now transcript.Time) analyze.Spend {
	dawn, dusk := dayOf(now, l.Options.Location)
	day := analyze.ViewOf(l).Narrowed(func(o *transcript.Outline) bool { return o.Last >= dawn && o.First < dusk })
	return joinSpend(day, new(analyze.Pass), dawn, dusk)()
}

// StandingOf returns where the session with just that id stands, or nil if there is none. It reads
// only that session's family.
func StandingOf(l *ledger.Ledger, id string) *Standing {
	f, s := findSession(l, id)
	if s == nil {
		return nil
	}
	p := analyze.Whole(f)
	return new(standing(p, s, s.LastHeard(), &l.Options))
}

func findSession(l *ledger.Ledger, id string) (*ledger.Family, *ledger.Session) {
	isIt := func(name transcript.Conversation) bool { return name.ID == id }
	for f := range l.InOrder(func(o *transcript.Outline) bool { return slices.ContainsFunc(o.Conversations, isIt) }) {
		for _, s := range f.Sessions {
			if s.ID == id && id != "" && analyze.CanSum(f) {
				return f, s
			}
		}
	}
	return nil, nil
}

// dayOf returns the first moment of the local day that holds at, and that of the next.
func dayOf(at transcript.Time, zone *time.Location) (dawn, dusk transcript.Time) {
	year, month, day := time.UnixMilli(int64(at)).In(zone).Date()
	start := func(day int) transcript.Time {
		midnight := time.Date(year, month, day, 0, 0, 0, 0, zone)
		if midnight.Hour() == 23 {
			// The clocks went forward at midnight, and the day began when they did.
			_, midnight = midnight.ZoneBounds()
		}
		return transcript.Time(midnight.UnixMilli())
	}
	return start(day), start(day + 1)
}

// joinSpend sums the picked calls from one moment up to another, which is left out.
func joinSpend(v *analyze.View, pass *analyze.Pass, from, to transcript.Time) func() analyze.Spend {
	fold := analyze.Join(pass, v, func() *spendBetween { return &spendBetween{from: from, to: to} })
	return func() analyze.Spend { return fold().sum }
}

type spendBetween struct {
	from, to transcript.Time
	sum      analyze.Spend
}

func (s *spendBetween) Add(p *analyze.Picked) {
	for e, picked := range p.Calls() {
		if s.from <= e.Call.Time && e.Call.Time < s.to {
			s.sum.Add(e, picked)
		}
	}
}

func (s *spendBetween) Merge(other *spendBetween) { s.sum.Merge(&other.sum) }

func standing(p *analyze.Picked, s *ledger.Session, heard transcript.Time, options *ledger.Options) Standing {
	row := Standing{Session: p.Session(s), Heard: heard}
	if len(s.Turns) > 0 {
		row.Turn = p.SumsOf(s.Turns[len(s.Turns)-1]).Spend
	} else if s.Prelude != nil {
		row.Turn = p.SumsOf(s.Prelude).Spend
	}
	for _, c := range s.Subagents {
		if c.State() == transcript.StateRunning {
			row.Running = append(row.Running, c.SubagentType)
		}
	}
	if cache := cacheOf(p, s, options); cache.last != nil {
		row.Model, row.CacheExpires = cache.last.Terms.ModelID, cache.expires()
	}
	return row
}
