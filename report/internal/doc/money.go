package doc

import (
	"math"
	"strconv"
	"strings"

	"github.com/convo/convo/parse/transcript"
)

// A Currency is the one in which people read amounts. The zero Currency is the US dollar.
type Currency struct {
	// Symbol stands before the digits.
	Symbol string
	PerUSD float64
}

func moneyWords(c *Cell, currency Currency) string {
	words := currency.amount(c)
	if c.WithDollars && currency != (Currency{}) {
		words += " (" + Currency{}.amount(c) + ")"
	}
	return words
}

// amount rounds half away from zero, but never shows a cost above zero as $0.00.
func (currency Currency) amount(c *Cell) string {
	decimals := 2
	if c.Kind == KindFineMoney {
		decimals = 4
	}
	sign, size := "", uint64(c.Number) //nolint:gosec // A negative number is negated below.
	if c.Number < 0 {
		sign, size = "-", -size
	}
	symbol, digits := currency.round(size, decimals)
	// A lower bound does stay zero, since "≥<$0.01" would make no sense.
	if digits == "0" && size > 0 && !c.LowerBound {
		sign, digits = sign+"<", "1"
	}
	digits = strings.Repeat("0", max(0, decimals+1-len(digits))) + digits
	point := len(digits) - decimals
	return sign + symbol + groupDigits(digits[:point]) + "." + digits[point:]
}

// round converts billionths of a dollar, and returns the digits down to a decimal place, without the point.
func (currency Currency) round(nanos uint64, decimals int) (symbol, digits string) {
	step := uint64(transcript.Dollar) / uint64(math.Pow10(decimals))
	if currency == (Currency{}) {
		return "$", strconv.FormatUint((nanos+step/2)/step, 10)
	}
	// Rounding to billionths first keeps an exact half cent from falling short by the rate's binary error.
	converted := math.Round(float64(nanos) * currency.PerUSD)
	return currency.Symbol, strconv.FormatFloat(math.Round(converted/float64(step)), 'f', 0, 64)
}
