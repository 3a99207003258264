// Package drivers says why a bill changed between two periods: more turns, more calls in a turn, more
// tokens in a call, or a higher price for a token.
package drivers

import (
	"math"
	"slices"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/parse/transcript"
)

// A Factor is one of the four figures whose product is a bill.
type Factor uint8

// The factors. Each is one count of [Work] divided by the count before it.
const (
	TurnCount Factor = iota
	CallsPerTurn
	TokensPerCall
	PricePerToken
	factorCount
)

// String returns the factor's name in reports.
func (f Factor) String() string {
	return [...]string{"turns", "calls_per_turn", "tokens_per_call", "usd_per_token"}[f]
}

// A Driver is a factor in two periods, and the part of the change in the bill that is due to it.
type Driver struct {
	Factor Factor
	// Previous and Current are nil where a period lacks a count that they need. A price is in dollars.
	Previous, Current *float64
	Delta             transcript.Money
}

// Work counts what a bill paid for.
type Work struct {
	Turns, Calls, Tokens int64
	Cost                 transcript.Money
}

// PricedWork leaves out the usage that has no price, which would otherwise look like a fall in
// prices. It reads the view again only if there is such usage.
func PricedWork(v *analyze.View) Work {
	totals := v.Totals()
	work := Work{Turns: int64(totals.Turns), Calls: int64(totals.Calls), Tokens: totals.TotalTokens - totals.UnpricedTokens, Cost: totals.Cost}
	if totals.UnpricedTokens > 0 {
		unpriced := analyze.Sum(v, func() *unpricedWork { return new(unpricedWork) })
		work.Turns, work.Calls = work.Turns-unpriced.turns, work.Calls-unpriced.calls
	}
	return work
}

// unpricedWork counts the calls that have no price, and the turns that have only such calls.
type unpricedWork struct{ turns, calls int64 }

func (u *unpricedWork) Add(p *analyze.Picked) {
	for e, share := range p.Calls() {
		if share.Counts && e.Call.Grain == transcript.GrainCall && !e.Is(ledger.Priced) {
			u.calls++
		}
	}
	for _, t := range p.Family.Turns {
		if sum := p.SumsOf(t); t.Number > 0 && !sum.Priced && sum.UnpricedTokens > 0 {
			u.turns++
		}
	}
}

func (u *unpricedWork) Merge(other *unpricedWork) {
	u.turns, u.calls = u.turns+other.turns, u.calls+other.calls
}

// counts has the numerator of each factor.
type counts [factorCount]float64

func (w Work) counts() counts {
	return counts{float64(w.Turns), float64(w.Calls), float64(w.Tokens), float64(w.Cost) / float64(transcript.Dollar)}
}

// lacks reports whether a count is zero although a later one is not, as when a source logs tokens and no calls.
func (c *counts) lacks(f Factor) bool {
	return c[f] == 0 && slices.ContainsFunc(c[f:], func(count float64) bool { return count > 0 })
}

func (c *counts) factor(f Factor) *float64 {
	switch {
	case c.lacks(f), f > TurnCount && c[f-1] == 0:
		return nil
	case f == TurnCount:
		return new(c[f])
	}
	return new(c[f] / c[f-1])
}

// Between shares the change from one bill to another among the factors. The parts add up to it exactly.
//
// Changing one factor after another would give a different answer for each order. So each factor
// gets a part in proportion to the logarithm of its own ratio, since those logarithms add up to that
// of the bills' ratio. This is known as the log-mean Divisia index.
func Between(previous, current Work) []Driver {
	before, now := previous.counts(), current.counts()
	drivers := make([]Driver, factorCount)
	for f := range factorCount {
		drivers[f] = Driver{Factor: f, Previous: before.factor(f), Current: now.factor(f)}
	}
	change := current.Cost - previous.Cost
	if previous.Cost == 0 || current.Cost == 0 {
		drivers[vanishedFactor(&before, &now)].Delta = change
		return drivers
	}
	mean, left, largest := logarithmicMean(previous.Cost, current.Cost), change, 0
	for i, logRatio := range logRatios(&before, &now) {
		drivers[i].Delta = transcript.Money(math.Round(mean * logRatio))
		if left -= drivers[i].Delta; drivers[i].Size() > drivers[largest].Size() {
			largest = i
		}
	}
	drivers[largest].Delta += left
	return drivers
}

// Size is the driver's Delta without its sign.
func (d *Driver) Size() transcript.Money { return max(d.Delta, -d.Delta) }

// vanishedFactor returns the factor that made one of two bills zero: the first whose count is zero
// in only one period. It is the turns if a period is empty, and the price if its tokens were free.
func vanishedFactor(before, now *counts) Factor {
	for f := range PricePerToken {
		if (before[f] == 0) != (now[f] == 0) && !before.lacks(f) && !now.lacks(f) {
			return f
		}
	}
	return PricePerToken
}

// logRatios returns the logarithm of each factor's ratio. A count that either period lacks is
// skipped, so that the next factor takes its part.
func logRatios(before, now *counts) (ratios [factorCount]float64) {
	earlierBase, laterBase := 1.0, 1.0
	for f := range factorCount {
		if before[f] > 0 && now[f] > 0 {
			ratios[f] = math.Log(now[f]/laterBase) - math.Log(before[f]/earlierBase)
			earlierBase, laterBase = before[f], now[f]
		}
	}
	return ratios
}

// logarithmicMean is the difference of two positive amounts divided by that of their logarithms.
func logarithmicMean(a, b transcript.Money) float64 {
	low, gap := float64(min(a, b)), float64(max(a, b)-min(a, b))
	if gap == 0 {
		return low
	}
	return gap / math.Log1p(gap/low)
}
