package transcript

import (
	"encoding/binary"
	"math/bits"
)

// A Key identifies a call, turn or other fact in every copy of it. It is a hash of content, never
// of a path, offset or line timestamp. The zero Key means none.
type Key struct{ Hi, Lo uint64 }

// IsZero reports whether k is no key.
func (k Key) IsZero() bool { return k == Key{} }

// KeyOf returns the key of id: its MurmurHash3 (x64, 128 bits, seed 0). Keys are stored, so this
// function never changes.
func KeyOf(id []byte) Key {
	const c1, c2 = 0x87c37b91114253d5, 0x4cf5ad432745937f
	scrambleHi := func(word uint64) uint64 { return bits.RotateLeft64(word*c1, 31) * c2 }
	scrambleLo := func(word uint64) uint64 { return bits.RotateLeft64(word*c2, 33) * c1 }

	var hi, lo uint64
	for rest := id; len(rest) >= blockSize; rest = rest[blockSize:] {
		first, second := wordsOf(rest)
		hi = (bits.RotateLeft64(hi^scrambleHi(first), 27)+lo)*5 + 0x52dce729
		lo = (bits.RotateLeft64(lo^scrambleLo(second), 31)+hi)*5 + 0x38495ab5
	}
	first, second := tailOf(id)
	hi ^= scrambleHi(first) ^ uint64(len(id))
	lo ^= scrambleLo(second) ^ uint64(len(id))

	hi += lo
	lo += hi
	hi, lo = avalanche(hi), avalanche(lo)
	hi += lo
	return Key{Hi: hi, Lo: lo + hi}
}

const blockSize = 16

func wordsOf(block []byte) (first, second uint64) {
	return binary.LittleEndian.Uint64(block), binary.LittleEndian.Uint64(block[8:])
}

// tailOf returns the bytes after the last whole block, padded with zeros. Copying those bytes would take
// as long as the rest of the hash, so they are shifted into place.
func tailOf(id []byte) (first, second uint64) {
	if len(id) < blockSize {
		var padded [blockSize]byte
		copy(padded[:], id)
		return wordsOf(padded[:])
	}
	first, second = wordsOf(id[len(id)-blockSize:])
	shift := uint(blockSize-len(id)%blockSize) * 8
	if shift >= 64 {
		return second >> (shift - 64), 0
	}
	return first>>shift | second<<(64-shift), second >> shift
}

func avalanche(h uint64) uint64 {
	h = (h ^ h>>33) * 0xff51afd7ed558ccd
	h = (h ^ h>>33) * 0xc4ceb9fe1a85ec53
	return h ^ h>>33
}

// Fingerprint returns a short hash that tells one file from another without keeping its path.
// It is never 0.
func Fingerprint(path []byte) uint32 { return max(1, uint32(KeyOf(path).Lo)) }
