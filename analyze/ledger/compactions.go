package ledger

import "github.com/convo/convo/parse/transcript"

// A Compaction is the replacing of a conversation by a summary, with the calls that paid for it.
type Compaction struct {
	*transcript.Compaction
	Thread *Thread
	Turn   *Turn
	// Entries paid for it.
	Entries []int32
}

// assignCompactions counts each compaction once, and gives it the calls that paid for it.
func (b *builder) assignCompactions() {
	seen := map[transcript.Key]bool{}
	for _, c := range b.Conversations {
		var guests []*Entry
		for _, s := range c.Threads {
			if len(s.Compactions) == 0 || !s.CallsCount || c.Session == nil {
				continue
			}
			if guests == nil {
				_, guests = b.guestsOf(c)
			}
			var previous int32
			for i := range s.Compactions {
				said := &s.Compactions[i]
				if !seen[said.Key] && (!s.Log || s.TurnsCount) {
					seen[said.Key] = !said.Key.IsZero()
					guests = b.addCompaction(s, said, previous, guests)
				}
				previous = said.At.Calls
			}
		}
	}
}

// addCompaction records a compaction, and gives it the compaction calls since the previous one. guests are
// the calls in sidecar files that no compaction has taken yet, and it returns those that are left.
func (b *builder) addCompaction(s *Thread, said *transcript.Compaction, previous int32, guests []*Entry) []*Entry {
	c := Compaction{Compaction: said, Thread: s, Turn: b.turnOf(s, said.Turn, said.Time)}
	claim := func(index int32) {
		if e := &b.Entries[index]; e.Call.Purpose == transcript.PurposeCompaction {
			e.Trigger, c.Entries = said.Trigger, append(c.Entries, index)
		}
	}
	for call := min(said.At.Calls, int32(len(s.Calls))) - 1; call >= previous && s.Calls[call].Purpose != transcript.PurposeWork; call-- {
		claim(s.EntryOf[call])
	}
	for ; len(guests) > 0 && guests[0].Call.Time <= said.Time; guests = guests[1:] {
		claim(guests[0].Terms.Thread.EntryOf[guests[0].Index])
	}
	b.Compactions = append(b.Compactions, c)
	return guests
}
