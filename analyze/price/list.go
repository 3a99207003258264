package price

import (
	"maps"
	"slices"
	"strings"

	"github.com/convo/convo/analyze/price/internal/sheet"
	"github.com/convo/convo/parse/transcript"
)

// A Card is a model's prices from one day on, above one prompt size, with the discount taken off.
type Card struct {
	// From is a date in UTC, as 2026-07-30, or empty for the earliest prices.
	From string
	// Above is the size that a prompt must exceed, or 0.
	Above int64
	// The rates are for a million tokens, and Search is for one search.
	Input, Output, CacheRead, CacheWrite5m, CacheWrite1h, Search transcript.Money
	// The multipliers are 0 where none is known. Region is for inference that is pinned to a region,
	// and Endpoint for an id with a region prefix.
	Fast, Ultrafast, Flex, Batch, Region, Endpoint float64
	Discount                                       float64
	// Estimated is for all the rates, and the other two for cache reads and for long prompts in fast mode.
	Estimated, CacheReadEstimated, LongFastEstimated bool
	// Source is "embedded", "update" or "override".
	Source string
}

// Models returns the ids that have a price, in order.
func (t *Table) Models() []string {
	ids := slices.Concat(t.embedded.IDs(), t.update.IDs())
	for _, o := range t.overrides {
		ids = slices.AppendSeq(ids, maps.Keys(o.models))
	}
	slices.SortStableFunc(ids, func(a, b string) int { return strings.Compare(sheet.Key(a), sheet.Key(b)) })
	ids = slices.CompactFunc(ids, func(a, b string) bool { return sheet.Key(a) == sheet.Key(b) })
	return slices.DeleteFunc(ids, func(id string) bool { return t.Cards(id) == nil })
}

// Cards returns a model's prices by day and then by prompt size, or nil if it has none.
func (t *Table) Cards(model string) []Card {
	m, _ := t.resolve(model)
	if m.model == nil {
		return nil
	}
	money := func(dollars float64) transcript.Money {
		return transcript.Money((exactRate(dollars*(1-t.discount))/500 + 1) / 2)
	}
	byTier, tierDoubt := m.tierMultiplier(m.tierOf(""))
	byRegion, regionDoubt := m.regionMultiplier("")
	terms, by := &m.model.Terms, byTier*byRegion
	var cards []Card
	for _, c := range m.model.Cards {
		from := ""
		if c.Dated() {
			from = c.From.String()
		}
		cards = append(cards, Card{
			From: from, Above: c.Above,
			Input: money(*c.Input * by), Output: money(*c.Output * by), CacheRead: money(*c.CacheRead * by),
			CacheWrite5m: money(*c.CacheWrite5m * by), CacheWrite1h: money(*c.CacheWrite1h * by),
			Search: money(valueOr(terms.Search, 0)),
			Fast:   valueOr(terms.Fast, 0), Ultrafast: valueOr(terms.Ultrafast, 0),
			Flex: valueOr(terms.Flex, 0), Batch: valueOr(terms.Batch, 0),
			Region: valueOr(terms.Region, 0), Endpoint: valueOr(terms.Endpoint, 0),
			Discount: t.discount, Source: m.source,
			Estimated:          valueOr(terms.Estimated, false) || tierDoubt != "" || regionDoubt != "",
			CacheReadEstimated: c.CacheReadEstimated, LongFastEstimated: valueOr(terms.LongFastEstimated, false),
		})
	}
	return cards
}
