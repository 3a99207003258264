package advice

import (
	"cmp"
	"math"
	"slices"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/timeline/lever"
	"github.com/convo/convo/parse/transcript"
)

// A Replay is the bill of the same work under other settings.
type Replay struct {
	Set lever.Set
	// Bill is the real one, and Spend the one that it would have been.
	Bill, Spend analyze.Spend
	Saving      Saving
	Compactions int
	// Before and After are the two bills by what was paid for.
	Before, After Costs
	// NotReplayed is the cost of the usage that is too coarse to replay. It is in both bills.
	NotReplayed transcript.Money
	// Rows add up to both bills. The largest change comes first.
	Rows []Row
}

// A Row is a group of calls, with what they would have cost.
type Row struct {
	analyze.Group
	WhatIf transcript.Money
}

// Saving returns by how much the group's cost would have been lower.
func (r *Row) Saving() transcript.Money { return r.Cost - r.WhatIf }

// WhatIf replays a view under a set of levers, and breaks the result down by some dimensions. Its
// errors are mistakes in the levers or the dimensions.
func WhatIf(v *analyze.View, clients Clients, set lever.Set, dimensions ...string) (Replay, error) {
	prices := v.Ledger().Options.Prices
	if err := CheckModels(set, prices, clients); err != nil {
		return Replay{}, err
	}
	newGrouping, err := v.GroupingBy(dimensions...)
	if err != nil {
		return Replay{}, err
	}
	sums := analyze.Sum(v, func() *whatIfSums {
		s := &whatIfSums{replays: newReplays(v, clients, []lever.Set{set}), inventory: inventory{}, grouping: newGrouping(), rows: map[string]*Row{}}
		s.ranged, s.visit, s.changes = true, s.inventory.add, []transcript.Money{}
		return s
	})
	if len(sums.inventory) > 0 {
		if err := sums.inventory.check(set, prices); err != nil {
			return Replay{}, err
		}
	}
	totals, o := v.Totals(), &sums.outcomes[0]
	r := Replay{
		Set: set, Bill: totals.Spend, Spend: totals.Spend, Saving: o.saving(), Compactions: totals.Compactions + o.change.Compactions,
		Before: sums.actual.Costs, After: sums.actual.Costs, NotReplayed: sums.actual.Coarse + o.change.Coarse, Rows: sums.sortedRows(),
	}
	r.After.add(&o.change.Costs, 1)
	r.Spend.Tokens.Add(&o.change.Tokens)
	r.Spend.Cost, r.Spend.Calls, r.Spend.TotalTokens = r.Bill.Cost-r.Saving.Likely, r.Bill.Calls+o.change.Calls, r.Bill.TotalTokens+o.change.Tokens.Total()
	return r, nil
}

type whatIfSums struct {
	*replays
	inventory inventory
	grouping  *analyze.Grouping
	rows      map[string]*Row
}

func (s *whatIfSums) Add(p *analyze.Picked) {
	s.replays.Add(p)
	var row *Row
	// A call that is split among buckets shares its change out as it does its cost, and leaves none over.
	last := int32(transcript.None)
	var change, cost transcript.Money
	s.grouping.Each(p, func(values []string, index int32, share analyze.Share) {
		if index != last {
			last, change, cost = index, s.changes[index], p.Share(index).Cost
		}
		part := change
		if share.Cost < cost {
			part = transcript.Money(math.Round(float64(change) * float64(share.Cost) / float64(cost)))
		}
		change, cost = change-part, cost-share.Cost
		if row == nil || !slices.Equal(row.Values, values) {
			row = s.rowOf(values)
		}
		row.Add(&p.Family.Entries[index], share)
		row.WhatIf += share.Cost + part
	})
}

func (s *whatIfSums) rowOf(values []string) *Row {
	key := analyze.GroupKey(values)
	if s.rows[key] == nil {
		s.rows[key] = &Row{Group: analyze.Group{Values: slices.Clone(values)}}
	}
	return s.rows[key]
}

func (s *whatIfSums) Merge(other *whatIfSums) {
	s.replays.Merge(other.replays)
	s.inventory.merge(other.inventory)
	for _, more := range other.rows {
		row := s.rowOf(more.Values)
		row.Merge(&more.Spend)
		row.WhatIf += more.WhatIf
	}
}

func (s *whatIfSums) sortedRows() []Row {
	rows := make([]Row, 0, len(s.rows))
	for _, row := range s.rows {
		rows = append(rows, *row)
	}
	size := func(r *Row) transcript.Money { return max(r.Saving(), -r.Saving()) }
	slices.SortFunc(rows, func(a, b Row) int {
		return cmp.Or(cmp.Compare(size(&b), size(&a)), cmp.Compare(b.Cost, a.Cost), slices.Compare(a.Values, b.Values))
	})
	return rows
}
