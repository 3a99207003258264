package jsonl

import (
	"bytes"
	"iter"
)

// Fields consumes an object and yields each key, decoded, with the cursor at its value. What the
// loop's body does not consume is skipped, as is a value that is no object.
func (c *Cursor) Fields() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for key := c.firstField(); key != nil; {
			value := c.pos
			if !yield(key) {
				c.skipFields(value)
				return
			}
			key = c.nextField(value)
		}
	}
}

// Items consumes an array and yields with the cursor at each item. What the loop's body does not
// consume is skipped, as is a value that is no array.
func (c *Cursor) Items() func(yield func() bool) {
	return func(yield func() bool) {
		for more := c.firstItem(); more; {
			item := c.pos
			if !yield() {
				c.skipItems(item)
				return
			}
			more = c.nextItem(item)
		}
	}
}

// Skip consumes a value.
func (c *Cursor) Skip() {
	switch c.next() {
	case '"':
		c.skipString()
	case '{':
		if c.firstField() != nil {
			c.skipFields(c.pos)
		}
	case '[':
		if c.firstItem() {
			c.skipItems(c.pos)
		}
	case 't':
		c.literal("true")
	case 'f':
		c.literal("false")
	case 'n':
		c.literal("null")
	case '-', '0', '1', '2', '3', '4', '5', '6', '7', '8', '9':
		c.number()
	default:
		c.fail(c.pos, errValue)
	}
}

func (c *Cursor) literal(word string) {
	for i := range len(word) {
		if at := c.pos + i; at >= len(c.data) || c.data[at] != word[i] {
			c.fail(at, errValue)
			return
		}
	}
	c.pos += len(word)
}

// enter steps into a container and reports whether it holds anything. Any other value is skipped.
func (c *Cursor) enter(opening, closing byte) bool {
	if c.next() != opening {
		c.Skip()
		return false
	}
	if c.depth == maxDepth {
		c.stop(c.pos, errTooDeep)
		return false
	}
	c.pos++
	if c.next() == closing {
		c.pos++
		return false
	}
	c.depth++
	return true
}

func (c *Cursor) leave(closing byte) {
	if c.next() != closing {
		c.fail(c.pos, errComma)
		return
	}
	c.pos++
	c.depth--
}

func (c *Cursor) firstItem() bool { return c.enter('[', ']') }

// nextItem passes the item that starts at an offset, unless it was consumed already, and reports
// whether another follows.
func (c *Cursor) nextItem(item int) bool {
	if c.pos == item {
		c.Skip()
	}
	if c.next() != ',' {
		c.leave(']')
		return false
	}
	c.pos++
	c.next()
	return true
}

func (c *Cursor) skipItems(item int) {
	for c.nextItem(item) {
		item = c.pos
	}
}

// firstField and nextField return a key, which is nil only at the object's end.
func (c *Cursor) firstField() []byte {
	if !c.enter('{', '}') {
		return nil
	}
	return c.key()
}

func (c *Cursor) nextField(value int) []byte {
	if c.pos == value {
		c.Skip()
	}
	if c.next() != ',' {
		c.leave('}')
		return nil
	}
	c.pos++
	return c.key()
}

func (c *Cursor) skipFields(value int) {
	for c.nextField(value) != nil {
		value = c.pos
	}
}

// key consumes a key and its colon. Nearly all keys are short, have no escapes and have no space
// around them, so that case is tried first.
func (c *Cursor) key() []byte {
	const reach = 1 + keyReach + len(`": `)
	if rest := c.data[c.pos:]; len(rest) >= reach && rest[0] == '"' {
		b := (*[reach]byte)(rest)
		end := 1 + plainKey((*[keyReach]byte)(b[1:]))
		if b[end] == '"' && b[end+1] == ':' {
			c.pos += end + len(`":`)
			if b[end+2] <= ' ' {
				c.skipSpace()
			}
			return b[1:end:end]
		}
	}
	return c.anyKey()
}

func (c *Cursor) anyKey() []byte {
	if c.next() != '"' {
		c.fail(c.pos, errKey)
		return nil
	}
	key := c.String()
	if c.next() != ':' {
		c.fail(c.pos, errColon)
		return nil
	}
	c.pos++
	c.next()
	return key.Bytes()
}

// Since returns what was consumed after an offset.
func (c *Cursor) Since(offset int) []byte { return c.data[offset:c.pos] }

// SkipKnown consumes known if it comes next. Its grammar is not checked, so the caller must know that
// it is valid JSON at this place, holds no line break, closes every bracket that it opens, and does
// not end in a number, which more digits could follow.
func (c *Cursor) SkipKnown(known []byte) bool {
	if len(known) == 0 || !bytes.HasPrefix(c.data[c.pos:], known) {
		return false
	}
	c.pos += len(known)
	return true
}
