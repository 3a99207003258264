package analyze

import (
	"cmp"

	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/parse/transcript"
)

// Spend is a sum of usage and of its cost.
type Spend struct {
	// Calls leaves out usage that is known only for a whole turn or session.
	Calls  int
	Tokens transcript.Usage
	// TotalTokens also holds tokens that a source gave only as one sum.
	TotalTokens int64
	// Cost is that of the priced usage. Priced is false where there is none, and the cost is then unknown.
	Cost           transcript.Money
	Priced         bool
	UnpricedTokens int64
	// Estimated says that some price is a guess, and LowerBound that some usage was not logged.
	Estimated, LowerBound bool

	// uncounted says that some of the work was logged without any count of tokens.
	uncounted bool
	// cacheKnown says that some of it is from a source that counts cached tokens apart.
	cacheKnown bool
}

// Counted reports whether the tokens and calls are known. They are not where work was done and the
// source counted none of it.
func (s *Spend) Counted() bool { return !s.uncounted || s.Calls > 0 || s.TotalTokens > 0 }

// CacheCounted reports whether it is known how much was read from a cache.
func (s *Spend) CacheCounted() bool { return s.Counted() && (s.cacheKnown || s.TotalTokens == 0) }

// Add takes in a share of an entry.
func (s *Spend) Add(e *ledger.Entry, share Share) {
	s.Cost += share.Cost
	s.Priced = s.Priced || e.Is(ledger.Priced)
	s.Estimated = s.Estimated || e.Is(ledger.Estimated)
	s.LowerBound = s.LowerBound || e.Is(ledger.Undercounted) || e.Turn.Undercounted
	if !share.Counts {
		return
	}
	total := e.Call.Usage.Total()
	s.TotalTokens += total
	s.cacheKnown = s.cacheKnown || e.Is(ledger.CacheKnown)
	if e.Call.Grain == transcript.GrainCall {
		s.Calls++
	}
	if e.Call.Flags&transcript.Undivided == 0 {
		s.Tokens.Add(&e.Call.Usage)
	} else if total == 0 {
		s.uncounted = true
	}
	if !e.Is(ledger.Priced) {
		s.UnpricedTokens += total
	}
}

// IsLowerBound reports whether usage is missing from a call itself, and not merely from its turn.
func IsLowerBound(e *ledger.Entry) bool {
	return e.Is(ledger.Undercounted) || e.Conversation().Incomplete != ""
}

// AddCall is Add for a row that stands for the call alone.
func (s *Spend) AddCall(e *ledger.Entry, share Share) {
	short := s.LowerBound || IsLowerBound(e)
	s.Add(e, share)
	s.LowerBound = short
}

// Merge takes in another sum.
func (s *Spend) Merge(other *Spend) {
	s.Calls += other.Calls
	s.Tokens.Add(&other.Tokens)
	s.TotalTokens += other.TotalTokens
	s.Cost += other.Cost
	s.UnpricedTokens += other.UnpricedTokens
	s.Priced = s.Priced || other.Priced
	s.Estimated = s.Estimated || other.Estimated
	s.LowerBound = s.LowerBound || other.LowerBound
	s.uncounted, s.cacheKnown = s.uncounted || other.uncounted, s.cacheKnown || other.cacheKnown
}

// compareSpend puts the most expensive first, and the largest among those of equal cost.
func compareSpend(a, b *Spend) int {
	return cmp.Or(cmp.Compare(b.Cost, a.Cost), cmp.Compare(b.TotalTokens, a.TotalTokens))
}
