package analyze

import (
	"cmp"
	"slices"
	"time"

	"github.com/convo/convo/analyze/ledger"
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
// or after the time at which it is known to have changed.
func (v *View) Status(now transcript.Time, changed map[transcript.Conversation]transcript.Time) Status {
	dawn, dusk := dayOf(now, v.ledger.Options.Location)
	justChanged := func(name transcript.Conversation) bool { return changed[name] > now-activeFor }
	recent := v.narrowed(func(o *transcript.Outline) bool {
		return o.Last >= min(dawn, now-oneHour) || len(changed) > 0 && slices.ContainsFunc(o.Conversations, justChanged)
	})
	var pass Pass
	today, lastHour := recent.joinSpend(&pass, dawn, dusk), recent.joinSpend(&pass, now-oneHour, now+oneMinute)
	sessions := joinList(&pass, recent, All, func(p *Picked, rows *ranking[Standing]) {
		for s := range p.Sessions() {
			heard := max(s.LastHeard(), changed[s.Name()])
			if r := p.rankOf(s.Conversation, s.Index, [4]int64{}); heard > now-activeFor && rows.admits(&r) {
				rows.put(&r, func() Standing { return p.standing(s, heard, &v.ledger.Options) })
			}
		}
	})
	status := Status{Today: today(), LastHour: lastHour(), Sessions: sessions().List()}
	slices.SortStableFunc(status.Sessions, func(a, b Standing) int { return cmp.Or(cmp.Compare(b.Start, a.Start), cmp.Compare(a.ID, b.ID)) })
	return status
}

// narrowed returns the view of only those families whose outlines pass a test.
func (v *View) narrowed(test ledger.Test) *View {
	narrow := v.On(v.ledger)
	narrow.outlines = append(slices.Clip(v.outlines), test)
	return narrow
}

// Today returns the spend of the local day that holds now. It reads only that day's families.
func Today(l *ledger.Ledger, now transcript.Time) Spend {
	dawn, dusk := dayOf(now, l.Options.Location)
	day := (&View{ledger: l}).narrowed(func(o *transcript.Outline) bool { return o.Last >= dawn && o.First < dusk })
	return day.joinSpend(new(Pass), dawn, dusk)()
}

// StandingOf returns where the session with just that id stands, or nil if there is none. It reads
// only that session's family.
func StandingOf(l *ledger.Ledger, id string) *Standing {
	f, s := findSession(l, id)
	if s == nil {
		return nil
	}
	return new(Whole(f).standing(s, s.LastHeard(), &l.Options))
}

func findSession(l *ledger.Ledger, id string) (*ledger.Family, *ledger.Session) {
	isIt := func(name transcript.Conversation) bool { return name.ID == id }
	for f := range l.InOrder(func(o *transcript.Outline) bool { return slices.ContainsFunc(o.Conversations, isIt) }) {
		for _, s := range f.Sessions {
			if s.ID == id && id != "" && f.Bill <= ceiling {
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
func (v *View) joinSpend(pass *Pass, from, to transcript.Time) func() Spend {
	fold := Join(pass, v, func() *spendBetween { return &spendBetween{from: from, to: to} })
	return func() Spend { return fold().sum }
}

type spendBetween struct {
	from, to transcript.Time
	sum      Spend
}

func (s *spendBetween) Add(p *Picked) {
	for e, picked := range p.Calls() {
		if s.from <= e.Call.Time && e.Call.Time < s.to {
			s.sum.Add(e, picked)
		}
	}
}

func (s *spendBetween) Merge(other *spendBetween) { s.sum.Merge(&other.sum) }

func (p *Picked) standing(s *ledger.Session, heard transcript.Time, options *ledger.Options) Standing {
	row, sums := Standing{Session: p.Session(s), Heard: heard}, p.turnSums()
	if len(s.Turns) > 0 {
		row.Turn = sums[s.Turns[len(s.Turns)-1].Index].Spend
	} else if s.Prelude != nil {
		row.Turn = sums[s.Prelude.Index].Spend
	}
	for _, c := range s.Subagents {
		if c.State() == transcript.StateRunning {
			row.Running = append(row.Running, c.SubagentType)
		}
	}
	if cache := p.cacheOf(s, options); cache.last != nil {
		row.Model, row.CacheExpires = cache.last.Terms.ModelID, cache.expires()
	}
	return row
}
