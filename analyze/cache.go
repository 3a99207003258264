package analyze

import (
	"cmp"
	"slices"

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
	// Misses are dearest first.
	Misses Rows[Miss]
}

// A miss is a picked call that missed the cache.
type miss struct {
	family *family
	entry  *entry
	timeline.Reuse
	extra transcript.Money
}

// missOf returns the miss of a step, if it is one. A miss goes with the share under which its call counts.
func missOf(f *family, step *timeline.Step, picked share) (miss, bool) {
	if step.Reuse.Cause == "" || !picked.whole {
		return miss{}, false
	}
	return miss{f, &f.entries[step.Entry], step.Reuse, step.MissCost()}, true
}

func compareMisses(a, b miss) int {
	if a.extra != b.extra {
		return cmp.Compare(b.extra, a.extra)
	}
	return cmp.Or(cmp.Compare(a.entry.call.Time, b.entry.call.Time), compareTurns(a.entry.turn, b.entry.turn), cmp.Compare(a.entry.index, b.entry.index))
}

type cacheStudy struct {
	misses []miss
	extra  transcript.Money
}

func (v *View) studyCache() *cacheStudy {
	study := &cacheStudy{misses: v.carry().misses}
	slices.SortFunc(study.misses, compareMisses)
	for i := range study.misses {
		study.extra += study.misses[i].extra
	}
	return study
}

// eachStep visits the steps of a family's picked calls.
func (v *View) eachStep(f *family, m *timeline.Measurer, visit func(*timeline.Step, share)) {
	for _, steps := range f.timelines(m) {
		for step := range steps {
			if picked := v.pick(f, step.Entry); step.Own && picked.any {
				visit(step, picked)
			}
		}
	}
}

// Cache finds the misses, and weighs the two lifetimes against each other.
func (v *View) Cache() Cache {
	study, totals := v.cache(), v.Totals()
	cache := Cache{Extra: study.extra, Misses: rowsOf(study.misses, v.missRow)}
	if prompt := totals.Tokens.Prompt(); prompt > 0 && totals.CacheCounted() {
		cache.HitRate = new(float64(totals.Tokens.CacheRead) / float64(prompt))
	}
	if change, cached := v.uncachedChange(); cached {
		cache.IfUncached = new(totals.Cost + change)
	}
	if short, long, offered := v.lifetimeChanges(); offered {
		cache.If5m, cache.If1h = new(totals.Cost+short), new(totals.Cost+long)
	}
	return cache
}

func (v *View) missRow(r miss) Miss {
	e := r.entry
	row := Miss{
		Call: e.id(), Session: e.turn.session.ID, Subagent: e.conversation().subagentID(), Model: e.plan.model,
		Turn: int(e.turn.number), Time: e.call.Time, Cause: string(r.Cause), Idle: r.Idle,
		RewrittenTokens: r.Reusable - e.call.Usage.CacheRead, Extra: r.extra,
	}
	row.addCall(e, v.shareOf(r.family, e))
	return row
}
