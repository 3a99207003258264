package analyze

import (
	"cmp"
	"math"
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// How long a prompt stays in the cache, in milliseconds.
const (
	shortLifetime = 5 * 60 * 1000
	longLifetime  = 60 * 60 * 1000
)

// The causes of a cache miss.
const (
	causePause   = "pause"
	causeModel   = "model_switch"
	causeChange  = "context_changed"
	causeUnknown = "unknown"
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

// A reuse is what one call could have read from the cache.
type reuse struct {
	family *family
	entry  *entry
	// reusable is 0 where the call began a context.
	reusable int64
	idle     transcript.Elapsed
	// cause is empty for a hit.
	cause string
	extra transcript.Money
}

type cacheStudy struct {
	misses []reuse
	extra  transcript.Money
}

func (v *View) studyCache() *cacheStudy {
	study := &cacheStudy{}
	for _, f := range v.families {
		v.eachReuse(f, func(r *reuse) {
			if r.cause != "" {
				study.misses, study.extra = append(study.misses, *r), study.extra+r.extra
			}
		})
	}
	slices.SortStableFunc(study.misses, func(a, b reuse) int {
		if a.extra != b.extra {
			return cmp.Compare(b.extra, a.extra)
		}
		return cmp.Or(cmp.Compare(a.entry.call.Time, b.entry.call.Time), compareTurns(a.entry.turn, b.entry.turn))
	})
	return study
}

// eachReuse visits each picked call that carries on from an earlier call of its conversation.
func (v *View) eachReuse(f *family, visit func(*reuse)) {
	for _, c := range f.conversations {
		for _, s := range c.strands {
			if s.worked && !s.Sidecar && !s.lacksContext() {
				v.followCache(f, s, visit)
			}
		}
	}
}

func (v *View) followCache(f *family, s *strand, visit func(*reuse)) {
	previous, kept := f.beforeRevert(s)
	var r reuse
	lifetime, changed := int64(shortLifetime), false
	arrivals, compactions, rewinds, clearings := s.Arrivals, s.Compactions, s.Rewinds, s.Clearings
	for i := range s.Calls {
		e := &f.entries[s.entryOf[i]]
		if e.call.Purpose != transcript.PurposeWork || e.call.Grain != transcript.GrainCall {
			continue
		}
		for ; len(arrivals) > 0 && int(arrivals[0].Calls) <= i; arrivals = arrivals[1:] {
			changed = changed || changesSetup(&arrivals[0])
		}
		for ; len(clearings) > 0 && int(clearings[0].At.Calls) <= i; clearings = clearings[1:] {
			changed = true
		}
		for ; len(compactions) > 0 && int(compactions[0].At.Calls) <= i; compactions = compactions[1:] {
			previous = nil
		}
		reusable := min(promptSize(e.call), kept)
		for ; len(rewinds) > 0 && int(rewinds[0].At.Calls) <= i; rewinds = rewinds[1:] {
			if to := int(rewinds[0].To.Calls); to > 0 && to <= i {
				reusable = min(reusable, promptSize(&s.Calls[to-1]))
			} else {
				previous = nil
			}
		}
		if previous != nil && previous.conversation() == s.conversation && f.owned(s, i) != nil && v.pick(f, s.entryOf[i]).whole {
			r = reuse{family: f, entry: e, reusable: min(reusable, promptSize(previous.call)), idle: transcript.Between(previous.call.Time, e.call.Time)}
			r.judge(previous, lifetime, changed)
			visit(&r)
		}
		if u := &e.call.Usage; u.CacheWrite1h > 0 {
			lifetime = longLifetime
		} else if u.CacheWrite5m > 0 {
			lifetime = shortLifetime
		}
		previous, changed, kept = e, false, math.MaxInt64
	}
}

// beforeRevert returns the last call of the strand that s reverts, and how much of its prompt
// s kept. The call is nil where s begins a context.
func (f *family) beforeRevert(s *strand) (last *entry, kept int64) {
	base, at := f.baseOf(s)
	if base == nil || base.conversation != s.conversation || !base.worked || at.Calls == 0 || int(at.Calls) > len(base.Calls) ||
		slices.ContainsFunc(base.Compactions, func(c transcript.Compaction) bool { return c.At.Calls >= at.Calls }) {
		return nil, math.MaxInt64
	}
	return &f.entries[base.entryOf[len(base.Calls)-1]], promptSize(&base.Calls[at.Calls-1])
}

// changesSetup reports whether an arrival alters the tools or the instructions.
func changesSetup(a *transcript.Arrival) bool {
	return a.Flags&transcript.Changed != 0 || a.Part == transcript.PartToolDefinitions || a.Part == transcript.PartInstructions
}

// judge decides whether a call missed the cache, and why.
func (r *reuse) judge(previous *entry, lifetime int64, changed bool) {
	// A shorter prompt is not cached, unless its usage says otherwise.
	const leastCached = 1024
	e, before := r.entry, &previous.call.Usage
	uncached := before.Prompt() == before.Input
	if uncached && r.reusable < leastCached || e.call.Usage.CacheRead*2 >= r.reusable {
		return
	}
	hit := r.asHit()
	r.extra = e.itemised().Total() - e.costOf(&hit).Total()
	if r.extra <= 0 && uncached {
		// Nothing shows that this model has a cache at all.
		return
	}
	idle, _ := r.idle.Millis()
	switch {
	case e.call.Miss != transcript.MissUnlogged:
		r.cause = e.call.Miss.String()
	case e.plan.model != previous.plan.model:
		r.cause = causeModel
	case idle > lifetime:
		r.cause = causePause
	case changed:
		r.cause = causeChange
	default:
		r.cause = causeUnknown
	}
}

// asHit returns the call's usage had it read all that it could.
func (r *reuse) asHit() transcript.Usage {
	u := r.entry.call.Usage
	for _, paid := range [...]*int64{&u.CacheWrite1h, &u.CacheWrite5m, &u.Input} {
		moved := max(0, min(*paid, r.reusable-u.CacheRead))
		*paid, u.CacheRead = *paid-moved, u.CacheRead+moved
	}
	return u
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

func (v *View) missRow(r reuse) Miss {
	e := r.entry
	row := Miss{
		Call: e.id(), Session: e.turn.session.ID, Subagent: e.conversation().subagentID(), Model: e.plan.model,
		Turn: int(e.turn.number), Time: e.call.Time, Cause: r.cause, Idle: r.idle,
		RewrittenTokens: r.reusable - e.call.Usage.CacheRead, Extra: r.extra,
	}
	row.addCall(e, v.shareOf(r.family, e))
	return row
}
