package ledger

import "github.com/convo/convo/parse/transcript"

// inferTier gives a call the service tier that its stated cost reveals. Some clients log no tier, but
// apply it to the cost that they state. Only an exact match counts as evidence: the tier's price, or
// twice the standard price, which is what some clients state for the priority tier of every model.
func (b *builder) inferTier(e *Entry) {
	if e.Call.Stated == 0 || e.Terms.Tariff == nil || e.Terms.Tier != "" || e.Call.Grain != transcript.GrainCall {
		return
	}
	standard := e.Itemised().Total()
	if b.isStatedCost(e, standard) {
		return
	}
	for _, tier := range [...]string{"priority", "flex"} {
		tiered := *e.Terms
		tiered.Tariff = b.tariff(tariffID{tiered.ModelID, tier, tiered.Region})
		cost := (&Entry{Call: e.Call, Terms: &tiered}).Itemised().Total()
		nearDouble := cost > standard && cost < 3*standard
		if b.isStatedCost(e, cost) || nearDouble && b.isStatedCost(e, 2*standard) {
			tiered.Setting = new(*tiered.Setting)
			tiered.Tier, e.Terms = tier, new(tiered)
			return
		}
	}
}

// isStatedCost compares a price with what a call's client stated, which no discount has lowered.
func (b *builder) isStatedCost(e *Entry, cost transcript.Money) bool {
	const rounding = 1e-5
	list, stated := float64(cost)/(1-b.options.Prices.Discount()), float64(e.Call.Stated)
	return list > stated*(1-rounding) && list < stated*(1+rounding)
}
