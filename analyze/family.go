package analyze

import (
	"github.com/convo/convo/parse/transcript"
)

// A family is the conversations that are linked by shared keys, forks or spawns. Nothing in one
// family depends on another, so each is worked out alone.
type family struct {
	members []*member
	// dissolved marks a family that an update has replaced.
	dissolved bool

	// conversations are in the order in which they own what they share: ancestors first.
	conversations []*conversation
	sessions      []*session
	turns         []*turn
	entries       []entry
	uses          []use
	compactions   []compaction
	// remainders says which total each entry that was taken from one came from.
	remainders map[*transcript.ModelTotal]int32
	// first and last bound the times of the entries, and undated says that some have none.
	first, last transcript.Time
	undated     bool
	// unpriced says that some entry has no price.
	unpriced bool
	// bill is roughly all the money in the family, in a type that cannot overflow.
	bill float64
}

// A member is a thread, as kinship sees it.
type member struct {
	thread       *transcript.Thread
	source       *transcript.Transcript
	family       *family
	conversation *conversation
	// leader is the next member towards the one that stands for its group. It is nil for that one.
	leader *member
	// number is the member's place in kinship.members, from 1, or 0 before it has one.
	number int32
}

func (m *member) root() *member {
	for m.leader != nil {
		if m.leader.leader != nil {
			m.leader = m.leader.leader
		}
		m = m.leader
	}
	return m
}

// kinship sorts threads into families. It remembers who holds each key, so that a changed thread
// finds its family without a look at any other.
type kinship struct {
	holders keyIndex
	// members has nil where one was removed.
	members []*member
	// pending are the members being regrouped.
	pending []*member
}

// regroup dissolves each family that loses a member or shares a key with an added one, and returns
// the families that take their place.
func (k *kinship) regroup(added, removed []*member) []*family {
	if k.holders.slots == nil {
		k.recallHolders()
	}
	for _, m := range removed {
		k.members[m.number-1] = nil
	}
	for _, m := range removed {
		k.dissolve(m.family)
	}
	keys := 0
	for _, m := range added {
		k.members = append(k.members, m)
		m.number = int32(len(k.members))
		keys += keyCount(m.thread)
	}
	k.holders.reserve(keys)
	k.pending = append(k.pending, added...)
	// Joining may dissolve more families, which lengthens the list.
	for joined := 0; joined != len(k.pending); joined++ {
		m := k.pending[joined]
		m.thread.EachKey(func(key transcript.Key) { k.share(m, key) })
	}

	var families []*family
	for _, m := range k.pending {
		root := m.root()
		if root.family == nil {
			root.family = &family{}
			families = append(families, root.family)
		}
		m.family = root.family
		m.family.members = append(m.family.members, m)
	}
	k.pending = nil
	return families
}

// forgetHolders frees what only an update needs, since most ledgers never have one.
func (k *kinship) forgetHolders() { k.holders = keyIndex{} }

func (k *kinship) recallHolders() {
	for _, m := range k.members {
		k.holders.reserve(keyCount(m.thread))
		m.thread.EachKey(func(key transcript.Key) {
			holder, _ := k.holders.slot(key, nil)
			*holder = m.number
		})
	}
}

func (k *kinship) dissolve(f *family) {
	if f == nil || f.dissolved {
		return
	}
	f.dissolved = true
	for _, m := range f.members {
		if k.members[m.number-1] != nil {
			m.family, m.leader = nil, nil
			k.pending = append(k.pending, m)
		}
	}
}

// keyCount is the most keys that a thread can have.
func keyCount(t *transcript.Thread) int {
	return len(t.Calls) + len(t.Turns) + len(t.Compactions) + 2*len(t.Spawns) + 2*len(t.Totals) + 10
}

// share unites m with the holder of a key. It needs no whole key: a false match only makes a family
// larger, which changes no result.
func (k *kinship) share(m *member, key transcript.Key) {
	if key.IsZero() {
		return
	}
	holder, found := k.holders.slot(key, nil)
	if !found || k.members[*holder-1] == nil {
		*holder = m.number
		return
	}
	other := k.members[*holder-1]
	k.dissolve(other.family)
	if a, b := m.root(), other.root(); a != b {
		a.leader = b
	}
}
