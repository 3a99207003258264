package current

import (
	"cmp"
	"slices"
	"time"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/analyze/timeline"
	"github.com/convo/convo/parse/transcript"
)

// A sessionCache is what a session's own calls say of its prompt cache.
type sessionCache struct {
	// last is the latest call, or nil if there is none.
	last *ledger.Entry
	// lifetime is how long the cache outlives a call, or 0 where nothing shows that there is one.
	// written is the lifetime that writes are billed for, or 0 where they are billed as plain input.
	lifetime, written timeline.Lifetime
}

func cacheOf(p *analyze.Picked, s *ledger.Session, options *ledger.Options) sessionCache {
	var c sessionCache
	var read bool
	for _, i := range p.EntriesOf(s) {
		e := &p.Family.Entries[i]
		if e.Conversation() != s.Conversation || e.Call.Purpose != transcript.PurposeWork || c.last != nil && e.Call.Time < c.last.Call.Time {
			continue
		}
		c.last, read = e, read || e.Call.Usage.CacheRead > 0
		c.written = c.written.After(&e.Call.Usage)
	}
	if fixed := options.Clients[s.Agent].CacheLifetime; fixed > 0 {
		c.lifetime = timeline.Lifetime(fixed.Milliseconds())
	} else if read || c.written > 0 {
		c.written = cmp.Or(c.written, timeline.FiveMinutes)
		c.lifetime = c.written
	}
	return c
}

// expires returns when the prompt leaves the cache, or 0 if that is unknown.
func (c *sessionCache) expires() transcript.Time {
	if c.last == nil || c.last.Call.Time == 0 || c.lifetime == 0 {
		return 0
	}
	return c.last.Call.Time + transcript.Time(c.lifetime)
}

// miss returns the usage of a prompt of which the cache has nothing.
func (c *sessionCache) miss(tokens int64) *transcript.Usage {
	switch c.written {
	case timeline.OneHour:
		return &transcript.Usage{CacheWrite1h: tokens}
	case timeline.FiveMinutes:
		return &transcript.Usage{CacheWrite5m: tokens}
	default:
		return &transcript.Usage{Input: tokens}
	}
}

// A Resend is the sending of a whole conversation once more, after its cache has expired.
type Resend struct {
	// Idle is the time since the last call.
	Idle   time.Duration
	Tokens int64
	// Cost is that of the prompt alone, and WarmCost what reading it from the cache would have cost.
	Cost, WarmCost transcript.Money
}

// ResendOf returns what a session's next prompt would send again, or nil if its cache is not known to
// have expired or its model has no price. model is the one to send it to, or empty for the last one.
func ResendOf(l *ledger.Ledger, session *Standing, now transcript.Time, model string) *Resend {
	if session.CacheExpires == 0 || now <= session.CacheExpires {
		return nil
	}
	f, s := findSession(l, session.ID)
	if s == nil {
		return nil
	}
	p := analyze.Whole(f)
	cache := cacheOf(p, s, &l.Options)
	if cache.last == nil || now <= cache.expires() {
		return nil
	}
	terms := cache.last.Terms
	tariff := terms.Tariff
	if model != "" && l.Options.Canonical(model) != l.Options.Canonical(terms.ModelID) && l.Options.Prices != nil {
		tariff = cmp.Or(l.Options.Prices.Tariff(model, terms.Tier, terms.Region), tariff)
	}
	if tariff == nil {
		return nil
	}
	tokens := nextPromptSize(f, cache.last)
	return &Resend{
		Idle:     time.Duration(now-cache.last.Call.Time) * time.Millisecond,
		Tokens:   tokens,
		Cost:     tariff.Cost(now, cache.miss(tokens), tokens, 0).Total(),
		WarmCost: tariff.Cost(now, &transcript.Usage{CacheRead: tokens}, tokens, 0).Total(),
	}
}

// nextPromptSize follows the conversation from its last call to its end. Where several threads hold that
// call, as a backup and the live file do, it takes the smallest size: an old copy may lack a compaction.
func nextPromptSize(f *ledger.Family, last *ledger.Entry) int64 {
	var sizes []int64
	measurer := timeline.NewMeasurer()
	for conversation, steps := range f.Timelines(measurer) {
		holdsLast := false
		for step := range steps {
			holdsLast = holdsLast || step.Sent && step.Logged == last.Call
		}
		if holdsLast && conversation == last.Conversation() {
			sizes = append(sizes, measurer.NextSize())
		}
	}
	if sizes == nil {
		return timeline.PromptSize(last.Call)
	}
	return slices.Min(sizes)
}
