package narrative

import (
	"cmp"
	"slices"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/parse/transcript"
)

// A Phase is a stretch of a turn in which the agent did much the same thing. A turn's phases add up to it.
type Phase struct {
	analyze.Spend
	// Start and End are the times of its first and last call.
	Start, End transcript.Time
	// Work has the most frequent first.
	Work []BucketCalls
}

// BucketCalls counts the calls of a phase that fall in one bucket. A subagent's calls all fall in "agent".
type BucketCalls struct {
	Bucket transcript.Bucket
	Calls  int
	// Label is the most frequent one in the bucket, such as a program. It may be empty.
	Label string
}

// Phases cuts a turn into at most so many phases. It starts with many short stretches, and keeps
// joining the two neighbours that are most alike (Ward's method, on the mix of buckets).
func Phases(d *analyze.Detail, turn, most int) []Phase {
	// Joining takes time with the square of the number of stretches, so a very long turn starts with longer ones.
	const mostStretches, callsPerPhase = 400, 4
	calls := callsOf(d, turn)
	var stretches []stretch
	for part := range slices.Chunk(calls, 1+len(calls)/mostStretches) {
		stretches = append(stretches, stretchOf(part))
	}
	for most = max(1, min(most, len(calls)/callsPerPhase)); len(stretches) > most; {
		best := 0
		for i := 1; i+1 < len(stretches); i++ {
			if stretches[i].distanceTo(&stretches[i+1]) < stretches[best].distanceTo(&stretches[best+1]) {
				best = i
			}
		}
		stretches[best].join(&stretches[best+1])
		stretches = slices.Delete(stretches, best+1, best+2)
	}
	phases := make([]Phase, len(stretches))
	for i, s := range stretches {
		phases[i], calls = phaseOf(calls[:s.calls]), calls[s.calls:]
	}
	return phases
}

// work is what a call was doing.
type work struct {
	bucket transcript.Bucket
	label  string
}

type phaseCall struct {
	entry *ledger.Entry
	share analyze.Share
	work
}

// callsOf returns the picked calls of a turn, in order of time.
func callsOf(d *analyze.Detail, turn int) []phaseCall {
	var calls []phaseCall
	for e, share := range d.Picked.Calls() {
		if int(e.Turn.Number) != turn {
			continue
		}
		var doing work
		doing.bucket, doing.label = d.Picked.Activity(e)
		if c := e.Conversation(); c != d.Conversation {
			doing = work{transcript.BucketAgent, c.SubagentType}
		}
		calls = append(calls, phaseCall{e, share, doing})
	}
	slices.SortStableFunc(calls, func(a, b phaseCall) int { return cmp.Compare(a.entry.Call.Time, b.entry.Call.Time) })
	return calls
}

// A stretch counts some consecutive calls by bucket.
type stretch struct {
	calls    int
	byBucket [transcript.BucketUnexplained + 1]int
}

func stretchOf(calls []phaseCall) stretch {
	s := stretch{calls: len(calls)}
	for i := range calls {
		s.byBucket[calls[i].bucket]++
	}
	return s
}

func (s *stretch) join(next *stretch) {
	s.calls += next.calls
	for bucket, count := range next.byBucket {
		s.byBucket[bucket] += count
	}
}

// distanceTo grows with how much two stretches differ, and with their length.
func (s *stretch) distanceTo(next *stretch) float64 {
	// Even equal stretches are a little apart, so that uniform work is cut into parts of similar length.
	difference := 0.02
	a, b := float64(s.calls), float64(next.calls)
	for bucket := range s.byBucket {
		gap := float64(s.byBucket[bucket])/a - float64(next.byBucket[bucket])/b
		difference += gap * gap
	}
	return difference * a * b / (a + b)
}

func phaseOf(calls []phaseCall) Phase {
	phase := Phase{Start: calls[0].entry.Call.Time, End: calls[len(calls)-1].entry.Call.Time}
	counts := map[work]int{}
	for _, call := range calls {
		phase.Add(call.entry, call.share)
		at := slices.IndexFunc(phase.Work, func(w BucketCalls) bool { return w.Bucket == call.bucket })
		if at < 0 {
			at, phase.Work = len(phase.Work), append(phase.Work, BucketCalls{Bucket: call.bucket, Label: call.label})
		}
		same := &phase.Work[at]
		same.Calls++
		if counts[call.work]++; counts[call.work] > counts[work{same.Bucket, same.Label}] {
			same.Label = call.label
		}
	}
	slices.SortStableFunc(phase.Work, func(a, b BucketCalls) int { return b.Calls - a.Calls })
	return phase
}
