package forecast

import (
	"slices"
	"time"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/parse/transcript"
)

// A part is the spending of one row, of one agent or of all calls.
type part struct {
	// month is the sum of the month so far. days also has those before the month that may set the pace.
	month analyze.Group
	days  series
}

func newPart(values []string) *part {
	return &part{month: analyze.Group{Values: values}, days: series{}}
}

// isUnpriced reports whether work was done in the month, and the cost of all of it is unknown.
func (p *part) isUnpriced() bool {
	return !p.month.Priced && (p.month.UnpricedTokens > 0 || !p.month.Counted())
}

// spending is all that a forecast needs to know of the calls.
type spending struct {
	month          *analyze.View
	whole          *part
	byRow, byAgent map[string]*part
}

// gather reads the month so far and, early in the month, the days before it.
func gather(l *ledger.Ledger, filter analyze.Filter, o *Options) (*spending, error) {
	s := &spending{whole: newPart(nil), byRow: map[string]*part{}, byAgent: map[string]*part{}}
	between := func(since, until time.Time) (*analyze.View, error) {
		// A bound of zero would mean no bound.
		within := filter
		within.Since, within.Until = max(1, filter.Since, transcript.Time(since.UnixMilli())), max(1, transcript.Time(until.UnixMilli()))
		return analyze.Select(l, within)
	}
	var err error
	if s.month, err = between(o.Start, o.At); err != nil {
		return nil, err
	}
	if err := s.add(s.month, o.By, true); err != nil {
		return nil, err
	}
	// One more day takes in the whole of the first, whatever the time of day.
	paceStart := o.At.AddDate(0, 0, -usualPaceDays-1)
	if !paceStart.Before(o.Start) {
		return s, nil
	}
	earlier, err := between(paceStart, o.Start.Add(-time.Millisecond))
	if err != nil {
		return nil, err
	}
	return s, s.add(earlier, o.By, false)
}

func (s *spending) add(v *analyze.View, by []string, inMonth bool) error {
	groups, err := v.Group(slices.Concat([]string{"day", "agent"}, by)...)
	if err != nil {
		return err
	}
	for i := range groups {
		g := &groups[i]
		date, _ := time.Parse(time.DateOnly, g.Values[0]) // A view with dates holds only dated calls.
		for _, p := range []*part{s.whole, partOf(s.byAgent, g.Values[1:2]), partOf(s.byRow, g.Values[2:])} {
			if p.days[dayOf(date)] += g.Cost; inMonth {
				p.month.Merge(&g.Spend)
			}
		}
	}
	return nil
}

func partOf(parts map[string]*part, values []string) *part {
	key := analyze.GroupKey(values)
	if parts[key] == nil {
		parts[key] = newPart(values)
	}
	return parts[key]
}
