package ledger

import (
	"cmp"
	"math"
	"slices"

	"github.com/convo/convo/analyze/price"
	"github.com/convo/convo/analyze/timeline"
	"github.com/convo/convo/parse/transcript"
)

// Terms are what the calls made under one setting in one thread have in common.
type Terms struct {
	*transcript.Setting
	Thread *Thread
	// Stamp is that of the export that brought the calls to the bill.
	Stamp *transcript.Stamp
	// ModelID is the id as logged, or the assumed one where none was.
	ModelID string
	// Tariff is nil for a model without a price.
	Tariff *price.Tariff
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

func (b *builder) termsFor(s *Thread, setting *transcript.Setting) Terms {
	model := cmp.Or(setting.Model, b.options.AssumeModel)
	return Terms{
		Setting: setting, Thread: s, Stamp: &s.Stamp, ModelID: model,
		Tariff: b.tariff(tariffID{model, setting.Tier, setting.Region}),
	}
}

// Itemised returns an entry's cost by kind of token. It is all zero unless the table priced it.
func (e *Entry) Itemised() price.Cost { return e.CostOf(&e.Call.Usage) }

// CostOf returns what the entry would have cost with other usage.
func (e *Entry) CostOf(u *transcript.Usage) price.Cost {
	if e.Terms.Tariff == nil || !e.Call.IsPricedByTokens() {
		return price.Cost{}
	}
	return e.Terms.Tariff.Cost(e.Call.Time, u, timeline.PromptSize(e.Call), int64(e.Call.Searches))
}

// Doubt says why the table's price for an entry is an estimate, if it is one.
func (e *Entry) Doubt() price.Doubt {
	return e.Terms.Tariff.Doubt(e.Call.Time, &e.Call.Usage, timeline.PromptSize(e.Call))
}

// priceEntries gives each entry its cost, and marks what makes a figure less than sure.
func (b *builder) priceEntries() {
	for i := range b.Entries {
		e := &b.Entries[i]
		b.inferTier(e)
		e.price()
		s, at := e.Turn.Session, e.Call.Time
		if e.Call.Flags&transcript.Withheld != 0 {
			e.flags |= Withheld
		}
		if e.LacksInput() || e.lacksOutput() || e.Call.Flags&transcript.Partial != 0 {
			e.flags |= Undercounted
		}
		if timeline.CanFollow(e.Terms.Thread.Thread) && e.Call.Flags&transcript.CacheUnsplit == 0 {
			e.flags |= CacheKnown
		}
		if s.LastEntry == transcript.None || at >= b.Entries[s.LastEntry].Call.Time {
			s.LastEntry = int32(i)
		}
		unlogged := b.statedExcess(e)
		s.Unlogged += unlogged
		b.Bill += float64(e.Cost + unlogged)
		b.Unpriced = b.Unpriced || !e.Is(Priced)
	}
	for _, c := range b.Conversations {
		if c.Session != nil {
			b.priceOpening(c)
			c.markShortTurns()
		}
	}
}

// LacksInput reports whether a finished reply was logged without any input, as some gateways do. Every
// request has a prompt, so its cost is too low, unless that cost is the agent's own figure.
func (e *Entry) LacksInput() bool {
	const excused = transcript.Unfinished | transcript.Interrupted | transcript.Undivided
	// What a total holds beyond the calls may well be output alone, but a source's own sum of calls may not.
	replied := e.Call.Grain == transcript.GrainCall || e.Index != transcript.None && e.Call.Usage.Output > 0
	return e.Call.Usage.Prompt() == 0 && replied && e.Call.Flags&excused == 0 && !e.Is(statedCost)
}

// lacksOutput reports whether a reply ran to its end, and nothing holds its final output count.
func (e *Entry) lacksOutput() bool {
	return e.Call.Flags&(transcript.Unfinished|transcript.Interrupted) == transcript.Unfinished &&
		!e.Turn.Session.covers(e.Call.Time) && !e.wasStopped()
}

// statedExcess returns what the agent's own cost of a call holds beyond the price of the logged tokens.
// The agent knows nothing of the user's discount, so that is applied to its figure too.
func (b *builder) statedExcess(e *Entry) transcript.Money {
	const rounding = transcript.Dollar / 1_000_000
	if e.Call.Flags&transcript.StatesMore == 0 || e.Terms.Tariff == nil || e.Is(statedCost|Withheld) {
		return 0
	}
	if excess := transcript.Money(math.Round(float64(e.Call.Stated)*(1-b.options.Prices.Discount()))) - e.Cost; excess > rounding {
		return excess
	}
	return 0
}

// wasStopped reports whether the call is the last of a subagent that its parent stopped.
func (e *Entry) wasStopped() bool {
	sp := e.Conversation().Spawn
	return sp != nil && sp.State == transcript.StateStopped && int(e.Index) == len(e.Terms.Thread.Calls)-1
}

func (e *Entry) price() {
	switch {
	case e.Terms.Tariff != nil && e.Call.IsPricedByTokens():
		e.Cost = e.Itemised().Total()
		e.flags |= Priced
		if e.Doubt() != "" || e.Terms.Model == "" {
			e.flags |= Estimated
		}
	case e.Call.Stated > 0 || e.Call.Flags&transcript.Charged != 0:
		e.Cost = e.Call.Stated
		e.flags |= Priced | statedCost
	}
}

func (c *Conversation) markShortTurns() {
	c.InSum = c.Missing && (c.InSum || c.isIncluded())
	c.Covered = c.InSum || c.Missing && c.Session.covers(c.Start)
	switch {
	case c.Parent != nil:
		c.Turn.Undercounted = c.Turn.Undercounted || c.Missing && !c.Covered || c.Incomplete != ""
	case c.Incomplete != "":
		for _, t := range c.Session.Turns {
			t.Undercounted = true
		}
		if c.Session.Prelude != nil {
			c.Session.Prelude.Undercounted = true
		}
	}
}

// priceOpening splits a conversation's first call into what was injected and what was typed.
func (b *builder) priceOpening(c *Conversation) {
	s := FirstStated(c, func(s *Thread) *Thread {
		if s.CallsCount && !s.Sidecar && len(s.Calls) > 0 {
			return s
		}
		return nil
	})
	if s == nil || c.Forked || s.Base.Thread != "" {
		return
	}
	first := slices.IndexFunc(s.Calls, func(call transcript.Call) bool { return timeline.SendsConversation(s.Thread, &call) })
	if first < 0 || b.Owned(s, first) == nil || s.Calls[first].Purpose != transcript.PurposeWork {
		return
	}
	c.Opening = s.EntryOf[first]
	opening := timeline.MeasureOpening(s.Thread, first, b.timelineCall(c.Opening, true))
	c.TypedTokens, b.Entries[c.Opening].Injected = opening.Typed, opening.Injected
}
