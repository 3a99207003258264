package analyze

import (
	"cmp"
	"slices"
	"strings"
)

// A Group is the calls that have the same value in each of some dimensions.
type Group struct {
	// Values has one for each dimension.
	Values []string
	Spend
}

// Group breaks the view down. Rows are in order of time if a period is the first dimension, and
// otherwise most expensive first. Its error is an unknown dimension.
func (v *View) Group(dimensions ...string) ([]Group, error) {
	groups, err := v.joinGroups(new(Pass), dimensions...)
	if err != nil {
		return nil, err
	}
	return groups(), nil
}

func (v *View) joinGroups(pass *Pass, dimensions ...string) (func() []Group, error) {
	newValuers, err := dimensionsNamed(v.ledger, dimensions)
	if err != nil {
		return nil, err
	}
	fold := Join(pass, v, func() *grouper {
		return &grouper{
			valuers: newValuers(), bucketAt: slices.Index(dimensions, bucketDimension),
			groups: map[string]*Group{}, values: make([]string, len(dimensions)),
		}
	})
	return func() []Group { return fold().rows(dimensions) }, nil
}

type grouper struct {
	valuers []Valuer
	// bucketAt is the place of the bucket among the dimensions, or -1.
	bucketAt int
	groups   map[string]*Group
	// values are those of the call in hand, and last is the group of the call before.
	values []string
	last   *Group
}

func (g *grouper) Add(p *Picked) {
	for e, picked := range p.Calls() {
		for i, valueOf := range g.valuers {
			g.values[i] = valueOf(e)
		}
		if g.bucketAt < 0 {
			g.current().Add(e, picked)
			continue
		}
		for doing, s := range p.shares(e) {
			if p.wants(doing.bucket) {
				g.values[g.bucketAt] = doing.bucket.String()
				g.current().Add(e, s)
			}
		}
	}
}

func (g *grouper) Merge(other *grouper) {
	for _, group := range other.groups {
		g.values = group.Values
		g.current().Merge(&group.Spend)
	}
}

func (g *grouper) rows(dimensions []string) []Group {
	rows := make([]Group, 0, len(g.groups))
	for _, group := range g.groups {
		rows = append(rows, *group)
	}
	byTime := len(dimensions) > 0 && periodNamed(dimensions[0]) != nil
	slices.SortFunc(rows, func(a, b Group) int {
		if byTime && a.Values[0] != b.Values[0] {
			return compareTimes(a.Values[0], b.Values[0])
		}
		return cmp.Or(compareSpend(&a.Spend, &b.Spend), slices.Compare(a.Values, b.Values))
	})
	return rows
}

// compareTimes orders the names of two periods, with the empty name of undated usage last.
func compareTimes(a, b string) int {
	if a == "" || b == "" {
		return len(b) - len(a)
	}
	return cmp.Compare(a, b)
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
