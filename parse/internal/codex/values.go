package codex

import (
	"math"

	"github.com/convo/convo/parse/internal/jsonl"
)

// word reads a short string, such as a name or an id. Any other value gives nil.
func word(c *jsonl.Cursor) []byte { return c.String().Bytes() }

// keyword is word for a string that is only compared, and so need not be valid UTF-8.
func keyword(c *jsonl.Cursor) []byte {
	text := c.String()
	if len(text.Raw) == text.Size {
		return text.Raw
	}
	return text.Bytes()
}

// integer reads a number that is no part of the bill, so that a strange one gives 0 and not a fault.
func integer(c *jsonl.Cursor) int64 {
	trial := *c
	if value := trial.Int(); trial.Err() == nil {
		*c = trial
		return value
	}
	return 0
}

// field returns a cursor at the value that a path of keys leads to. If there is none, it reads as empty.
func field(at jsonl.Cursor, path ...string) *jsonl.Cursor {
	for _, name := range path {
		var found jsonl.Cursor
		for key := range at.Fields() {
			if string(key) == name {
				found = at
				break
			}
		}
		at = found
	}
	return &at
}

// compactSize consumes a value and returns its size without white space, which is the same however
// the file was reformatted.
func compactSize(c *jsonl.Cursor) int {
	size := len("[]")
	switch c.Peek() {
	case jsonl.KindString:
		size += c.String().Size
	case jsonl.KindArray:
		for range c.Items() {
			size += compactSize(c) + len(",")
		}
	case jsonl.KindObject:
		for key := range c.Fields() {
			size += len(key) + len(`"":,`) + compactSize(c)
		}
	case jsonl.KindNumber:
		// A formatter may respell a number, so each counts the same.
		c.Skip()
	default:
		size = len(c.Raw())
	}
	return size
}

func size32(n int) int32 { return int32(min(n, math.MaxInt32)) }

// variant returns the name of a Rust enum's value, which is a string or an object of one key.
func variant(c *jsonl.Cursor) string {
	if c.Peek() == jsonl.KindString {
		return c.String().String()
	}
	name := ""
	for key := range c.Fields() {
		name = string(key)
	}
	return name
}
