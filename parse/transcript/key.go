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
	scrambleHi := func(word []byte) uint64 { return bits.RotateLeft64(binary.LittleEndian.Uint64(word)*c1, 31) * c2 }
	scrambleLo := func(word []byte) uint64 { return bits.RotateLeft64(binary.LittleEndian.Uint64(word)*c2, 33) * c1 }

	var hi, lo uint64
	size := uint64(len(id))
	for ; len(id) >= 16; id = id[16:] {
		hi = (bits.RotateLeft64(hi^scrambleHi(id), 27)+lo)*5 + 0x52dce729
		lo = (bits.RotateLeft64(lo^scrambleLo(id[8:]), 31)+hi)*5 + 0x38495ab5
	}
	var tail [16]byte
	copy(tail[:], id)
	hi ^= scrambleHi(tail[:]) ^ size
	lo ^= scrambleLo(tail[8:]) ^ size

	hi += lo
	lo += hi
	hi, lo = avalanche(hi), avalanche(lo)
	hi += lo
	return Key{Hi: hi, Lo: lo + hi}
}

func avalanche(h uint64) uint64 {
	h = (h ^ h>>33) * 0xff51afd7ed558ccd
	h = (h ^ h>>33) * 0xc4ceb9fe1a85ec53
	return h ^ h>>33
}

// Fingerprint returns a short hash that tells one file from another without keeping its path.
// It is never 0.
func Fingerprint(path []byte) uint32 { return max(1, uint32(KeyOf(path).Lo)) }
