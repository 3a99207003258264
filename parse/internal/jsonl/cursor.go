// Package jsonl reads JSON records in place, without allocating.
//
// A [Cursor] checks the grammar of everything that it passes, but decodes only what is asked for.
// Most of a transcript is text of which only the size matters, so a [String] is measured and not copied.
package jsonl

import (
	"errors"
	"fmt"
)

// maxDepth is how deeply arrays and objects may nest.
const maxDepth = 1000

// The texts of faults hold no offset and no content, so that repeats fold into one warning.
var (
	// ErrUnfinished means that the data ended inside a value that was valid so far.
	ErrUnfinished = errors.New("not valid JSON: the record is cut short")
	// errTooDeep means that a value nests deeper than maxDepth.
	errTooDeep = fmt.Errorf("the record nests deeper than the limit of %d levels", maxDepth)

	errValue      = errors.New("not valid JSON: a value was expected")
	errKey        = errors.New("not valid JSON: a quoted key was expected")
	errColon      = errors.New("not valid JSON: a colon was expected")
	errComma      = errors.New("not valid JSON: a comma or a closing bracket was expected")
	errNumber     = errors.New("not valid JSON: a number is malformed")
	errEscape     = errors.New("not valid JSON: a string has an unknown escape")
	errControl    = errors.New("not valid JSON: a string has a raw control character")
	errOpenString = errors.New("not valid JSON: the line ends inside a string")
)

// Kind is the type of a JSON value.
type Kind uint8

// The kinds of value. KindInvalid stands for anything that no value starts with.
const (
	KindInvalid Kind = iota
	KindNull
	KindBool
	KindNumber
	KindString
	KindArray
	KindObject
)

var kindOf = [256]Kind{
	'n': KindNull, 't': KindBool, 'f': KindBool, '"': KindString, '[': KindArray, '{': KindObject,
	'-': KindNumber, '0': KindNumber, '1': KindNumber, '2': KindNumber, '3': KindNumber, '4': KindNumber,
	'5': KindNumber, '6': KindNumber, '7': KindNumber, '8': KindNumber, '9': KindNumber,
}

// A Cursor stands before a JSON value. Every method but Peek consumes that value. After a fault,
// all of them return zero values.
type Cursor struct {
	// At a fault, data is shortened to end there. Every method then finds nothing more to read, and
	// so none needs to check err.
	data    []byte
	pos     int
	depth   int
	breaks  int
	badTime bool
	err     error
}

// NewCursor returns a cursor at the start of data.
func NewCursor(data []byte) *Cursor { return &Cursor{data: data} }

// Reset moves the cursor to the start of data and forgets any fault.
func (c *Cursor) Reset(data []byte) { *c = Cursor{data: data} }

// Err returns the first fault.
func (c *Cursor) Err() error { return c.err }

// Offset returns how many bytes were consumed or, after a fault, where that was found.
func (c *Cursor) Offset() int { return c.pos }

// LineBreaks returns how many line feeds were passed between tokens.
func (c *Cursor) LineBreaks() int { return c.breaks }

// Peek returns the kind of the next value, without consuming it.
func (c *Cursor) Peek() Kind { return kindOf[c.next()] }

// Raw consumes a value and returns its bytes.
func (c *Cursor) Raw() []byte {
	c.next()
	start := c.pos
	c.Skip()
	if c.err != nil {
		return nil
	}
	return c.data[start:c.pos:c.pos]
}

// Bool consumes a value and reports whether it is true.
func (c *Cursor) Bool() bool {
	first := c.next()
	c.Skip()
	return first == 't' && c.err == nil
}

// next moves to the next token and returns its first byte, or 0 at the end of the data.
func (c *Cursor) next() byte {
	if uint(c.pos) < uint(len(c.data)) && c.data[c.pos] > ' ' {
		return c.data[c.pos]
	}
	return c.skipSpace()
}

func (c *Cursor) skipSpace() byte {
	for ; c.pos < len(c.data); c.pos++ {
		switch b := c.data[c.pos]; b {
		case '\n':
			c.breaks++
		case ' ', '\t', '\r':
		default:
			return b
		}
	}
	return 0
}

// fail records a fault of grammar at an offset. At the end of the data the fault is
// [ErrUnfinished], since more data could still make the value valid.
func (c *Cursor) fail(at int, err error) {
	if at >= len(c.data) {
		at, err = len(c.data), ErrUnfinished
	}
	c.stop(at, err)
}

func (c *Cursor) stop(at int, err error) {
	if c.err == nil {
		c.data, c.pos, c.err = c.data[:at], at, err
	}
}
