package sheet

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-json"
)

// A litellmRow is a model in LiteLLM's list. Its rates are per token, under keys that spell out
// the prompt size and tier, so they are read by name.
type litellmRow struct {
	Provider string   `json:"litellm_provider"`
	Mode     string   `json:"mode"`
	Tiers    []object `json:"tiered_pricing"`
	Specific struct {
		Fast *float64 `json:"fast"`
		US   *float64 `json:"us"`
	} `json:"provider_specific_entry"`
	Search struct {
		Medium *float64 `json:"search_context_size_medium"`
	} `json:"search_context_cost_per_query"`
}

const litellmInput = "input_cost_per_token"

func (d *Document) readLiteLLM(models object) (Sheet, error) {
	delete(models, "sample_spec")
	var offers []offer
	for _, id := range slices.Sorted(maps.Keys(models)) {
		var row litellmRow
		var rates object
		if cmp.Or(json.Unmarshal(models[id], &row), json.Unmarshal(models[id], &rates)) != nil {
			return nil, d.Blame(id, errNotRates)
		}
		if row.Mode == "" || row.Mode == "chat" || row.Mode == "responses" {
			offers = append(offers, offer{provider: row.Provider, id: id, Model: row.model(rates)})
		}
	}
	return choose(offers), nil
}

func (r *litellmRow) model(rates object) Model {
	tier := func(suffix string) *float64 {
		return multiple(perMillion(rates[litellmInput+suffix]), perMillion(rates[litellmInput]))
	}
	m := Model{Terms: Terms{
		Search: r.Search.Medium,
		Fast:   cmp.Or(r.Specific.Fast, tier("_priority")),
		Flex:   tier("_flex"),
		Batch:  tier("_batches"),
		Region: r.Specific.US,
	}}
	for _, t := range r.Tiers {
		var span []float64
		if json.Unmarshal(t["range"], &span) == nil && len(span) > 0 {
			m.Cards = append(m.Cards, litellmCard(t, "", int64(span[0])))
		}
	}
	if m.Cards != nil {
		return m
	}
	m.Card = litellmCard(rates, "", 0)
	for key := range rates {
		size, found := strings.CutPrefix(key, litellmInput+"_above_")
		if thousands, err := strconv.ParseInt(strings.TrimSuffix(size, "k_tokens"), 10, 32); found && err == nil {
			m.Cards = append(m.Cards, litellmCard(rates, "_above_"+size, thousands*1000))
		}
	}
	return m
}

func litellmCard(rates object, suffix string, above int64) Card {
	// A cache rate of zero stands for one that is not listed.
	return Card{
		Above:        above,
		Input:        perMillion(rates[litellmInput+suffix]),
		Output:       perMillion(rates["output_cost_per_token"+suffix]),
		CacheRead:    nonZero(perMillion(rates["cache_read_input_token_cost"+suffix])),
		CacheWrite5m: nonZero(perMillion(rates["cache_creation_input_token_cost"+suffix])),
		CacheWrite1h: nonZero(perMillion(rates["cache_creation_input_token_cost_above_1hr"+suffix])),
	}
}

func perMillion(perToken json.RawMessage) *float64 {
	rate, err := strconv.ParseFloat(string(perToken), 64)
	if err != nil {
		return nil
	}
	return scaled(&rate, 1e6)
}

func nonZero(rate *float64) *float64 {
	if rate == nil || *rate == 0 {
		return nil
	}
	return rate
}
