// Package sheet reads, checks, combines and writes lists of model prices.
package sheet

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/pelletier/go-toml/v2"
)

// A Sheet holds models by id.
type Sheet map[string]Model

// A Model is what one source says of a model's prices. A nil figure was left out.
type Model struct {
	// Card is the main rate card. In a model that [Lay] returns it is empty, and Cards has them all.
	Card
	Cards []Card `toml:"cards,omitempty" json:"cards"`
	Terms
	// Alias names the model that this id stands for.
	Alias string `toml:"alias,omitempty" json:"alias"`
	// Resold marks a reseller's price, which counts only for a model that has no other.
	Resold bool `toml:"resold,omitempty" json:"-"`
}

// A Card holds the rates, in dollars per million tokens, from a day on and above a prompt size.
type Card struct {
	From         Day      `toml:"from,omitzero" json:"from"`
	Above        int64    `toml:"above,omitempty" json:"above"`
	Input        *float64 `toml:"input,omitempty" json:"input"`
	Output       *float64 `toml:"output,omitempty" json:"output"`
	CacheRead    *float64 `toml:"cache_read,omitempty" json:"cache_read"`
	CacheWrite5m *float64 `toml:"cache_write_5m,omitempty" json:"cache_write_5m"`
	CacheWrite1h *float64 `toml:"cache_write_1h,omitempty" json:"cache_write_1h"`
	// CacheWrite is a second name for CacheWrite5m, for models with one cache lifetime.
	CacheWrite *float64 `toml:"cache_write,omitempty" json:"cache_write"`
	// CacheReadEstimated marks a rate for cache reads that no source gives for these days.
	CacheReadEstimated bool `toml:"cache_read_estimated,omitempty" json:"cache_read_estimated"`
}

// Terms are the fee and the multipliers that hold for all of a model's cards.
type Terms struct {
	// Search is in dollars for each web search.
	Search    *float64 `toml:"search,omitempty" json:"search"`
	Fast      *float64 `toml:"fast,omitempty" json:"fast"`
	Ultrafast *float64 `toml:"ultrafast,omitempty" json:"ultrafast"`
	Flex      *float64 `toml:"flex,omitempty" json:"flex"`
	Batch     *float64 `toml:"batch,omitempty" json:"batch"`
	// Region is for inference pinned to a region, and Endpoint for an id with a region prefix.
	Region   *float64 `toml:"region,omitempty" json:"region"`
	Endpoint *float64 `toml:"endpoint,omitempty" json:"endpoint"`
	// LongFastEstimated marks a model whose fast tier has no published rates for long prompts.
	LongFastEstimated *bool `toml:"long_fast_estimated,omitempty" json:"long_fast_estimated"`
	Estimated         *bool `toml:"estimated,omitempty" json:"estimated"`
}

// A Day is a date in UTC. The zero Day comes before all others.
type Day = toml.LocalDate

func compareDays(a, b Day) int {
	return cmp.Or(cmp.Compare(a.Year, b.Year), cmp.Compare(a.Month, b.Month), cmp.Compare(a.Day, b.Day))
}

// Dated reports whether the card names a first day.
func (c *Card) Dated() bool { return c.From != Day{} }

// rates returns the five rates: input, output, cache read, 5-minute write and 1-hour write.
func (c *Card) rates() [5]**float64 {
	return [...]**float64{&c.Input, &c.Output, &c.CacheRead, &c.CacheWrite5m, &c.CacheWrite1h}
}

// allCards returns a copy of the main card and the others, by day and then by prompt size.
func (m *Model) allCards() []Card {
	cards := slices.Clone(m.Cards)
	if m.Card != (Card{}) {
		cards = append(cards, m.Card)
	}
	for i := range cards {
		c := &cards[i]
		c.CacheWrite5m, c.CacheWrite = cmp.Or(c.CacheWrite5m, c.CacheWrite), nil
	}
	slices.SortStableFunc(cards, func(a, b Card) int {
		return cmp.Or(compareDays(a.From, b.From), cmp.Compare(a.Above, b.Above))
	})
	return cards
}

// The bounds catch slips, such as a price per token where one per million belongs.
const (
	minRate       = 1e-4
	maxRate       = 10_000
	maxFee        = 1
	maxMultiplier = 100
)

// A fault is a wrong value under a key of a model.
type fault struct{ key, cause string }

func (f *fault) Error() string { return f.key + " " + f.cause }

func faultf(key, format string, value float64) *fault {
	return &fault{key, fmt.Sprintf(format, value)}
}

func (m *Model) check() *fault {
	cards := m.allCards()
	for i, c := range cards {
		if i > 0 && c.From == cards[i-1].From && c.Above == cards[i-1].Above {
			return &fault{"cards", "has two entries for the same day and prompt size"}
		}
	}
	for _, c := range append([]Card{m.Card}, m.Cards...) {
		if f := c.check(); f != nil {
			return f
		}
	}
	return m.Terms.check()
}

func (c *Card) check() *fault {
	switch {
	case c.Above < 0:
		return faultf("above", "is %v, not a number of tokens", float64(c.Above))
	case c.CacheWrite != nil && c.CacheWrite5m != nil:
		return &fault{"cache_write", "is another name for cache_write_5m; give one of them"}
	}
	keys := [...]string{"input", "output", "cache_read", "cache_write_5m", "cache_write_1h", "cache_write"}
	for i, rate := range [...]*float64{c.Input, c.Output, c.CacheRead, c.CacheWrite5m, c.CacheWrite1h, c.CacheWrite} {
		if rate != nil && *rate != 0 && !within(*rate, minRate, maxRate) {
			return faultf(keys[i], "is %v; a rate is in dollars per million tokens: 0, or 0.0001 to 10000", *rate)
		}
	}
	return nil
}

func (t *Terms) check() *fault {
	if t.Search != nil && !within(*t.Search, 0, maxFee) {
		return faultf("search", "is %v; the fee is in dollars per search, from 0 to 1", *t.Search)
	}
	keys := [...]string{"fast", "ultrafast", "flex", "batch", "region", "endpoint"}
	for i, by := range [...]*float64{t.Fast, t.Ultrafast, t.Flex, t.Batch, t.Region, t.Endpoint} {
		if by != nil && !within(*by, 1.0/maxMultiplier, maxMultiplier) {
			return faultf(keys[i], "is %v; a multiplier is from 0.01 to 100", *by)
		}
	}
	return nil
}

// within is false for NaN.
func within(x, low, high float64) bool { return x >= low && x <= high }

// scaled returns rate × by rounded to 14 digits to remove floating-point error. It is nil if rate is.
func scaled(rate *float64, by float64) *float64 {
	if rate == nil {
		return nil
	}
	tidy, _ := strconv.ParseFloat(strconv.FormatFloat(*rate*by, 'e', 13, 64), 64)
	return &tidy
}

// HasRates reports whether the model states any rate.
func (m *Model) HasRates() bool { return len(m.allCards()) > 0 }

// OnlyAlias reports whether the model is an alias with no figures of its own.
func (m *Model) OnlyAlias() bool {
	return m.Alias != "" && !m.HasRates() && m.Terms == Terms{}
}
