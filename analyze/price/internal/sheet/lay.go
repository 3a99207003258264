package sheet

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
)

// Lay returns the model with top's figures laid over base's, and no rate left out. Base is nil for
// a new model, and otherwise a result of Lay.
func Lay(id string, base *Model, top Model) (*Model, error) {
	rules := familyOf(id)
	if base == nil {
		base = &Model{Terms: rules.Terms}
	}
	cards := top.allCards()
	// If top lists no rates for long prompts at all, base's premium stays. If it lists some, then a
	// period without them means that the premium has ended.
	keepLong := !slices.ContainsFunc(cards, func(c Card) bool { return c.Above > 0 })
	laid := &Model{Terms: top.over(base.Terms)}
	var previous []Card
	for _, day := range days(base.Cards, cards) {
		under := inForce(base.Cards, day)
		if under == nil {
			under = previous
		}
		period, err := layPeriod(under, statedOn(cards, day), keepLong, &rules)
		if err != nil {
			return nil, err
		}
		if reflect.DeepEqual(period, previous) {
			continue
		}
		for _, c := range period {
			// The earliest known prices also cover the time before them.
			if previous != nil {
				c.From = day
			}
			laid.Cards = append(laid.Cards, c)
		}
		previous = period
	}
	if previous == nil {
		return nil, errIncomplete
	}
	return laid, nil
}

// Refresh is like [Lay] for a published list, whose undated rates are today's. If they differ from base's,
// which were known to hold until the day before since, they begin on since and changed is true.
// Otherwise they only fill the gaps in base's latest rates. Either way, known history stays.
func Refresh(id string, base *Model, top Model, since Day) (refreshed *Model, changed bool, err error) {
	cards := top.allCards()
	if base == nil || len(cards) == 0 || cards[len(cards)-1].Dated() {
		refreshed, err = Lay(id, base, top)
		return refreshed, false, err
	}
	layFrom := func(day Day) (*Model, error) {
		for i := range cards {
			cards[i].From = day
		}
		top.Card, top.Cards = Card{}, cards
		return Lay(id, base, top)
	}
	latest := base.Cards[len(base.Cards)-1].From
	if refreshed, err = layFrom(latest); err != nil || !differ(inForce(base.Cards, latest)[0], inForce(refreshed.Cards, latest)[0]) {
		return refreshed, false, err
	}
	refreshed, err = layFrom(slices.MaxFunc([]Day{latest, since}, compareDays))
	return refreshed, true, err
}

// differ reports whether a full card has changed, and not merely learnt a rate that was a guess.
func differ(before, after Card) bool {
	return *before.Input != *after.Input || *before.Output != *after.Output ||
		*before.CacheRead != *after.CacheRead && !before.CacheReadEstimated
}

var errIncomplete = errors.New("a model that is not in the table needs both input and output")

func (t *Terms) over(base Terms) Terms {
	return Terms{
		Search:    cmp.Or(t.Search, base.Search),
		Fast:      cmp.Or(t.Fast, base.Fast),
		Ultrafast: cmp.Or(t.Ultrafast, base.Ultrafast),
		Flex:      cmp.Or(t.Flex, base.Flex),
		Batch:     cmp.Or(t.Batch, base.Batch),
		Region:    cmp.Or(t.Region, base.Region),
		Endpoint:  cmp.Or(t.Endpoint, base.Endpoint),
		Estimated: cmp.Or(t.Estimated, base.Estimated),

		LongFastEstimated: cmp.Or(t.LongFastEstimated, base.LongFastEstimated),
	}
}

// days returns, in order, the days on which either list changes.
func days(a, b []Card) []Day {
	var all []Day
	for _, c := range slices.Concat(a, b) {
		all = append(all, c.From)
	}
	slices.SortFunc(all, compareDays)
	return slices.Compact(all)
}

// inForce returns undated copies of the sorted cards that apply on a day.
func inForce(cards []Card, day Day) []Card {
	var period []Card
	for i, c := range cards {
		if compareDays(c.From, day) > 0 {
			break
		}
		if i > 0 && c.From != cards[i-1].From {
			period = nil
		}
		c.From = Day{}
		period = append(period, c)
	}
	return period
}

// statedOn returns the cards that apply on a day, always starting with the one for short prompts.
// That card keeps an input or output rate from earlier days until a later one changes it.
func statedOn(cards []Card, day Day) []Card {
	period := inForce(cards, day)
	if len(period) == 0 || period[0].Above > 0 {
		period = slices.Insert(period, 0, Card{})
	}
	short := &period[0]
	for _, c := range slices.Backward(cards) {
		if compareDays(c.From, day) <= 0 && c.Above == 0 {
			short.Input, short.Output = cmp.Or(short.Input, c.Input), cmp.Or(short.Output, c.Output)
		}
	}
	return period
}

func layPeriod(under, stated []Card, keepLong bool, rules *family) ([]Card, error) {
	if under == nil {
		if stated[0].Input == nil || stated[0].Output == nil {
			return nil, errIncomplete
		}
		under = []Card{rules.card()}
	}
	period := []Card{completed(stated[0], under[0])}
	long := stated[1:]
	if keepLong {
		for _, c := range under[1:] {
			long = append(long, Card{Above: c.Above})
		}
	}
	for _, c := range long {
		like := period[len(period)-1]
		if i := slices.IndexFunc(under, func(u Card) bool { return u.Above == c.Above }); i >= 0 {
			like = withPremium(period[0], under[0], under[i])
		}
		period = append(period, completed(c, like))
	}
	return period, nil
}

// completed fills a card's gaps from a full one. Cache rates keep their ratio to the input rate.
func completed(c, like Card) Card {
	c.Input, c.Output = cmp.Or(c.Input, like.Input), cmp.Or(c.Output, like.Output)
	follow := func(rate *float64) *float64 { return inRatio(c.Input, like.Input, rate) }
	c.CacheReadEstimated = c.CacheReadEstimated || c.CacheRead == nil && like.CacheReadEstimated && *c.Input > 0
	c.CacheRead = cmp.Or(c.CacheRead, follow(like.CacheRead))
	c.CacheWrite5m = cmp.Or(c.CacheWrite5m, follow(like.CacheWrite5m))
	if *like.CacheWrite1h == *like.CacheWrite5m {
		c.CacheWrite1h = cmp.Or(c.CacheWrite1h, c.CacheWrite5m)
	}
	c.CacheWrite1h = cmp.Or(c.CacheWrite1h, follow(like.CacheWrite1h))
	return c
}

// withPremium multiplies each rate of c by the ratio of long's rate to short's.
func withPremium(c, short, long Card) Card {
	for i, rate := range c.rates() {
		*rate = inRatio(*rate, *short.rates()[i], *long.rates()[i])
	}
	return c
}

// inRatio returns x × to / from, or x if from is 0.
func inRatio(x, from, to *float64) *float64 {
	switch {
	case *x == *from:
		return to
	case *from == 0:
		return x
	}
	return scaled(x, *to / *from)
}
