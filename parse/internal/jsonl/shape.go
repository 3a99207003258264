package jsonl

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// Shapes is a set of the shapes of objects. A shape is the first three keys, and the "type" if that is
// among them, so records of one kind from one program have the same. Only the beginning of an object is
// looked at, and no method moves the cursor. The zero Shapes is empty and ready.
type Shapes struct {
	hashes map[uint64]struct{}
	// Most records of a file spell their shape in one of a few ways, and comparing bytes is much quicker
	// than reading keys. opening stands before their first value, and one of the sequels after it.
	opening []byte
	sequels [][]byte
}

// Has reports whether the object at the cursor has a shape that was added.
func (s *Shapes) Has(c *Cursor) bool {
	if ahead := c.head(); ahead.SkipKnown(s.opening) {
		ahead.Skip()
		for _, sequel := range s.sequels {
			if ahead.SkipKnown(sequel) {
				return true
			}
		}
	}
	_, has := s.hashes[c.shape().hash]
	return has
}

// Add adds the shape of the object at the cursor, unless there are very many already.
func (s *Shapes) Add(c *Cursor) {
	const mostShapes, mostSequels = 4096, 12
	if s.hashes == nil {
		s.hashes = map[uint64]struct{}{}
	}
	if len(s.hashes) == mostShapes {
		return
	}
	shape := c.shape()
	s.hashes[shape.hash] = struct{}{}
	if shape.sequel == nil || len(s.sequels) == mostSequels {
		return
	}
	if s.opening == nil {
		s.opening = bytes.Clone(shape.opening)
	}
	if bytes.Equal(s.opening, shape.opening) {
		s.sequels = append(s.sequels, bytes.Clone(shape.sequel))
	}
}

// A shape has a sequel only if it has all three keys, and its first value is no part of it.
type shape struct {
	hash            uint64
	opening, sequel []byte
}

// head returns a cursor on as much of the next value as its shape can depend on.
func (c *Cursor) head() Cursor {
	const mostBytes = 160
	return Cursor{data: c.data[c.pos:min(len(c.data), c.pos+mostBytes)]}
}

func (c *Cursor) shape() (s shape) {
	const mostKeys = 3
	head, afterFirst := c.head(), 0
	for key, n := head.firstField(), 1; key != nil; n++ {
		value := head.pos
		if s.hash = mix(s.hash, key); string(key) == "type" {
			s.hash = mix(s.hash, head.Raw())
		} else if n == 1 {
			s.opening = head.Since(0)
			head.Skip()
			afterFirst = head.pos
		}
		if n == mostKeys {
			if afterFirst > 0 && head.err == nil {
				s.sequel = head.Since(afterFirst)
			}
			break
		}
		key = head.nextField(value)
	}
	return s
}

// mix adds a text to a hash, eight bytes at a time. For a few bytes that is quicker than a call to a
// hash package.
func mix(hash uint64, text []byte) uint64 {
	const odd = 0x9e3779b97f4a7c15
	hash += uint64(len(text))
	for ; len(text) >= 8; text = text[8:] {
		hash = bits.RotateLeft64((hash^binary.LittleEndian.Uint64(text))*odd, 29)
	}
	var rest uint64
	for _, b := range text {
		rest = rest<<8 | uint64(b)
	}
	return bits.RotateLeft64((hash^rest)*odd, 29)
}
