package analyze

import "github.com/convo/convo/parse/transcript"

// inferTier gives a call the service tier that its stated cost reveals. Some clients log no tier, but
// apply it to the cost that they state. Only a cost that is exactly that tier's counts as evidence.
func (b *builder) inferTier(e *entry) {
	if e.call.Stated == 0 || e.plan.tariff == nil || e.plan.Tier != "" || e.call.Grain != transcript.GrainCall {
		return
	}
	if b.isStatedCost(e) {
		return
	}
	for _, tier := range [...]string{"priority", "flex"} {
		tiered := *e.plan
		tiered.tariff = b.tariff(tariffID{tiered.model, tier, tiered.Region})
		if b.isStatedCost(&entry{call: e.call, plan: &tiered}) {
			tiered.Setting = new(*tiered.Setting)
			tiered.Tier, e.plan = tier, new(tiered)
			return
		}
	}
}

// isStatedCost compares a call's list price with what its client stated, which no discount has lowered.
func (b *builder) isStatedCost(e *entry) bool {
	const rounding = 1e-5
	list, stated := float64(e.itemised().Total())/(1-b.options.Prices.Discount()), float64(e.call.Stated)
	return list > stated*(1-rounding) && list < stated*(1+rounding)
}
