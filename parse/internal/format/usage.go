package format

import (
	"errors"

	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// MaxTokens is the largest token count that one record may state. It is far above any real total
// and low enough that no price overflows. A record past it, or with a negative count, is refused.
const MaxTokens = 100_000_000_000

var (
	errNegativeTokens = errors.New("a token count is negative")
	errHugeTokens     = errors.New("a token count is above the limit of 100 billion")
)

// CheckUsage refuses counts that cannot be real.
func CheckUsage(u *transcript.Usage) error {
	switch {
	case min(u.Input, u.CacheRead, u.CacheWrite5m, u.CacheWrite1h, u.Output, u.Reasoning) < 0:
		return errNegativeTokens
	case max(u.Input, u.CacheRead, u.CacheWrite5m, u.CacheWrite1h, u.Output, u.Reasoning) > MaxTokens:
		return errHugeTokens
	}
	return nil
}

// A Count is a field that holds a whole number. It may be written as 12.0, as programs that copy JSON do.
type Count int64

// UnmarshalJSON refuses any other value but null, which is 0.
func (n *Count) UnmarshalJSON(value []byte) error {
	c := jsonl.NewCursor(value)
	*n = Count(c.Int())
	return c.Err()
}
