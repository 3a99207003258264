package jsonl

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
)

const (
	// kernelReach is how many bytes the vector kernel looks at in one step.
	kernelReach = 65
	// keyReach is the length of the longest key that takes the quick path.
	keyReach = 32
)

// String consumes a value. It returns the zero String unless that is a string.
func (c *Cursor) String() String {
	if c.next() != '"' {
		c.Skip()
		return String{}
	}
	// The function measure is written out here: most strings are so short that calling it would cost
	// a noticeable share of the time.
	rest := c.data[c.pos+1:]
	var n, saved, newlines int
	if hasKernel && len(rest) >= kernelReach {
		n, saved, newlines = measureBlocks(rest)
	} else {
		n, saved, newlines = measureWords(rest)
	}
	if uint(n) < uint(len(rest)) && rest[n] == '"' {
		c.pos += n + len(`""`)
		return String{Raw: rest[:n:n], Size: n - saved, Newlines: newlines}
	}
	return c.restOfText(n, saved, newlines)
}

// skipString is String without the cost of building its result.
func (c *Cursor) skipString() {
	rest := c.data[c.pos+1:]
	var n int
	if hasKernel && len(rest) >= kernelReach {
		n, _, _ = measureBlocks(rest)
	} else {
		n, _, _ = measureWords(rest)
	}
	if uint(n) < uint(len(rest)) && rest[n] == '"' {
		c.pos += n + len(`""`)
		return
	}
	c.restOfText(n, 0, 0)
}

// restOfText finishes measuring a string whose first n bytes were measured without reaching its
// closing quote. saved is how many bytes shorter the escapes among them make the decoded text.
func (c *Cursor) restOfText(n, saved, newlines int) String {
	start := c.pos + 1
	rest := c.data[start:]
	for n < len(rest) && rest[n] >= ' ' {
		switch rest[n] {
		case '"':
			c.pos = start + n + 1
			return String{Raw: rest[:n:n], Size: n - saved, Newlines: newlines}
		case '\\':
			r, width := unescape(rest[n:])
			if n += width; r < 0 {
				c.fail(start+n, errEscape)
				return String{}
			}
			saved += width - utf8.RuneLen(r)
			if r == '\n' {
				newlines++
			}
		default:
			more, escapes, feeds := measure(rest[n:])
			n, saved, newlines = n+more, saved+escapes, newlines+feeds
		}
	}
	if n < len(rest) && (rest[n] == '\n' || rest[n] == '\r') {
		c.fail(start+n, errOpenString)
	} else {
		c.fail(start+n, errControl)
	}
	return String{}
}

func measure(b []byte) (n, escapes, newlines int) {
	if hasKernel && len(b) >= kernelReach {
		return measureBlocks(b)
	}
	return measureWords(b)
}

// measureWords passes ordinary text and escapes of two characters, which it counts. It stops at a
// quote, a control character, any other escape or the end of b.
func measureWords(b []byte) (n, escapes, newlines int) {
	for n < len(b) {
		if len(b)-n >= wordSize {
			stops := special(binary.LittleEndian.Uint64(b[n:]))
			if stops == 0 {
				n += wordSize
				continue
			}
			n += firstByte(stops)
		} else if b[n] >= ' ' && b[n] != '"' && b[n] != '\\' {
			n++
			continue
		}
		if b[n] != '\\' || n+1 == len(b) || shortEscapes[b[n+1]] == 0 {
			break
		}
		if b[n+1] == 'n' {
			newlines++
		}
		escapes++
		n += 2
	}
	return n, escapes, newlines
}

// plainWords returns how many bytes come before a quote, a backslash or anything but printable ASCII.
func plainWords(b *[keyReach]byte) (n int) {
	for ; n < keyReach; n += wordSize {
		word := binary.LittleEndian.Uint64(b[n:])
		if stops := special(word) | word&highBits; stops != 0 {
			return n + firstByte(stops)
		}
	}
	return n
}

// asciiRun returns the length of the start of a string's content that needs no decoding or checking.
func asciiRun(b []byte) (n int) {
	for ; len(b)-n >= wordSize; n += wordSize {
		word := binary.LittleEndian.Uint64(b[n:])
		if stops := ((word ^ lowBits*'\\') - lowBits | word) & highBits; stops != 0 {
			return n + firstByte(stops)
		}
	}
	for n < len(b) && b[n] < utf8.RuneSelf && b[n] != '\\' {
		n++
	}
	return n
}

// isShortASCII is a quick test for names and ids. It says no to anything long.
func isShortASCII(b []byte) bool {
	const short = 16 * wordSize
	var seen uint64
	switch {
	case len(b) > short:
		return false
	case len(b) >= wordSize:
		seen = binary.LittleEndian.Uint64(b[len(b)-wordSize:])
		for ; len(b) > wordSize; b = b[wordSize:] {
			seen |= binary.LittleEndian.Uint64(b)
		}
	default:
		for _, char := range b {
			seen |= uint64(char)
		}
	}
	return seen&highBits == 0
}

// Text is examined eight bytes at a time, as one 64-bit word. A test sets the high bit of each byte
// that passes it, and that bit is called the byte's flag.
const (
	wordSize = 8
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// special flags quotes, backslashes and control characters. Only the first flag can be trusted:
// the subtraction that sets it may borrow from the next byte, and so flag that one too.
func special(word uint64) uint64 {
	// Flipping bit 1 turns a quote into a space and leaves control characters below it.
	return ((word ^ lowBits*0x02) - lowBits*0x21 | ((word ^ lowBits*'\\') - lowBits)) &^ word & highBits
}

func firstByte(flags uint64) int { return bits.TrailingZeros64(flags) >> 3 }
