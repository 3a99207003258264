package analyze

import (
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

// add takes in a share of an entry.
func (s *Spend) add(e *entry, share share) {
	s.Cost += share.cost
	s.Priced = s.Priced || e.is(entryPriced)
	s.Estimated = s.Estimated || e.is(entryEstimated)
	s.LowerBound = s.LowerBound || e.is(entryShort) || e.turn.short
	if !share.whole {
		return
	}
	total := e.call.Usage.Total()
	s.TotalTokens += total
	s.cacheKnown = s.cacheKnown || e.is(entryCacheKnown)
	if e.call.Grain == transcript.GrainCall {
		s.Calls++
	}
	if e.call.Flags&transcript.Undivided == 0 {
		addUsage(&s.Tokens, &e.call.Usage, 1)
	} else if total == 0 {
		s.uncounted = true
	}
	if !e.is(entryPriced) {
		s.UnpricedTokens += total
	}
}

// addCall is add for a row that stands for the call alone, from which nothing is missing merely
// because something else in its turn is.
func (s *Spend) addCall(e *entry, share share) {
	short := s.LowerBound || e.is(entryShort) || e.conversation().incomplete != ""
	s.add(e, share)
	s.LowerBound = short
}

func (s *Spend) merge(other *Spend) {
	s.Calls += other.Calls
	addUsage(&s.Tokens, &other.Tokens, 1)
	s.TotalTokens += other.TotalTokens
	s.Cost += other.Cost
	s.UnpricedTokens += other.UnpricedTokens
	s.Priced = s.Priced || other.Priced
	s.Estimated = s.Estimated || other.Estimated
	s.LowerBound = s.LowerBound || other.LowerBound
	s.uncounted, s.cacheKnown = s.uncounted || other.uncounted, s.cacheKnown || other.cacheKnown
}

func addUsage(sum, u *transcript.Usage, sign int64) {
	sum.Input += sign * u.Input
	sum.CacheRead += sign * u.CacheRead
	sum.CacheWrite5m += sign * u.CacheWrite5m
	sum.CacheWrite1h += sign * u.CacheWrite1h
	sum.Output += sign * u.Output
	sum.Reasoning += sign * u.Reasoning
}
