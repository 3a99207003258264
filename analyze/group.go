package analyze

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/convo/convo/parse/transcript"
)

// A Group is the calls that have the same value in each of some dimensions.
type Group struct {
	// Values has one for each dimension.
	Values []string
	Spend
}

// Group breaks the view down. Rows are in order of time if a period is the first dimension, and
// otherwise dearest first. Its error is an unknown dimension.
func (v *View) Group(dimensions ...string) ([]Group, error) {
	valuers, err := v.ledger.dimensions(dimensions)
	if err != nil {
		return nil, err
	}
	g := grouper{groups: map[string]*Group{}, values: make([]string, len(dimensions))}
	bucketAt := slices.Index(dimensions, bucketDimension)
	for _, f := range v.families {
		for e, picked := range v.picked(f) {
			for i, valueOf := range valuers {
				g.values[i] = valueOf(e)
			}
			if bucketAt < 0 {
				g.current().add(e, picked)
				continue
			}
			for doing, s := range f.shares(e) {
				if v.wants(doing.bucket) {
					g.values[bucketAt] = doing.bucket.String()
					g.current().add(e, s)
				}
			}
		}
	}

	rows := make([]Group, 0, len(g.groups))
	for _, group := range g.groups {
		rows = append(rows, *group)
	}
	byTime := len(dimensions) > 0 && periodNamed(dimensions[0]) != nil
	slices.SortFunc(rows, func(a, b Group) int {
		if byTime && a.Values[0] != b.Values[0] {
			return cmp.Or(compareBools(a.Values[0] == "", b.Values[0] == ""), cmp.Compare(a.Values[0], b.Values[0]))
		}
		return cmp.Or(compareSpend(&a.Spend, &b.Spend), slices.Compare(a.Values, b.Values))
	})
	return rows, nil
}

// compareSpend puts the dearest first, and the largest among those of equal cost.
func compareSpend(a, b *Spend) int {
	return cmp.Or(cmp.Compare(b.Cost, a.Cost), cmp.Compare(b.TotalTokens, a.TotalTokens))
}

type grouper struct {
	groups map[string]*Group
	values []string
	last   *Group
}

// current returns the group of the values in hand. Neighbouring calls mostly share one.
func (g *grouper) current() *Group {
	if g.last != nil && slices.Equal(g.last.Values, g.values) {
		return g.last
	}
	key := groupKey(g.values)
	if g.last = g.groups[key]; g.last == nil {
		g.last = &Group{Values: slices.Clone(g.values)}
		g.groups[key] = g.last
	}
	return g.last
}

func groupKey(values []string) string { return strings.Join(values, "\x00") }

// A Change is a group beside the same group in another view.
type Change struct {
	Group
	Previous Spend
	// Delta is the cost now less the cost before.
	Delta transcript.Money
}

// Compare breaks both views down, and returns every group of either, largest change first.
func (v *View) Compare(previous *View, dimensions ...string) ([]Change, error) {
	now, err := v.Group(dimensions...)
	if err != nil {
		return nil, err
	}
	before, err := previous.Group(dimensions...)
	if err != nil {
		return nil, err
	}
	changes := map[string]Change{}
	for _, g := range now {
		changes[groupKey(g.Values)] = Change{Group: g, Delta: g.Cost}
	}
	for _, g := range before {
		change, continues := changes[groupKey(g.Values)]
		if !continues {
			// Nothing was spent, which is known and not unknown.
			change.Group = Group{Values: g.Values, Spend: Spend{Priced: true}}
		}
		change.Previous, change.Delta = g.Spend, change.Cost-g.Cost
		changes[groupKey(g.Values)] = change
	}
	return slices.SortedFunc(maps.Values(changes), func(a, b Change) int {
		return cmp.Or(cmp.Compare(max(b.Delta, -b.Delta), max(a.Delta, -a.Delta)), slices.Compare(a.Values, b.Values))
	}), nil
}
