package analyze

import (
	"cmp"
	"maps"
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// A Change is a group beside the same group in another view.
type Change struct {
	Group
	Previous Spend
	// Delta is the cost now less the cost before.
	Delta transcript.Money
}

// Compare breaks two views of one ledger down, and returns every group of either, largest change first.
func (v *View) Compare(previous *View, dimensions ...string) ([]Change, error) {
	var pass Pass
	now, err := v.joinGroups(&pass, dimensions...)
	if err != nil {
		return nil, err
	}
	before, err := previous.joinGroups(&pass, dimensions...)
	if err != nil {
		return nil, err
	}
	return changesOf(now(), before()), nil
}

func changesOf(now, before []Group) []Change {
	changes := map[string]Change{}
	for _, g := range now {
		changes[GroupKey(g.Values)] = Change{Group: g, Delta: g.Cost}
	}
	for _, g := range before {
		change, continues := changes[GroupKey(g.Values)]
		if !continues {
			// Nothing was spent, which is known and not unknown.
			change.Group = Group{Values: g.Values, Spend: Spend{Priced: true}}
		}
		change.Previous, change.Delta = g.Spend, change.Cost-g.Cost
		changes[GroupKey(g.Values)] = change
	}
	return slices.SortedFunc(maps.Values(changes), func(a, b Change) int {
		return cmp.Or(cmp.Compare(max(b.Delta, -b.Delta), max(a.Delta, -a.Delta)), slices.Compare(a.Values, b.Values))
	})
}

// A RowChange is a row of a split with its change. The Values are its bucket or part, and its label.
type RowChange[R any] struct {
	Row R
	Change
}

// CompareTools is [View.Compare] for [View.Buckets] and [View.Tools].
func (v *View) CompareTools(previous *View) (buckets, tools []RowChange[Activity]) {
	v.splitWith(previous)
	group := func(a *Activity) Group { return Group{Values: []string{a.Bucket, a.Label}, Spend: a.Spend} }
	unused := func(g *Group) Activity { return Activity{Bucket: g.Values[0], Label: g.Values[1], Spend: g.Spend} }
	return rowChanges(v.Buckets(), previous.Buckets(), group, unused), rowChanges(v.Tools(), previous.Tools(), group, unused)
}

// CompareContext is [View.Compare] for [View.Parts] and [View.Context].
func (v *View) CompareContext(previous *View) (parts, labels []RowChange[ContextShare]) {
	v.splitWith(previous)
	group := func(c *ContextShare) Group {
		spend := Spend{Cost: c.Cost, Priced: c.Priced, Estimated: c.Estimated, TotalTokens: c.CarriedTokens + c.OutputTokens}
		if !c.Priced {
			spend.UnpricedTokens = spend.TotalTokens
		}
		return Group{Values: []string{c.Part, c.Label}, Spend: spend}
	}
	unused := func(g *Group) ContextShare { return ContextShare{Part: g.Values[0], Label: g.Values[1], Priced: true} }
	return rowChanges(v.Parts(), previous.Parts(), group, unused), rowChanges(v.Context(), previous.Context(), group, unused)
}

// splitWith works out the splits of two views in one pass. Each view keeps its own.
func (v *View) splitWith(other *View) {
	var pass Pass
	first, second := v.joinSplits(&pass), other.joinSplits(&pass)
	first()
	second()
}

// rowChanges pairs the rows of two splits. unused makes the row of a group that only the earlier one has.
func rowChanges[R any](now, before []R, groupOf func(*R) Group, unused func(*Group) R) []RowChange[R] {
	groups := func(rows []R) []Group {
		list := make([]Group, len(rows))
		for i := range rows {
			list[i] = groupOf(&rows[i])
		}
		return list
	}
	current, rowOf := groups(now), map[string]R{}
	for i := range current {
		rowOf[GroupKey(current[i].Values)] = now[i]
	}
	var paired []RowChange[R]
	for _, change := range changesOf(current, groups(before)) {
		row, continues := rowOf[GroupKey(change.Values)]
		if !continues {
			row = unused(&change.Group)
		}
		paired = append(paired, RowChange[R]{row, change})
	}
	return paired
}
