package ledger

import (
	"math/bits"

	"github.com/convo/convo/parse/transcript"
)

// A keyIndex maps keys to numbers. Keys are hashes already, so it probes with their own bits,
// which is several times as fast as a map. It keeps only 64 of them: a caller to whom a false
// match would matter compares the whole key.
type keyIndex struct {
	slots []keySlot
	count int
}

// A keySlot has its tag in halves, so that it takes 12 bytes and not 16. The zero tag is no key.
type keySlot struct {
	tag   [2]uint32
	value int32
}

func tagOf(key transcript.Key) [2]uint32 { return [2]uint32{uint32(key.Lo), uint32(key.Lo>>32) | 1} }

func slotsFor(keys int) int { return 1 << bits.Len(uint(max(keys*4/3, 15))) }

// reserve makes room for so many more keys.
func (x *keyIndex) reserve(more int) {
	old := x.slots
	if size := slotsFor(x.count + more); size > len(old) {
		x.slots = make([]keySlot, size)
		for _, slot := range old {
			if slot.tag[1] != 0 {
				*x.probe(slot.tag, nil) = slot
			}
		}
	}
}

// reset empties the index and makes room for so many keys, reusing its memory.
func (x *keyIndex) reset(keys int) {
	size := slotsFor(keys)
	if x.count = 0; size > cap(x.slots) {
		x.slots = make([]keySlot, size)
		return
	}
	x.slots = x.slots[:size]
	clear(x.slots)
}

// probe returns the first slot that is empty, or has the tag and a value that confirm, if given, accepts.
func (x *keyIndex) probe(tag [2]uint32, confirm func(int32) bool) *keySlot {
	mask := uint32(len(x.slots) - 1)
	for i := tag[0] & mask; ; i = (i + 1) & mask {
		if slot := &x.slots[i]; slot.tag[1] == 0 || slot.tag == tag && (confirm == nil || confirm(slot.value)) {
			return slot
		}
	}
}

// slot returns where key's value is kept, and whether it was there before. Room must be reserved.
func (x *keyIndex) slot(key transcript.Key, confirm func(int32) bool) (value *int32, found bool) {
	slot := x.probe(tagOf(key), confirm)
	if found = slot.tag[1] != 0; !found {
		slot.tag = tagOf(key)
		x.count++
	}
	return &slot.value, found
}

// claim records that key belongs to number next, unless an earlier number has it, which it then
// returns. keyOf gives an earlier number's whole key. The zero key never matches.
func (x *keyIndex) claim(key transcript.Key, next int, keyOf func(int32) transcript.Key) (owner int32, taken bool) {
	if key.IsZero() {
		return int32(next), false
	}
	value, found := x.slot(key, func(earlier int32) bool { return keyOf(earlier) == key })
	if !found {
		*value = int32(next)
	}
	return *value, found
}

// find returns the number that claimed key, or None.
func (x *keyIndex) find(key transcript.Key, keyOf func(int32) transcript.Key) int32 {
	if slot := x.probe(tagOf(key), func(earlier int32) bool { return keyOf(earlier) == key }); slot.tag[1] != 0 {
		return slot.value
	}
	return transcript.None
}
