package analyze

import (
	"github.com/convo/convo/parse/transcript"
)

// clearingPasses is how many times over a strand's clearings may go through all its segments.
// Clients clear the oldest results first, which takes a few passes in all. The limit keeps the work
// linear for any other order; beyond it, the prompt shrinks as if no record had said why.
const clearingPasses = 64

// clearResults takes the results of some tool uses out of the prompt. It looks through at most reach
// segments, from the top, and returns what is left of that.
func (p *prompt) clearResults(tools []transcript.Key, uses []use, reach int) int {
	// Each is true once its result has been found.
	cleared := make(map[transcript.Key]bool, len(tools))
	for _, key := range tools {
		cleared[key] = false
	}
	missing := len(cleared)
	survives := func(x *piece) bool {
		if x.use == transcript.None {
			return true
		}
		key := uses[x.use].tool.Key
		found, goes := cleared[key]
		if goes && !found {
			cleared[key], missing = true, missing-1
		}
		return !goes
	}
	if reach -= len(p.step.pieces); reach <= 0 {
		return 0
	}
	p.step.pieces = surviving(p.step.pieces, survives)
	lowest := len(p.segments)
	for i := lowest - 1; i >= 0 && missing > 0 && reach > 0; i, reach = i-1, reach-1 {
		if !survives(&p.segments[i].piece) {
			lowest = i
		}
	}
	p.retain(lowest, survives)
	return reach
}
