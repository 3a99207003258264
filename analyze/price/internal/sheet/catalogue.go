package sheet

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
)

// An offer is one provider's price for a model in a published catalogue.
type offer struct {
	provider, id string
	// borrowed marks an id that the catalogue matches to another model's prices.
	borrowed bool
	Model
}

// makers are the providers that sell their own models, as the catalogues name them.
const makers = " anthropic openai google gemini deepseek x-ai xai moonshot moonshotai zai minimax mistral dashscope "

// resold reports whether the provider sells a model that it did not make. Google is a maker, but
// resells Claude.
func (o *offer) resold() bool {
	if o.provider == "" {
		return false
	}
	return !among(makers, o.provider) || o.provider != "anthropic" && IsClaude(plainest(o.id))
}

// priced is false for what is not billed by input and output tokens, and for a provider's row of
// zeros, which more often means unknown than free.
func (o *offer) priced() bool {
	// An id that ends in a separator, such as "gpt-4-", is a pattern for matching and not a model.
	if strings.TrimRight(o.id, "-@:.") != o.id || o.id == "" {
		return false
	}
	cards := o.allCards()
	if len(cards) == 0 || cards[0].Above > 0 || cards[0].Input == nil || cards[0].Output == nil {
		return false
	}
	return o.provider == "" || *cards[0].Input != 0 || *cards[0].Output != 0
}

// name returns the id under which to list the offer.
func (o *offer) name() string {
	key := Key(o.id)
	switch plain := plainest(key); {
	case EndpointOf(o.id) >= Regional:
		return o.id
	case IsClaude(plain):
		return plain
	case withoutRoute(key) != key:
		return o.id[strings.LastIndexByte(o.id, '/')+1:]
	}
	return o.id
}

// choose keeps one offer for each model. The maker's price wins. In a catalogue that has makers,
// a reseller's counts only if its rates are valid and no other reseller's differ.
func choose(offers []offer) Sheet {
	offers = slices.DeleteFunc(offers, func(o offer) bool { return !o.priced() })
	hasMakers := slices.ContainsFunc(offers, func(o offer) bool { return !o.resold() })
	for i := range offers {
		offers[i].Resold = hasMakers && offers[i].resold()
	}
	// The last test puts gpt-5.1 before gpt-5-1.
	slices.SortStableFunc(offers, func(a, b offer) int {
		return cmp.Or(falseFirst(a.Resold, b.Resold), falseFirst(a.borrowed, b.borrowed), cmp.Compare(len(a.id), len(b.id)), cmp.Compare(b.id, a.id))
	})
	chosen, disputed := map[string]*offer{}, map[string]bool{}
	for i := range offers {
		o := &offers[i]
		key := Key(o.name())
		if first := chosen[key]; first != nil {
			disputed[key] = disputed[key] || first.Resold && !sameRates(first, o)
		} else if !o.Resold || o.check() == nil {
			chosen[key] = o
		}
	}
	s := Sheet{}
	for key, o := range chosen {
		// A dated or regional id needs no entry where its plain form leads to the right price.
		plain := chosen[plainest(key)]
		if !disputed[key] && (plain == nil || plain == o || !o.Resold && (plain.Resold || !sameRates(plain, o))) {
			s[o.name()] = o.Model
		}
	}
	return s
}

func sameRates(a, b *offer) bool {
	x, y := a.allCards()[0], b.allCards()[0]
	return reflect.DeepEqual([]*float64{x.Input, x.Output}, []*float64{y.Input, y.Output})
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

// multiple returns rate as a multiple of standard, or nil if either is unknown.
func multiple(rate, standard *float64) *float64 {
	if rate == nil || standard == nil || *rate == 0 || *standard == 0 {
		return nil
	}
	return scaled(rate, 1 / *standard)
}
