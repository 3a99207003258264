package record

import (
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// text consumes a short string. It is nil for any other value.
func text(c *jsonl.Cursor) []byte { return c.String().Bytes() }

// token is text for a string that is only compared or hashed, and so need not be valid UTF-8.
func token(c *jsonl.Cursor) []byte {
	s := c.String()
	if len(s.Raw) == s.Size {
		return s.Raw
	}
	return s.Bytes()
}

// field consumes an object and returns the string that it has under name.
func field(c *jsonl.Cursor, name string) (value jsonl.String) {
	for key := range c.Fields() {
		if string(key) == name {
			value = c.String()
		}
	}
	return value
}

// number consumes a figure that no bill depends on, so that an odd one does not cost the record.
func number(c *jsonl.Cursor) int64 {
	if c.Peek() != jsonl.KindNumber {
		return 0
	}
	return int64(max(0, min(c.Float(), 1<<53)))
}

// dollars consumes a cost that the client stated. It is 0 for one that cannot be real.
func dollars(c *jsonl.Cursor) transcript.Money {
	if c.Peek() != jsonl.KindNumber {
		return 0
	}
	return format.Dollars(c.Float())
}

// weigh consumes a value and returns its size as compact JSON with nothing escaped, which is the
// same however the file was formatted.
func weigh(c *jsonl.Cursor) int {
	size := len("{}")
	switch c.Peek() {
	case jsonl.KindString:
		size += c.String().Size
	case jsonl.KindObject:
		for key := range c.Fields() {
			size += keyWeight(key) + weigh(c)
		}
	case jsonl.KindArray:
		for range c.Items() {
			size += len(",") + weigh(c)
		}
	default:
		return len(c.Raw())
	}
	return size
}

func keyWeight(key []byte) int { return len(key) + len(`"":,`) }

// lineCount counts the lines of s, with a last one that has no line feed.
func lineCount(s jsonl.String) int {
	end := len(s.Raw) - 1
	slashes := 0
	for end-slashes > 0 && s.Raw[end-slashes-1] == '\\' {
		slashes++
	}
	if s.Size == 0 || slashes%2 == 1 && s.Raw[end] == 'n' {
		return s.Newlines
	}
	return s.Newlines + 1
}
