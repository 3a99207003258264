package gate

import (
	"math/big"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/parse/transcript"
)

// A Bill is what is known of some runs: those under test, or those of a baseline.
type Bill struct {
	analyze.Totals
	// TopSession is the highest cost of one session, with what is unlogged.
	TopSession transcript.Money
	// Warnings are the kinds of the warnings that may bear on the figures.
	Warnings []string
}

// BillOf sums a view up. The sources are at least those of its own that have problems.
func BillOf(v *analyze.View, sources []*transcript.Transcript) *Bill {
	top := analyze.Sum(v, func() *topSession { return new(topSession) })
	return &Bill{Totals: v.Totals(), TopSession: top.cost, Warnings: relevantKinds(v.Warnings(), sources)}
}

// topSession finds the highest cost of one session, with what is unlogged.
type topSession struct{ cost transcript.Money }

func (t *topSession) Add(p *analyze.Picked) {
	for _, sums := range p.Sessions() {
		t.cost = max(t.cost, sums.Cost+sums.Unlogged)
	}
}

func (t *topSession) Merge(other *topSession) { t.cost = max(t.cost, other.cost) }

// Total returns the known part of a metric. It is nil if nothing is known.
func (b *Bill) Total(metric Metric) *big.Rat {
	switch {
	case b.unused(metric), metric == Cost && !b.Priced && b.Unlogged == 0:
		return nil
	case metric == Tokens:
		return whole(b.TotalTokens)
	default:
		return new(big.Rat).Add(whole(b.Cost), whole(b.Unlogged))
	}
}

// Mean returns the known part of a metric for each session. It is nil if nothing is known.
func (b *Bill) Mean(metric Metric) *big.Rat {
	total := b.Total(metric)
	if total == nil {
		return nil
	}
	return total.Quo(total, whole(b.Sessions))
}

// CachedShare returns the share of the tokens sent that were read from the cache. It is nil if none were sent.
func (b *Bill) CachedShare() *big.Rat {
	if b.Tokens.Prompt() <= 0 {
		return nil
	}
	return big.NewRat(b.Tokens.CacheRead, b.Tokens.Prompt())
}

// unused reports whether no usage was seen. An agent may state a cost and give no tokens.
func (b *Bill) unused(metric Metric) bool {
	return b.Sessions == 0 || b.TotalTokens == 0 && (metric == Tokens || b.Cost == 0 && b.Unlogged == 0)
}

// Change returns how far after is above before, as a share of it. It is nil if there is no such share.
func Change(before, after *big.Rat) *big.Rat {
	switch {
	case before == nil || after == nil:
		return nil
	case before.Cmp(after) == 0:
		return new(big.Rat)
	case before.Sign() == 0:
		return nil
	}
	change := new(big.Rat).Sub(after, before)
	return change.Quo(change, before)
}
