package format

import (
	"math"
	"strings"

	"github.com/convo/convo/parse/transcript"
)

// Dollars returns a cost that an agent stated, or 0 (not stated) for one that cannot be real.
func Dollars(amount float64) transcript.Money {
	const largest = 1_000_000
	if !(amount > 0 && amount <= largest) {
		return 0
	}
	return transcript.Money(math.Round(amount * float64(transcript.Dollar)))
}

// Size returns a count of bytes or lines as the model keeps it, capped so that it cannot overflow.
func Size[N int | int64](n N) int32 { return int32(min(max(n, 0), math.MaxInt32)) }

// Measure returns the size of a tool's result in bytes and lines.
func Measure(result string) (size, lines int32) {
	count := strings.Count(result, "\n")
	if result != "" && !strings.HasSuffix(result, "\n") {
		count++
	}
	return Size(len(result)), Size(count)
}
