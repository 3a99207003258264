package ledger

import (
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// A member is a thread with its place in the union-find structure that forms families.
type member struct {
	thread       *transcript.Thread
	source       *transcript.Transcript
	family       *Family
	conversation *Conversation
	// account is what the thread is taken to say. See [builder.correctAgents].
	account *transcript.Thread
	// leader is the next member towards the one that stands for its group. It is nil for that one.
	leader *member
	// number is the member's place in kinship.members, from 1, or 0 before it has one.
	number int32
}

func membersOf(transcripts []*transcript.Transcript) (members []*member) {
	for _, t := range transcripts {
		for _, thread := range t.Threads {
			members = append(members, &member{thread: thread, source: t})
		}
	}
	return members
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

// split forgets all earlier members, and sorts these into families.
func (k *kinship) split(members []*member) []*Family {
	// Sources are grouped by the same keys, so only a source with several threads can hold several families.
	if len(members) > 0 && !slices.ContainsFunc(members, func(m *member) bool { return len(m.source.Threads) > 1 }) {
		return []*Family{{members: members}}
	}
	keys := 0
	for _, m := range members {
		keys += keyCount(m.thread)
	}
	k.holders.reset(keys)
	families := k.regroup(members, nil)
	k.members = nil
	return families
}

// regroup dissolves each family that loses a member or shares a key with an added one, and returns
// the families that take their place.
func (k *kinship) regroup(added, removed []*member) []*Family {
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
		m.thread.EachKey(func(key transcript.Key) { k.join(m, key) })
	}

	var families []*Family
	for _, m := range k.pending {
		root := m.root()
		if root.family == nil {
			root.family = &Family{}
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

func (k *kinship) dissolve(f *Family) {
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
	count := len(t.Calls) + len(t.Turns) + len(t.Compactions) + 2*len(t.Spawns) + 2*len(t.Totals) + 12
	for i := range t.Calls {
		if t.Calls[i].Flags&transcript.KeyedByMinute != 0 {
			count++
		}
	}
	return count
}

// join puts m in one family with the member that holds a key. It compares only a part of the key: a false
// match makes a family larger, which changes no result.
func (k *kinship) join(m *member, key transcript.Key) {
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
