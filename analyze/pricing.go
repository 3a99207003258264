package analyze

import (
	"cmp"
	"slices"

	"github.com/convo/convo/analyze/price"
	"github.com/convo/convo/analyze/timeline"
	"github.com/convo/convo/parse/transcript"
)

// A plan is what the calls made under one setting in one strand have in common.
type plan struct {
	*transcript.Setting
	strand *strand
	// stamp is that of the export that brought the calls to the bill.
	stamp *transcript.Stamp
	// model is the id as logged, or the assumed one where none was.
	model string
	// tariff is nil for a model without a price.
	tariff *price.Tariff
}

type tariffID struct{ model, tier, region string }

func (b *builder) tariff(id tariffID) *price.Tariff {
	tariff, known := b.tariffs[id]
	if !known && b.options.Prices != nil && id.model != "" {
		tariff = b.options.Prices.Tariff(id.model, id.tier, id.region)
		b.tariffs[id] = tariff
	}
	return tariff
}

func (o *Options) canonical(model string) string {
	if o.Prices == nil {
		return model
	}
	return o.Prices.Canonical(model)
}

func (b *builder) planFor(s *strand, setting *transcript.Setting) plan {
	model := cmp.Or(setting.Model, b.options.AssumeModel)
	return plan{
		Setting: setting, strand: s, stamp: &s.Stamp, model: model,
		tariff: b.tariff(tariffID{model, setting.Tier, setting.Region}),
	}
}

// itemised returns an entry's cost by kind of token. It is all zero unless the table priced it.
func (e *entry) itemised() price.Cost { return e.costOf(&e.call.Usage) }

// costOf returns what the entry would have cost with other usage.
func (e *entry) costOf(u *transcript.Usage) price.Cost {
	if e.plan.tariff == nil || e.call.Flags&transcript.Undivided != 0 {
		return price.Cost{}
	}
	return e.plan.tariff.Cost(e.call.Time, u, timeline.PromptSize(e.call), int64(e.call.Searches))
}

// doubt says why the table's price for an entry is an estimate, if it is one.
func (e *entry) doubt() price.Doubt {
	return e.plan.tariff.Doubt(e.call.Time, &e.call.Usage, timeline.PromptSize(e.call))
}

// priceEntries gives each entry its cost, and marks what makes a figure less than sure.
func (b *builder) priceEntries() {
	for i := range b.entries {
		e := &b.entries[i]
		b.inferTier(e)
		e.price()
		s, at := e.turn.session, e.call.Time
		if e.call.Flags&transcript.Withheld != 0 {
			e.flags |= entryWithheld
		}
		if e.lacksInput() || e.call.Flags&(transcript.Unfinished|transcript.Interrupted) == transcript.Unfinished && !s.covers(at) && !e.wasStopped() {
			e.flags |= entryShort
		}
		if timeline.CanFollow(e.plan.strand.Thread) {
			e.flags |= entryCacheKnown
		}
		if s.lastEntry == transcript.None || at >= b.entries[s.lastEntry].call.Time {
			s.lastEntry = int32(i)
		}
		if at == 0 {
			b.undated = true
		} else {
			b.first, b.last = min(cmp.Or(b.first, at), at), max(b.last, at)
		}
		b.bill += float64(e.cost)
		b.unpriced = b.unpriced || !e.is(entryPriced)
	}
	for _, c := range b.conversations {
		if c.session != nil {
			b.priceOpening(c)
			c.markShortTurns()
		}
	}
}

// lacksInput reports whether a finished reply was logged without any input, as some gateways do. Every
// request has a prompt, so its cost is too low, unless that cost is the agent's own figure.
func (e *entry) lacksInput() bool {
	const excused = transcript.Unfinished | transcript.Interrupted | transcript.Undivided
	return e.call.Usage.Prompt() == 0 && e.call.Grain == transcript.GrainCall && e.call.Flags&excused == 0 && !e.is(entryStated)
}

// wasStopped reports whether the call is the last of a subagent that its parent stopped.
func (e *entry) wasStopped() bool {
	sp := e.conversation().spawn
	return sp != nil && sp.State == transcript.StateStopped && int(e.index) == len(e.plan.strand.Calls)-1
}

func (e *entry) price() {
	switch {
	case e.plan.tariff != nil && e.call.Flags&transcript.Undivided == 0:
		e.cost = e.itemised().Total()
		e.flags |= entryPriced
		if e.doubt() != "" || e.plan.Model == "" {
			e.flags |= entryEstimated
		}
	case e.call.Stated > 0:
		e.cost = e.call.Stated
		e.flags |= entryPriced | entryStated
	}
}

func (c *conversation) markShortTurns() {
	c.covered = c.missing && c.session.covers(c.start)
	switch {
	case c.parent != nil:
		c.turn.short = c.turn.short || c.missing && !c.covered || c.incomplete != ""
	case c.incomplete != "":
		for _, t := range c.session.turns {
			t.short = true
		}
		if c.session.prelude != nil {
			c.session.prelude.short = true
		}
	}
}

// priceOpening splits a conversation's first call into what was injected and what was typed.
func (b *builder) priceOpening(c *conversation) {
	s := stated(c, func(s *strand) *strand {
		if s.worked && !s.Sidecar && len(s.Calls) > 0 {
			return s
		}
		return nil
	})
	if s == nil || c.forked || s.Base.Thread != "" {
		return
	}
	first := slices.IndexFunc(s.Calls, func(call transcript.Call) bool { return timeline.SendsConversation(s.Thread, &call) })
	if first < 0 || b.owned(s, first) == nil || s.Calls[first].Purpose != transcript.PurposeWork {
		return
	}
	c.opening = s.entryOf[first]
	opening := timeline.MeasureOpening(s.Thread, first, b.timelineCall(c.opening, true))
	c.typedTokens, b.entries[c.opening].injected = opening.Typed, opening.Injected
}
