package analyze

import (
	"cmp"
	"slices"
	"sort"

	"github.com/convo/convo/parse/transcript"
)

// markReverted finds the turns that a session left behind by carrying on in another thread: in
// each of its earlier threads, those at or after the point from which it carried on.
func (b *builder) markReverted() {
	for _, session := range b.sessions {
		for _, s := range session.strands {
			if s.Base.Thread == "" || !s.Base.Call.IsZero() {
				continue
			}
			for _, earlier := range session.strands {
				sameFork := earlier.Base == s.Base && s.Base.Thread == s.ForkedFrom
				if earlier.turnOf == nil || sameFork || !earlier.precedes(s) {
					continue
				}
				for _, t := range earlier.turnOf[earlier.turnFrom(s.Base.Position):] {
					if t != nil && t.start <= s.Start {
						t.outcome = transcript.OutcomeReverted
					}
				}
			}
		}
	}
}

func (s *strand) precedes(later *strand) bool { return s.Start < later.Start && !s.Log && !s.Sidecar }

// turnFrom returns the index of the first turn at or after a position.
func (s *strand) turnFrom(position int64) int {
	return sort.Search(len(s.Turns), func(i int) bool { return s.Turns[i].Position >= position })
}

// baseByPosition returns the strand from which s carries on by position, or nil. A thread that a
// revert began goes by a name of its own, which is no conversation's. Positions run on from one
// thread to the next, so it is then found among those that s descends from.
func (f *family) baseByPosition(s *strand) *strand {
	for c := cmp.Or(f.conversationNamed(s.Agent, s.Base.Thread), s.conversation); c != nil; {
		var base *strand
		for _, other := range c.strands {
			reaches := other.Base.Thread == "" || other.Base.Position < s.Base.Position
			if reaches && other.precedes(s) && (base == nil || other.Start > base.Start) {
				base = other
			}
		}
		ancestor := f.conversationNamed(c.Agent, c.forkedFrom)
		// Ancestors come first, unless forks name each other.
		if base != nil || ancestor != nil && ancestor.order >= c.order {
			return base
		}
		c = ancestor
	}
	return nil
}

func (f *family) conversationNamed(agent, id string) *conversation {
	at := slices.IndexFunc(f.conversations, func(c *conversation) bool { return c.ID == id && c.Agent == agent })
	if at < 0 || id == "" {
		return nil
	}
	return f.conversations[at]
}
