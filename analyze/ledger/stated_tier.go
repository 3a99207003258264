package ledger

import "github.com/convo/convo/parse/transcript"

// inferTier gives a call the service tier that its stated cost reveals. Some clients log no tier, but
// apply it to the cost that they state. Only a cost that is exactly that tier's counts as evidence.
func (b *builder) inferTier(e *Entry) {
	if e.Call.Stated == 0 || e.Terms.Tariff == nil || e.Terms.Tier != "" || e.Call.Grain != transcript.GrainCall {
		return
	}
	if b.isStatedCost(e) {
		return
	}
	for _, tier := range [...]string{"priority", "flex"} {
		tiered := *e.Terms
		tiered.Tariff = b.tariff(tariffID{tiered.ModelID, tier, tiered.Region})
		if b.isStatedCost(&Entry{Call: e.Call, Terms: &tiered}) {
			tiered.Setting = new(*tiered.Setting)
			tiered.Tier, e.Terms = tier, new(tiered)
			return
		}
	}
}

// isStatedCost compares a call's list price with what its client stated, which no discount has lowered.
func (b *builder) isStatedCost(e *Entry) bool {
	const rounding = 1e-5
	list, stated := float64(e.Itemised().Total())/(1-b.options.Prices.Discount()), float64(e.Call.Stated)
	return list > stated*(1-rounding) && list < stated*(1+rounding)
}
