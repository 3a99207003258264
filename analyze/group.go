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
	sums, err := v.joinGroupSums(pass, dimensions...)
	return func() []Group { return sums().rows(dimensions...) }, err
}

func (v *View) joinGroupSums(pass *Pass, dimensions ...string) (func() groups, error) {
	newGrouping, err := v.GroupingBy(dimensions...)
	if err != nil {
		return nil, err
	}
	fold := Join(pass, v, func() *grouper { return &grouper{Grouping: newGrouping(), groups: groups{}} })
	return func() groups { return fold().groups }, nil
}

// A Grouping tells which group each picked call belongs to. It serves one goroutine.
type Grouping struct {
	valuers []Valuer
	// bucketAt is the place of the bucket among the dimensions, or -1.
	bucketAt int
	values   []string
}

// GroupingBy returns a function that makes groupings by some dimensions. Its error is an unknown dimension.
func (v *View) GroupingBy(dimensions ...string) (func() *Grouping, error) {
	newValuers, err := v.dimensionsNamed(dimensions)
	return func() *Grouping {
		return &Grouping{valuers: newValuers(), bucketAt: slices.Index(dimensions, bucketDimension), values: make([]string, len(dimensions))}
	}, err
}

// Each visits the picked entries in order, by index, with their values, which are then reused. An
// entry is visited once for each of its buckets, if those are a dimension.
func (g *Grouping) Each(p *Picked, visit func(values []string, index int32, share Share)) {
	for index := range int32(len(p.Family.Entries)) {
		e, picked := &p.Family.Entries[index], p.Share(index)
		if !picked.Picked {
			continue
		}
		for i, valueOf := range g.valuers {
			g.values[i] = valueOf(e)
		}
		if g.bucketAt < 0 {
			visit(g.values, index, picked)
			continue
		}
		for doing, s := range p.shares(e) {
			if p.wants(doing.bucket) {
				g.values[g.bucketAt] = doing.bucket.String()
				visit(g.values, index, s)
			}
		}
	}
}

type grouper struct {
	*Grouping
	groups groups
	// last is the group of the call before.
	last *Group
}

func (g *grouper) Add(p *Picked) {
	g.Each(p, func(values []string, index int32, share Share) {
		g.groupOf(values).Add(&p.Family.Entries[index], share)
	})
}

func (g *grouper) Merge(other *grouper) { g.groups.merge(other.groups) }

// groups holds each group by the key of its values.
type groups map[string]*Group

func (g groups) merge(other groups) {
	for key, group := range other {
		if g[key] == nil {
			g[key] = group
		} else {
			g[key].Merge(&group.Spend)
		}
	}
}

func (g groups) rows(dimensions ...string) []Group {
	rows := make([]Group, 0, len(g))
	for _, group := range g {
		rows = append(rows, *group)
	}
	byTime := len(dimensions) > 0 && (periodNamed(dimensions[0]) != nil || dimensions[0] == blockDimension)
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

// groupOf returns the group that has some values. Neighbouring calls mostly share one.
func (g *grouper) groupOf(values []string) *Group {
	if g.last != nil && slices.Equal(g.last.Values, values) {
		return g.last
	}
	key := GroupKey(values)
	if g.last = g.groups[key]; g.last == nil {
		g.last = &Group{Values: slices.Clone(values)}
		g.groups[key] = g.last
	}
	return g.last
}

// GroupKey returns the values of a group as one string, by which a map can find the group.
func GroupKey(values []string) string { return strings.Join(values, "\x00") }
