// Package gate judges a bill against limits and a baseline. Amounts are exact fractions, so no
// rounding decides a verdict. Its reasons quote neither a transcript nor a path.
package gate

import (
	"errors"
	"math"
	"math/big"
	"regexp"
	"strings"

	"github.com/convo/convo/parse/transcript"
)

// A Metric is what a check measures.
type Metric string

// The metrics. Cost is counted in billionths of a dollar, and includes what is unlogged.
const (
	Cost   Metric = "cost"
	Tokens Metric = "tokens"
)

// Limits say what to check. A nil limit is not checked; a zero one is.
type Limits struct {
	Cost, SessionCost, Tokens *big.Rat
	// Increase is the share by which the mean of Metric for each session may exceed the baseline's.
	Increase *big.Rat
	Metric   Metric
	// AllowIncomplete judges on what is known, provided that something is.
	AllowIncomplete bool
}

// None reports whether there is nothing to check.
func (l *Limits) None() bool {
	return l.Cost == nil && l.SessionCost == nil && l.Tokens == nil && l.Increase == nil
}

// ParseDollars reads an amount such as 5, $5 or 0.50, in billionths of a dollar.
func ParseDollars(text string) (*big.Rat, error) {
	amount := parseNumber(strings.TrimPrefix(strings.TrimSpace(text), "$"), big.NewRat(int64(transcript.Dollar), 1))
	if amount == nil {
		return nil, errors.New("want an amount of dollars, such as 5, 0.50 or '$5'")
	}
	return amount, nil
}

// ParseTokens reads a count such as 2000000, 2_000_000, 500k or 1.5M.
func ParseTokens(text string) (*big.Rat, error) {
	text, scale := strings.ToLower(strings.TrimSpace(text)), int64(1)
	for suffix, size := range map[string]int64{"k": 1e3, "m": 1e6, "b": 1e9} {
		if strings.HasSuffix(text, suffix) {
			scale = size
		}
	}
	if scale > 1 {
		text = text[:len(text)-1]
	}
	count := parseNumber(text, big.NewRat(scale, 1))
	if count == nil || !count.IsInt() {
		return nil, errors.New("want a whole number of tokens, such as 2000000, 2_000_000, 500k or 2M")
	}
	return count, nil
}

// ParsePercent reads a percentage such as 10, 10% or 12.5%, as a share of one.
func ParsePercent(text string) (*big.Rat, error) {
	share := parseNumber(strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(text), "+"), "%"), big.NewRat(1, 100))
	if share == nil {
		return nil, errors.New("want a percentage of 0 or more, such as 10%, 10 or 12.5%")
	}
	return share, nil
}

// Separators must set off threes, so that a decimal comma (5,00 or 0,500) is refused and not misread.
var decimal = regexp.MustCompile(`^(?:(?:\d+|[1-9]\d{0,2}(?:[,_]\d{3})+)(?:\.\d+)?|\.\d+)$`)

// parseNumber returns a decimal times its unit, or nil if it is none or is too large to report.
func parseNumber(text string, unit *big.Rat) *big.Rat {
	if text = strings.TrimSpace(text); !decimal.MatchString(text) {
		return nil
	}
	number, ok := new(big.Rat).SetString(strings.NewReplacer(",", "", "_", "").Replace(text))
	if !ok || number.Mul(number, unit).Cmp(whole(int64(math.MaxInt64))) > 0 {
		return nil
	}
	return number
}

func whole[N ~int | ~int64](n N) *big.Rat { return new(big.Rat).SetInt64(int64(n)) }

// Round returns the nearest whole number to an amount that is not negative, or the largest there is.
func Round(amount *big.Rat) int64 {
	raised := new(big.Rat).Add(amount, big.NewRat(1, 2))
	if rounded := new(big.Int).Quo(raised.Num(), raised.Denom()); rounded.IsInt64() {
		return rounded.Int64()
	}
	return math.MaxInt64
}
