package sheet

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/goccy/go-json"
)

// The shapes of pydantic's genai-prices.
type (
	genaiProvider struct {
		ID     string       `json:"id"`
		Models []genaiModel `json:"models"`
	}
	genaiModel struct {
		ID string `json:"id"`
		// Provider is set where the file is a map by model id.
		Provider string     `json:"provider"`
		Match    genaiMatch `json:"match"`
		// Prices is one genaiPrices, or a list of genaiClause.
		Prices   json.RawMessage `json:"prices"`
		Variants []genaiClause   `json:"price_variants"`
	}
	genaiMatch struct {
		Equals     string       `json:"equals"`
		StartsWith string       `json:"starts_with"`
		Or         []genaiMatch `json:"or"`
	}
	genaiClause struct {
		Constraint struct {
			StartDate Day    `json:"start_date"`
			StartTime string `json:"start_time"`
		} `json:"constraint"`
		When struct {
			Tier       string `json:"service_tier"`
			Processing string `json:"processing"`
		} `json:"when"`
		Prices genaiPrices `json:"prices"`
	}
	genaiPrices struct {
		Input        genaiRate `json:"input_mtok"`
		Output       genaiRate `json:"output_mtok"`
		CacheRead    genaiRate `json:"cache_read_mtok"`
		CacheWrite5m genaiRate `json:"cache_write_mtok"`
		CacheWrite1h genaiRate `json:"cache_write_1h_mtok"`
		Searches     genaiRate `json:"web_searches_kcount"`
	}
	genaiRate struct {
		Base  *float64 `json:"base"`
		Tiers []struct {
			Start int64    `json:"start"`
			Price *float64 `json:"price"`
		} `json:"tiers"`
	}
)

// UnmarshalJSON reads a plain number, or a base with tiers.
func (r *genaiRate) UnmarshalJSON(text []byte) error {
	if !bytes.HasPrefix(text, []byte("{")) {
		return json.Unmarshal(text, &r.Base)
	}
	type tiered genaiRate
	return json.Unmarshal(text, (*tiered)(r))
}

func (d *Document) readGenaiMap(models object) (Sheet, error) {
	var providers []genaiProvider
	for _, id := range slices.Sorted(maps.Keys(models)) {
		m := genaiModel{ID: id}
		if json.Unmarshal(models[id], &m) != nil {
			return nil, d.Blame(id, errNotRates)
		}
		providers = append(providers, genaiProvider{m.Provider, []genaiModel{m}})
	}
	return d.readGenai(providers)
}

func (d *Document) readGenai(providers []genaiProvider) (Sheet, error) {
	var offers []offer
	for _, p := range providers {
		for _, g := range p.Models {
			m, err := g.model()
			if err != nil {
				return nil, d.Blame(g.ID, errNotRates)
			}
			offers = append(offers, offer{provider: p.ID, id: g.ID, Model: m})
			for _, id := range g.Match.ids() {
				if id != "" {
					offers = append(offers, offer{p.ID, id, true, m})
				}
			}
		}
	}
	return choose(offers), nil
}

// ids returns the ids that the clause spells out. A prefix counts as a whole id and no more.
func (m *genaiMatch) ids() []string {
	ids := []string{m.Equals}
	// Some prefixes stop in the middle of a date.
	if !strings.Contains(m.StartsWith, "-20") {
		ids = append(ids, m.StartsWith)
	}
	for _, clause := range m.Or {
		ids = append(ids, clause.ids()...)
	}
	return ids
}

func (g *genaiModel) clauses() ([]genaiClause, error) {
	var clauses []genaiClause
	switch {
	case len(g.Prices) == 0:
		return nil, nil
	case g.Prices[0] == '[':
		err := json.Unmarshal(g.Prices, &clauses)
		return clauses, err
	}
	clauses = make([]genaiClause, 1)
	return clauses, json.Unmarshal(g.Prices, &clauses[0].Prices)
}

func (g *genaiModel) model() (Model, error) {
	clauses, err := g.clauses()
	if err != nil {
		return Model{}, err
	}
	var m Model
	var newest genaiPrices
	for _, c := range clauses {
		// Prices that vary with the hour are not modelled, so the price without hours is an estimate.
		if c.Constraint.StartTime != "" {
			m.Estimated = new(true)
			continue
		}
		// Of two clauses for one day, the later wins.
		from := c.Constraint.StartDate
		m.Cards = slices.DeleteFunc(m.Cards, func(c Card) bool { return c.From == from })
		m.Cards, newest = append(m.Cards, c.Prices.cards(from)...), c.Prices
	}
	m.Search = scaled(newest.Searches.Base, 1e-3)
	// A variant's date is the day it was checked, not the day it began.
	for _, v := range g.Variants {
		by := multiple(v.Prices.Input.Base, newest.Input.Base)
		switch cmp.Or(v.When.Tier, v.When.Processing) {
		case "fast", "priority":
			m.Fast = by
		case "ultrafast":
			m.Ultrafast = by
		case "flex":
			m.Flex = by
		case "batch":
			m.Batch = by
		}
	}
	return m, nil
}

// cards returns one card for each prompt size at which some rate changes.
func (p *genaiPrices) cards(from Day) []Card {
	rates := [...]genaiRate{p.Input, p.Output, p.CacheRead, p.CacheWrite5m, p.CacheWrite1h}
	sizes := []int64{0}
	for _, rate := range rates {
		for _, tier := range rate.Tiers {
			sizes = append(sizes, tier.Start)
		}
	}
	slices.Sort(sizes)
	var cards []Card
	for _, size := range slices.Compact(sizes) {
		c := Card{From: from, Above: size}
		for i, rate := range c.rates() {
			*rate = rates[i].above(size)
		}
		cards = append(cards, c)
	}
	return cards
}

func (r *genaiRate) above(size int64) *float64 {
	rate, start := r.Base, int64(0)
	for _, tier := range r.Tiers {
		if start <= tier.Start && tier.Start <= size {
			rate, start = tier.Price, tier.Start
		}
	}
	return rate
}
