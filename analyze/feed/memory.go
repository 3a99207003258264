package feed

import (
	"hash/maphash"

	"github.com/convo/convo/parse/transcript"
)

// A memory holds a mark for each row of one kind.
type memory struct {
	index map[transcript.Key]int32
	marks []mark
	// next follows the mark that was last asked for. Rows mostly come in the order that they did before.
	next int32
}

func newMemory() memory { return memory{index: map[transcript.Key]int32{}} }

// A mark is what is remembered of a row.
type mark struct {
	key transcript.Key
	// substance is a digest of the row's figures, and detail of its other fields. Those can change merely
	// because a copy of the row has turned up, so a change in them is news only for a row that has been
	// reported.
	substance, detail uint64
	cost              transcript.Money
	// round is the last in which the row was met.
	round uint32
	told  bool
}

// markOf returns the mark of a key, which is blank if it is new. It is good until the next call.
func (m *memory) markOf(key transcript.Key) *mark {
	at := m.next
	if int(at) == len(m.marks) || m.marks[at].key != key {
		var known bool
		if at, known = m.index[key]; !known {
			at = int32(len(m.marks))
			m.index[key], m.marks = at, append(m.marks, mark{key: key})
		}
	}
	m.next = at + 1
	return &m.marks[at]
}

// isNews brings a mark up to date, and reports whether its row must be told.
func isNews[S, D comparable](feed *Feed, m *mark, substance S, detail func() D) bool {
	digest := maphash.Comparable(feed.seed, substance)
	changed := digest != m.substance
	m.substance, m.round = digest, feed.round
	if feed.round == 0 || !changed && !m.told {
		return false
	}
	digest = maphash.Comparable(feed.seed, detail())
	changed = changed || digest != m.detail
	m.detail, m.told = digest, true
	return changed
}
