package ledger

import (
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// dropStandIns leaves out each sum whose calls are known one by one. An agent that moves a session to
// a new store may carry its earlier usage over as one sum, while the old store keeps the calls.
func (b *builder) dropStandIns() {
	for _, c := range b.Conversations {
		for _, s := range c.Threads {
			s.CallsCount = s.CallsCount && !slices.ContainsFunc(c.Threads, s.standsInFor)
		}
	}
}

// standsInFor reports whether s is a log of one sum for a session, and other has calls from before its end.
func (s *Thread) standsInFor(other *Thread) bool {
	isSum := s.Log && !s.Subagent && len(s.Calls) == 1 && s.Calls[0].Grain == transcript.GrainSession
	return isSum && !other.Log && len(other.Calls) > 0 && other.Start != 0 && other.Start < s.End
}
