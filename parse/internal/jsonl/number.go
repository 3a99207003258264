package jsonl

import (
	"bytes"
	"errors"
	"math"
	"strconv"
)

var (
	errNotNumber = errors.New("a field that must be a number holds another kind of value")
	errQuoted    = errors.New("a field that must be a number holds a string")
	errFraction  = errors.New("a field that must be a whole number holds a fraction")
	errOverflow  = errors.New("a number is too large")
)

// Int consumes a whole number, however it is written. Null gives 0, and anything else is a fault.
func (c *Cursor) Int() int64 {
	const safeDigits = 18
	var n int64
	for i, b := range c.data[c.pos:] {
		// A token count is a few digits, with no leading zero, right before the next field.
		if (b == ',' || b == '}') && i > 0 {
			c.pos += i
			return n
		}
		if b-'0' > 9 || i == safeDigits || i == 1 && n == 0 {
			break
		}
		n = n*10 + int64(b-'0')
	}
	return c.anyInt()
}

func (c *Cursor) anyInt() int64 {
	text := c.numberText()
	if text == nil {
		return 0
	}
	// A float would lose the last digits of a long integer.
	if !bytes.ContainsAny(text, ".eE") {
		n, err := strconv.ParseInt(string(text), 10, 64)
		if err == nil {
			return n
		}
	}
	f := c.parseFloat(text)
	switch {
	case math.Abs(f) >= math.MaxInt64:
		c.stop(c.pos, errOverflow)
	case f != math.Trunc(f):
		c.stop(c.pos, errFraction)
	default:
		return int64(f)
	}
	return 0
}

// Float consumes a number. Null gives 0, and anything else is a fault.
func (c *Cursor) Float() float64 {
	text := c.numberText()
	if text == nil {
		return 0
	}
	return c.parseFloat(text)
}

func (c *Cursor) parseFloat(text []byte) float64 {
	f, err := strconv.ParseFloat(string(text), 64)
	if err != nil {
		c.stop(c.pos, errOverflow)
		return 0
	}
	return f
}

// numberText consumes a value that must be a number. It returns nil for null and on a fault.
func (c *Cursor) numberText() []byte {
	switch c.Peek() {
	case KindNumber:
		start := c.pos
		if c.number(); c.err == nil {
			return c.data[start:c.pos]
		}
	case KindNull:
		c.Skip()
	case KindString:
		c.Skip()
		c.stop(c.pos, errQuoted)
	default:
		c.Skip()
		c.stop(c.pos, errNotNumber)
	}
	return nil
}

// number passes the number at the cursor.
func (c *Cursor) number() {
	if c.at() == '-' {
		c.pos++
	}
	if c.at() == '0' {
		c.pos++
	} else {
		c.digits()
	}
	if c.at() == '.' {
		c.pos++
		c.digits()
	}
	if b := c.at(); b == 'e' || b == 'E' {
		c.pos++
		if b := c.at(); b == '+' || b == '-' {
			c.pos++
		}
		c.digits()
	}
}

func (c *Cursor) digits() {
	data, end := c.data, c.pos
	for uint(end) < uint(len(data)) && data[end]-'0' <= 9 {
		end++
	}
	if end == c.pos {
		c.fail(end, errNumber)
		return
	}
	c.pos = end
}

// at returns the byte at the cursor, or 0 at the end of the data.
func (c *Cursor) at() byte {
	if uint(c.pos) < uint(len(c.data)) {
		return c.data[c.pos]
	}
	return 0
}
