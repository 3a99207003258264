package analyze

import (
	"iter"

	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/analyze/timeline"
	"github.com/convo/convo/parse/transcript"
)

// A Miss is a call that read from the cache less than half of what the call before it had sent.
// A first call, a compaction and the call after one are never misses. Spend is the call's.
type Miss struct {
	Spend
	Call, Session, Subagent, Model string
	Turn                           int
	Time                           transcript.Time
	// Cause is "pause", "model_switch", "context_changed" or "unknown".
	Cause           string
	Idle            transcript.Elapsed
	RewrittenTokens int64
	// Extra is what the call cost over a hit.
	Extra transcript.Money
}

// Cache is how the prompt cache served the picked calls.
type Cache struct {
	// HitRate is the share of prompt tokens that were read from the cache, or nil if that is unknown.
	HitRate *float64
	// Extra is what all the misses cost over hits.
	Extra transcript.Money
	// If5m and If1h estimate the bill had every write been for that long. They are nil unless a
	// model offers both lifetimes.
	If5m, If1h *transcript.Money
	// IfUncached is the bill had nothing been read from or written to a cache, or nil if nothing was.
	IfUncached *transcript.Money
	// Misses are most expensive first.
	Misses Rows[Miss]
}

// A miss is a picked call that missed the cache.
type miss struct {
	entry *ledger.Entry
	timeline.Reuse
	extra transcript.Money
}

// Cache finds the top misses, and weighs the two lifetimes against each other.
func (v *View) Cache(top int) Cache {
	study := Sum(v, func() *cacheStudy { return &cacheStudy{missSums: newMissSums(top)} })
	cache, totals := Cache{Extra: study.extra, Misses: study.rows.result()}, v.Totals()
	if prompt := totals.Tokens.Prompt(); prompt > 0 && totals.CacheCounted() {
		cache.HitRate = new(float64(totals.Tokens.CacheRead) / float64(prompt))
	}
	if study.cached {
		cache.IfUncached = new(totals.Cost + study.uncached)
	}
	if study.offered {
		cache.If5m, cache.If1h = new(totals.Cost+study.short), new(totals.Cost+study.long)
	}
	return cache
}

// missSums are the misses of a view.
type missSums struct {
	rows   ranking[Miss]
	extra  transcript.Money
	causes map[timeline.Cause]int64
}

func newMissSums(top int) missSums {
	return missSums{rows: ranking[Miss]{top: top}, causes: map[timeline.Cause]int64{}}
}

func (s *missSums) add(p *Picked) {
	for _, m := range p.carry().misses {
		s.extra += m.extra
		s.causes[m.Cause]++
		r := p.rankOfTurn(m.entry.Turn, [4]int64{-int64(m.extra), int64(m.entry.Call.Time)})
		if r.index = int64(m.entry.Index); s.rows.admits(&r) {
			s.rows.put(&r, func() Miss { return p.missRow(m) })
		}
	}
	s.rows.endFamily()
}

func (s *missSums) merge(other *missSums) {
	s.rows.merge(&other.rows)
	s.extra += other.extra
	addCounts(s.causes, other.causes)
}

// A cacheStudy is the misses, and by how much the bill would change under other ways of caching.
type cacheStudy struct {
	missSums
	// short and long are the change had every write been for five minutes, or for an hour. offered
	// says that some picked call had that choice.
	short, long transcript.Money
	offered     bool
	// uncached is the change had every prompt been plain input. cached says that some picked call
	// with a price used a cache.
	uncached transcript.Money
	cached   bool
}

func (s *cacheStudy) Add(p *Picked) {
	p.replay(func(step *timeline.Step, picked Share) {
		if picked.Counts && step.OffersLifetimes() {
			s.offered = true
			s.short += changeWithLifetime(*step, timeline.FiveMinutes)
			s.long += changeWithLifetime(*step, timeline.OneHour)
		}
	})
	s.add(p)
	for e, picked := range p.Calls() {
		if u := &e.Call.Usage; picked.Counts && e.Terms.Tariff != nil && u.Prompt() > u.Input {
			s.uncached += e.CostOf(&transcript.Usage{Input: u.Prompt(), Output: u.Output}).Total() - e.Itemised().Total()
			s.cached = true
		}
	}
}

func (s *cacheStudy) Merge(other *cacheStudy) {
	s.merge(&other.missSums)
	s.short, s.long, s.uncached = s.short+other.short, s.long+other.long, s.uncached+other.uncached
	s.offered, s.cached = s.offered || other.offered, s.cached || other.cached
}

func changeWithLifetime(step timeline.Step, lifetime timeline.Lifetime) transcript.Money {
	step.CacheFor(lifetime)
	return step.Cost() - step.Billed
}

// Misses yields the picked calls that missed the cache.
func (p *Picked) Misses() iter.Seq2[*ledger.Entry, Miss] {
	return func(yield func(*ledger.Entry, Miss) bool) {
		for _, m := range p.carry().misses {
			if !yield(m.entry, p.missRow(m)) {
				return
			}
		}
	}
}

func (p *Picked) missRow(r miss) Miss {
	e := r.entry
	row := Miss{
		Call: e.ID(), Session: e.Turn.Session.ID, Subagent: e.Conversation().SubagentID(), Model: e.Terms.ModelID,
		Turn: int(e.Turn.Number), Time: e.Call.Time, Cause: string(r.Cause), Idle: r.Idle,
		RewrittenTokens: r.Reusable - e.Call.Usage.CacheRead, Extra: r.extra,
	}
	row.AddCall(e, p.shareOf(e))
	return row
}
