package analyze

import (
	"math/bits"

	"github.com/convo/convo/parse/transcript"
)

// A keyIndex maps keys to numbers. Keys are hashes already, so it probes with their own bits,
// which is several times as fast as a map. It compares only 64 of them: a caller to whom a false
// match would matter compares the whole key.
type keyIndex struct {
	tags   []uint64
	values []int32
	count  int
}

// reserve makes room for so many more keys.
func (x *keyIndex) reserve(more int) {
	needed := (x.count + more) * 3 / 2
	if needed < len(x.tags) {
		return
	}
	old := *x
	size := 1 << bits.Len(uint(max(needed, 15)))
	*x = keyIndex{tags: make([]uint64, size), values: make([]int32, size)}
	for i, tag := range old.tags {
		if tag != 0 {
			value, _ := x.slot(transcript.Key{Lo: tag})
			*value = old.values[i]
		}
	}
}

// reset empties the index and makes room for so many keys, reusing its memory.
func (x *keyIndex) reset(keys int) {
	size := 1 << bits.Len(uint(max(keys*3/2, 15)))
	if size > cap(x.tags) {
		*x = keyIndex{tags: make([]uint64, size), values: make([]int32, size)}
		return
	}
	*x = keyIndex{tags: x.tags[:size], values: x.values[:size]}
	clear(x.tags)
}

// slot returns where key's value is kept, and whether it was there before. Room must be reserved.
func (x *keyIndex) slot(key transcript.Key) (value *int32, found bool) {
	tag, mask := max(key.Lo, 1), uint64(len(x.tags)-1)
	for i := tag & mask; ; i = (i + 1) & mask {
		switch x.tags[i] {
		case tag:
			return &x.values[i], true
		case 0:
			x.tags[i] = tag
			x.count++
			return &x.values[i], false
		}
	}
}

// claim records that key belongs to number next, unless an earlier number has it, which it then
// returns. keyOf gives an earlier number's whole key. The zero key never matches.
func (x *keyIndex) claim(key transcript.Key, next int, keyOf func(int32) transcript.Key) (owner int32, taken bool) {
	if key.IsZero() {
		return int32(next), false
	}
	for probe := key; ; probe.Lo += key.Hi | 1 {
		value, found := x.slot(probe)
		if !found {
			*value = int32(next)
			return *value, false
		}
		if keyOf(*value) == key {
			return *value, true
		}
	}
}

// find returns the number that claimed key, or None.
func (x *keyIndex) find(key transcript.Key, keyOf func(int32) transcript.Key) int32 {
	tag, mask := max(key.Lo, 1), uint64(len(x.tags)-1)
	for i := tag & mask; x.tags[i] != 0; i = (i + 1) & mask {
		if x.tags[i] == tag && keyOf(x.values[i]) == key {
			return x.values[i]
		}
	}
	return transcript.None
}
