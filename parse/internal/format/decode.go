package format

import (
	"errors"
	"math"
	"strings"

	"github.com/goccy/go-json"

	"github.com/convo/convo/parse/transcript"
)

var (
	errNotJSON   = errors.New("not valid JSON")
	errWrongType = errors.New("a field holds a value of the wrong type or range")
)

// Unmarshal decodes JSON into v. Its error is a cause to show to the user: unlike the decoder's
// own, it quotes nothing from the data. After an error v may be partly set.
func Unmarshal[T any](data []byte, v *T) error {
	switch {
	case json.Unmarshal(data, v) == nil:
		return nil
	case json.Valid(data):
		return errWrongType
	default:
		return errNotJSON
	}
}

// Dollars returns a cost that an agent stated, or 0 (not stated) for one that cannot be real.
func Dollars(amount float64) transcript.Money {
	const dearest = 1_000_000
	if !(amount > 0 && amount <= dearest) {
		return 0
	}
	return transcript.Money(math.Round(amount * float64(transcript.Dollar)))
}

// Lines counts the lines of text. The last needs no line feed.
func Lines(text string) int {
	if text == "" {
		return 0
	}
	return strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
}

// Size returns a count of bytes or lines as the model keeps it, capped so that it cannot overflow.
func Size(n int) int32 { return int32(min(n, math.MaxInt32)) }
