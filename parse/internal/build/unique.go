package build

import (
	"strconv"

	"github.com/convo/convo/parse/transcript"
)

// A List is one of a thread's lists of facts that have keys.
type List uint8

// The lists in which [Builder.UniqueKey] can look.
const (
	Calls List = iota
	Tools
	Turns
	Compactions
	Errors
	listCount
)

// UniqueKey names a fact that has no id, or one that is repeated. It returns id and its key or, if a
// fact in the list has that key, the first of id#2, id#3 and so on that is free. So two equal
// prompts get two keys, and get the same two in every copy of the file. It may append to id.
//
// Only the low halves of keys are compared, so a caller may replace the high half.
func (b *Builder) UniqueKey(list List, id []byte) ([]byte, transcript.Key) {
	first := transcript.KeyOf(id)
	count, keyAt := b.keysOf(list)
	if count == 0 {
		return id, first
	}
	taken := &b.taken[list]
	taken.cover(count-1, keyAt)
	stem, key := len(id), first
	for {
		// The last fact is not indexed, since a parser may give it its key only when it is complete.
		if _, indexed := taken.repeats[key.Lo]; !indexed && keyAt(count-1).Lo != key.Lo {
			return id, key
		}
		taken.repeats[first.Lo]++
		id = strconv.AppendInt(append(id[:stem], '#'), int64(taken.repeats[first.Lo]+1), 10)
		key = transcript.KeyOf(id)
	}
}

func (b *Builder) keysOf(list List) (count int, keyAt func(int) transcript.Key) {
	switch list {
	case Calls:
		return len(b.Calls), func(i int) transcript.Key { return b.Calls[i].Key }
	case Tools:
		return len(b.Tools), func(i int) transcript.Key { return b.Tools[i].Key }
	case Turns:
		return len(b.Turns), func(i int) transcript.Key { return b.Turns[i].Key }
	case Compactions:
		return len(b.Compactions), func(i int) transcript.Key { return b.Compactions[i].Key }
	default:
		return len(b.Errors), func(i int) transcript.Key { return b.Errors[i].Key }
	}
}

// takenKeys holds the keys of the first facts of a list.
type takenKeys struct {
	// repeats maps the low half of each key to how many of its repeats have been numbered.
	repeats map[uint64]int
	covered int
}

func (t *takenKeys) cover(count int, keyAt func(int) transcript.Key) {
	if t.repeats == nil {
		t.repeats = make(map[uint64]int, count)
	}
	for ; t.covered < count; t.covered++ {
		t.repeats[keyAt(t.covered).Lo] += 0
	}
}
