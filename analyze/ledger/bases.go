package ledger

import (
	"cmp"
	"slices"
	"sort"

	"github.com/convo/convo/parse/transcript"
)

// markReverted marks the turns that a revert undid. A revert starts a new thread that continues an earlier
// one from some position, so the earlier thread's turns from that position on were undone.
func (b *builder) markReverted() {
	for _, session := range b.Sessions {
		for _, s := range session.Threads {
			if s.Base.Thread == "" || !s.Base.Call.IsZero() {
				continue
			}
			for _, earlier := range session.Threads {
				sameFork := earlier.Base == s.Base && s.Base.Thread == s.ForkedFrom
				if earlier.TurnOf == nil || sameFork || !earlier.precedes(s) {
					continue
				}
				for _, t := range earlier.TurnOf[earlier.turnFrom(s.Base.Position):] {
					if t != nil && t.Start <= s.Start {
						t.Outcome = transcript.OutcomeReverted
					}
				}
			}
		}
	}
}

func (s *Thread) precedes(later *Thread) bool { return s.Start < later.Start && !s.Log && !s.Sidecar }

// turnFrom returns the index of the first turn at or after a position.
func (s *Thread) turnFrom(position int64) int {
	return sort.Search(len(s.Turns), func(i int) bool { return s.Turns[i].Position >= position })
}

// baseByPosition returns the thread that s continues from a position, or nil. If that thread was itself
// begun by a revert, s names it by an id that no conversation has. Positions keep counting from one thread
// to the next, so it is then looked for in the conversation of s and in its ancestors.
func (f *Family) baseByPosition(s *Thread) *Thread {
	for c := cmp.Or(f.conversationNamed(s.Agent, s.Base.Thread), s.Conversation); c != nil; {
		var base *Thread
		for _, other := range c.Threads {
			reaches := other.Base.Thread == "" || other.Base.Position < s.Base.Position
			if reaches && other.precedes(s) && (base == nil || other.Start > base.Start) {
				base = other
			}
		}
		ancestor := f.conversationNamed(c.Agent, c.ForkedFrom)
		// An ancestor always has a lower order, so a higher one means that two forks name each other.
		if base != nil || ancestor != nil && ancestor.Order >= c.Order {
			return base
		}
		c = ancestor
	}
	return nil
}

func (f *Family) conversationNamed(agent, id string) *Conversation {
	at := slices.IndexFunc(f.Conversations, func(c *Conversation) bool { return c.ID == id && c.Agent == agent })
	if at < 0 || id == "" {
		return nil
	}
	return f.Conversations[at]
}
