package analyze

import "sync"

// splits is the fold of the two splits of a bill: by activity and by context. Both need the replay.
type splits struct {
	activities activitySums
	context    contextSums
}

func (s *splits) Add(p *Picked) {
	s.activities.add(p)
	s.context.add(p)
}

func (s *splits) Merge(other *splits) {
	s.activities.merge(&other.activities)
	s.context.merge(&other.context)
}

// joinSplits has a pass work out the view's splits, unless they are known.
func (v *View) joinSplits(pass *Pass) func() *splits {
	if known := v.splits.Load(); known != nil {
		return func() *splits { return known }
	}
	fold := Join(pass, v, func() *splits { return &splits{activities: newActivitySums(), context: newContextSums()} })
	return sync.OnceValue(func() *splits {
		sums := fold()
		sums.context.name()
		v.splits.Store(sums)
		return sums
	})
}

func (v *View) split() *splits { return v.joinSplits(new(Pass))() }
