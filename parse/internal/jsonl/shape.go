package jsonl

import (
	"encoding/binary"
	"math/bits"
)

// Shape returns a hash of the first three keys of the object at the cursor, and of its "type" if
// that is among them. Records of one kind from one program have the same shape. It looks only at
// the beginning of the object, and does not move the cursor.
func (c *Cursor) Shape() (hash uint64) {
	const mostKeys, mostBytes = 3, 160
	head := Cursor{data: c.data[c.pos:min(len(c.data), c.pos+mostBytes)]}
	for key, n := head.firstField(), 1; key != nil; n++ {
		value := head.pos
		if hash = mix(hash, key); string(key) == "type" {
			hash = mix(hash, head.Raw())
		}
		if n == mostKeys {
			break
		}
		key = head.nextField(value)
	}
	return hash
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
