package ledger

import (
	"iter"
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// A Family is the conversations that are linked by shared keys, forks or spawns. Nothing in one
// family depends on another, so each is worked out alone.
type Family struct {
	// Order is the family's place in its ledger. It breaks ties, so that no result depends on the
	// order in which families are visited.
	Order   int64
	members []*member
	// dissolved marks a family that an update has replaced.
	dissolved bool

	// Conversations are in the order in which they own what they share: ancestors first.
	Conversations []*Conversation
	Sessions      []*Session
	Turns         []*Turn
	Entries       []Entry
	Uses          []Use
	Compactions   []Compaction
	// Remainders says which total each entry that was taken from one came from.
	Remainders map[*transcript.ModelTotal]int32
	// Unpriced says that some entry has no price.
	Unpriced bool
	// Bill is roughly all the money in the family, in a type that cannot overflow.
	Bill float64
}

// Threads yields every thread of the family, in the order of their conversations.
func (f *Family) Threads() iter.Seq[*Thread] {
	return func(yield func(*Thread) bool) {
		for _, c := range f.Conversations {
			for _, t := range c.Threads {
				if !yield(t) {
					return
				}
			}
		}
	}
}

func (f *Family) transcripts() (sources []*transcript.Transcript) {
	for _, m := range f.members {
		if !slices.Contains(sources, m.source) {
			sources = append(sources, m.source)
		}
	}
	return sources
}

func (f *Family) outline() *transcript.Outline {
	threads := make([]*transcript.Thread, len(f.members))
	for i, m := range f.members {
		threads[i] = m.thread
	}
	return new(transcript.OutlineOf(threads))
}

// EntriesBySession lists the indexes of each session's entries, parallel to Sessions.
func (f *Family) EntriesBySession() [][]int32 {
	lists := make([][]int32, len(f.Sessions))
	for i := range f.Entries {
		s := f.Entries[i].Turn.Session.Index
		lists[s] = append(lists[s], int32(i))
	}
	return lists
}
