package analyze

import (
	"github.com/convo/convo/analyze/timeline"
	"github.com/convo/convo/parse/transcript"
)

// lifetimeChanges returns by how much the bill would change had every cache write been for five
// minutes, or for an hour, and whether any picked call had that choice.
func (v *View) lifetimeChanges() (short, long transcript.Money, offered bool) {
	m := timeline.NewMeasurer()
	for _, f := range v.families {
		v.eachStep(f, m, func(step *timeline.Step, picked share) {
			if picked.whole && step.OffersLifetimes() {
				offered = true
				short += changeWithLifetime(*step, timeline.FiveMinutes)
				long += changeWithLifetime(*step, timeline.OneHour)
			}
		})
	}
	return short, long, offered
}

func changeWithLifetime(step timeline.Step, lifetime timeline.Lifetime) transcript.Money {
	step.CacheFor(lifetime)
	return step.Cost() - step.Billed
}

// uncachedChange returns by how much the bill would change had every prompt been plain input, and
// whether any picked call with a price used a cache.
func (v *View) uncachedChange() (change transcript.Money, cached bool) {
	for _, f := range v.families {
		for e, s := range v.picked(f) {
			if u := &e.call.Usage; s.whole && e.plan.tariff != nil && u.Prompt() > u.Input {
				change, cached = change+e.costOf(&transcript.Usage{Input: u.Prompt(), Output: u.Output}).Total()-e.itemised().Total(), true
			}
		}
	}
	return change, cached
}
