package transcript

import (
	"bytes"
	"fmt"
	"math"
	"math/big"
	"strconv"
)

// Time is a moment in milliseconds since 1970. Zero means unknown.
type Time int64

// Elapsed is a length of time that may be unknown, which is its zero value.
type Elapsed uint32

// Millis returns ms milliseconds as an Elapsed. A negative length is unknown.
func Millis(ms int64) Elapsed {
	if ms < 0 {
		return 0
	}
	return Elapsed(min(ms, math.MaxUint32-1) + 1)
}

// Between returns the time from start to end, which is unknown if either is.
func Between(start, end Time) Elapsed {
	if start == 0 || end == 0 {
		return 0
	}
	return Millis(int64(end - start))
}

// Millis returns the length in milliseconds, and whether it is known.
func (e Elapsed) Millis() (int64, bool) { return max(0, int64(e)-1), e != 0 }

// Money is an amount of US dollars, in billionths.
type Money int64

// Dollar is one dollar.
const Dollar Money = 1_000_000_000

// String returns the amount in dollars as a plain decimal, such as "0.1151748".
func (m Money) String() string { return string(m.appendTo(nil)) }

// MarshalJSON writes the amount as a number of dollars, with no floating-point dust.
func (m Money) MarshalJSON() ([]byte, error) { return m.appendTo(make([]byte, 0, 24)), nil }

// UnmarshalJSON reads a number of dollars, rounded to the nearest billionth.
func (m *Money) UnmarshalJSON(number []byte) error {
	if string(number) == "null" {
		return nil
	}
	// The rough value rules out an exponent that would be costly to expand exactly.
	rough, err := strconv.ParseFloat(string(number), 64)
	if err != nil || !(math.Abs(rough) < math.MaxInt64/float64(Dollar)) {
		return fmt.Errorf("%q is not an amount of dollars", number)
	}
	if math.Abs(rough) < 1e-12 {
		*m = 0
		return nil
	}
	exact, ok := new(big.Rat).SetString(string(number))
	if !ok {
		return fmt.Errorf("%q is not an amount of dollars", number)
	}
	nanos, err := strconv.ParseInt(exact.Mul(exact, big.NewRat(int64(Dollar), 1)).FloatString(0), 10, 64)
	if err != nil {
		return fmt.Errorf("%q is not an amount of dollars", number)
	}
	*m = Money(nanos)
	return nil
}

func (m Money) appendTo(out []byte) []byte {
	size := uint64(m)
	if m < 0 {
		out, size = append(out, '-'), -size
	}
	out = strconv.AppendUint(out, size/uint64(Dollar), 10)
	if fraction := size % uint64(Dollar); fraction != 0 {
		// Adding a dollar pads the fraction with zeros; its leading 1 becomes the point.
		point := len(out)
		out = bytes.TrimRight(strconv.AppendUint(out, uint64(Dollar)+fraction, 10), "0")
		out[point] = '.'
	}
	return out
}
