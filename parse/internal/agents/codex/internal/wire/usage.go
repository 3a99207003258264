package wire

import (
	"errors"
	"strconv"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// ErrNoUsage refuses a record that should hold token counts and does not.
var ErrNoUsage = errors.New("a usage record has no token counts")

// Counts is usage as Codex logs it: Input includes Cached and Written, and Output includes Reasoning.
type Counts struct {
	Input, Cached, Written, Output, Reasoning int64
}

// Decode reports whether there was an object to read.
func (n *Counts) Decode(c *jsonl.Cursor) bool {
	found := c.Peek() == jsonl.KindObject
	for key := range c.Fields() {
		switch string(key) {
		case "input_tokens":
			n.Input = c.Int()
		case "cached_input_tokens":
			n.Cached = c.Int()
		case "cache_write_input_tokens":
			n.Written = c.Int()
		case "output_tokens":
			n.Output = c.Int()
		case "reasoning_output_tokens":
			n.Reasoning = c.Int()
		}
	}
	return found
}

// Check refuses counts that cannot be real.
func (n Counts) Check() error {
	logged := transcript.Usage{Input: n.Input, CacheRead: n.Cached, CacheWrite5m: n.Written, Output: n.Output, Reasoning: n.Reasoning}
	return format.CheckUsage(&logged)
}

// Usage takes the cached tokens out of the input. A gateway may report more of them than input.
func (n Counts) Usage() transcript.Usage {
	return transcript.Usage{
		Input:        max(0, n.Input-n.Cached-n.Written),
		CacheRead:    n.Cached,
		CacheWrite5m: n.Written,
		Output:       n.Output,
		Reasoning:    min(n.Reasoning, n.Output),
	}
}

// AppendTo spells the counts for a key.
func (n Counts) AppendTo(id []byte) []byte {
	separator := byte(':')
	for _, count := range [...]int64{n.Input, n.Cached, n.Written, n.Output, n.Reasoning} {
		id = strconv.AppendInt(append(id, separator), count, 10)
		separator = '.'
	}
	return id
}
