package price

import (
	"cmp"
	"math"
	"math/big"
	"math/bits"
	"strconv"
	"strings"
	"time"

	"github.com/convo/convo/analyze/price/internal/sheet"
	"github.com/convo/convo/parse/transcript"
)

// A Tariff is what one model costs at one service tier in one region. It never changes.
type Tariff struct {
	// cards are by start and then by prompt size. The first applies to any time and size.
	cards  []card
	search rate
	// doubt holds for every call, and unsure is the time in which the price changed on an unknown day.
	doubt  Doubt
	unsure span
}

type card struct {
	from                                  transcript.Time
	above                                 int64
	input, output, read, write5m, write1h rate
	readEstimated                         bool
	doubt                                 Doubt
}

// A rate is the price of one token or search, in billionths of the unit of Money.
// A dollar per million tokens is 1e12.
type rate uint64

const (
	ratesPerMoney = 1_000_000_000
	// maxPart caps each part of a cost, at over a billion dollars, so that their sum cannot overflow.
	maxPart = math.MaxInt64 / 8
)

// Tariff returns a model's prices, or nil if it has none. The tier and region are as logged.
// It is slow enough that a caller should keep the result.
func (t *Table) Tariff(model, tier, region string) *Tariff {
	m, _ := t.resolve(model)
	if m.model == nil {
		return nil
	}
	tier = m.tierOf(tier)
	byTier, tierDoubt := m.tierMultiplier(tier)
	byRegion, regionDoubt := m.regionMultiplier(strings.ToLower(region))
	by := byTier * byRegion * (1 - t.discount)
	f := &Tariff{
		search: exactRate(valueOr(m.model.Search, 0) * (1 - t.discount) * 1e6),
		doubt:  cmp.Or(tierDoubt, regionDoubt),
		unsure: m.unsure,
	}
	if valueOr(m.model.Estimated, false) {
		f.doubt = doubtUnpublished
	}
	for _, c := range m.model.Cards {
		var doubt Doubt
		if tier == "fast" && c.Above > 0 && valueOr(m.model.LongFastEstimated, false) {
			doubt = doubtLongFast
		}
		f.cards = append(f.cards, card{
			from:    startOf(c.From),
			above:   c.Above,
			input:   exactRate(*c.Input * by),
			output:  exactRate(*c.Output * by),
			read:    exactRate(*c.CacheRead * by),
			write5m: exactRate(*c.CacheWrite5m * by),
			write1h: exactRate(*c.CacheWrite1h * by),

			readEstimated: c.CacheReadEstimated, doubt: doubt,
		})
	}
	return f
}

func startOf(day sheet.Day) transcript.Time { return transcript.Time(day.AsTime(time.UTC).UnixMilli()) }

func valueOr[T any](p *T, otherwise T) T {
	if p == nil {
		return otherwise
	}
	return *p
}

// exactRate converts dollars per million. Twelve digits hold any product of published figures
// and remove floating-point error, so 5 × 1.1 is exactly 5.5.
func exactRate(perMillion float64) rate {
	exact, ok := new(big.Rat).SetString(strconv.FormatFloat(perMillion, 'e', 11, 64))
	if !ok {
		return math.MaxUint64
	}
	// A number out of range parses as the largest.
	n, _ := strconv.ParseUint(exact.Mul(exact, big.NewRat(1e12, 1)).FloatString(0), 10, 64)
	return rate(n)
}

// A Cost is the price of some usage, by kind.
type Cost struct{ Input, CacheRead, CacheWrite5m, CacheWrite1h, Output, Fees transcript.Money }

// Total returns the sum of the parts.
func (c Cost) Total() transcript.Money {
	return c.Input + c.CacheRead + c.CacheWrite5m + c.CacheWrite1h + c.Output + c.Fees
}

// Cost prices usage at the rates in force at a time, or the newest if that is 0. The size of the whole
// prompt picks the rate card; 0 never picks a long one. The total is the exact sum, rounded once, half up.
func (f *Tariff) Cost(at transcript.Time, u *transcript.Usage, promptSize, searches int64) Cost {
	c := f.cardFor(at, promptSize)
	rest := remainder(ratesPerMoney / 2)
	return Cost{
		Input:        rest.charge(u.Input, c.input),
		CacheRead:    rest.charge(u.CacheRead, c.read),
		CacheWrite5m: rest.charge(u.CacheWrite5m, c.write5m),
		CacheWrite1h: rest.charge(u.CacheWrite1h, c.write1h),
		Output:       rest.charge(u.Output, c.output),
		Fees:         rest.charge(searches, f.search),
	}
}

func (f *Tariff) cardFor(at transcript.Time, promptSize int64) *card {
	c := &f.cards[0]
	for i := 1; i < len(f.cards); i++ {
		next := &f.cards[i]
		if at != 0 && next.from > at {
			break
		}
		if next.above == 0 || promptSize > next.above {
			c = next
		}
	}
	return c
}

// A remainder is the fraction of a unit of Money that one part hands on to the next.
type remainder uint64

func (r *remainder) charge(count int64, each rate) transcript.Money {
	if count <= 0 {
		return 0
	}
	high, low := bits.Mul64(uint64(count), uint64(each))
	low, over := bits.Add64(low, uint64(*r), 0)
	switch high += over; {
	case high == 0:
		*r = remainder(low % ratesPerMoney)
		return transcript.Money(low / ratesPerMoney)
	case high < ratesPerMoney:
		whole, left := bits.Div64(high, low, ratesPerMoney)
		*r = remainder(left)
		return transcript.Money(min(whole, maxPart))
	}
	return maxPart
}
