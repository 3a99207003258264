package reconcile

import (
	"iter"
	"slices"

	"github.com/convo/convo/parse/internal/index"
	"github.com/convo/convo/parse/transcript"
)

// A fact is something that must not be lost. Each comes with a weight, such as a call's tokens. Of
// two copies of a fact, the heavier says all that the other does.
type fact struct {
	kind factKind
	key  transcript.Key
}

type factKind uint8

const (
	factCall factKind = iota
	factStated
	factDriven
	// The kinds from here on are not part of the bill.
	factTurn
	factTool
	factCompaction
	factTotal
	factLimit
	// factPricing is how much is known of what a call's price depends on.
	factPricing
)

func (k factKind) isBilled() bool { return k < factTurn }

func (v version) facts() iter.Seq2[fact, int64] {
	return func(yield func(fact, int64) bool) {
		thread := v.thread
		more := thread.Drives.ID == "" || yield(fact{factDriven, thread.Drives.Key()}, 0)
		for i := 0; more && i < len(thread.Calls); i++ {
			call := &thread.Calls[i]
			more = yield(fact{factCall, call.Key}, call.Usage.Total()) &&
				yield(fact{factPricing, call.Key}, knownOf(&thread.Settings[call.Setting]))
			// What is stated for more than one call may change while the tokens do not.
			if more && call.Grain != transcript.GrainCall {
				more = yield(fact{factStated, call.Key}, int64(call.Stated+earlierCostOf(v.entry)))
			}
		}
		for i := 0; more && i < len(thread.Turns); i++ {
			more = yield(fact{factTurn, thread.Turns[i].Key}, 0)
		}
		for i := 0; more && i < len(thread.Tools); i++ {
			more = yield(fact{factTool, thread.Tools[i].Key}, int64(thread.Tools[i].Flags&transcript.Answered))
		}
		for i := 0; more && i < len(thread.Compactions); i++ {
			more = yield(fact{factCompaction, thread.Compactions[i].Key}, 0)
		}
		for i := 0; more && i < len(thread.Totals); i++ {
			more = yield(fact{factTotal, transcript.Key{Lo: uint64(thread.Totals[i].Since)}}, weightOf(&thread.Totals[i]))
		}
		// A transcript's readings go with its calls. Those of a sidecar exist nowhere else.
		for i := 0; more && thread.Sidecar && i < len(thread.Limits); i++ {
			l := &thread.Limits[i]
			more = yield(fact{factLimit, transcript.Key{Hi: uint64(l.Since), Lo: uint64(l.WindowMinutes)}}, int64(l.UsedPercent))
		}
	}
}

func knownOf(s *transcript.Setting) int64 {
	return int64(min(len(s.Model), 1) + min(len(s.Tier), 1) + min(len(s.Region), 1))
}

func weightOf(total *transcript.Total) (weight int64) {
	for _, model := range total.Models {
		weight += model.Usage.Total() + int64(model.Stated)
	}
	return weight
}

// isVacant reports whether a thread says nothing of its conversation, not even when it began.
func (v version) isVacant() bool {
	for range v.facts() {
		return false
	}
	return v.thread.Start == 0 && !v.thread.Sidecar && len(v.thread.Spawns) == 0 && len(v.thread.Replies) == 0
}

// A factSet is the facts that some threads hold between them, and the entries of those threads.
type factSet struct {
	weights map[fact]int64
	entries []*index.Entry
}

func (s *factSet) add(v version) {
	if s.weights == nil {
		s.weights = make(map[fact]int64, 2*len(v.thread.Calls)+len(v.thread.Tools)+len(v.thread.Turns))
	}
	for f, weight := range v.facts() {
		s.weights[f] = max(s.weights[f], weight)
	}
	s.entries = append(s.entries, v.entry)
}

func (s *factSet) has(f fact, weight int64) bool {
	held, ok := s.weights[f]
	return ok && held >= weight
}

// covers reports whether nothing would be lost with a thread.
func (s *factSet) covers(v version) bool {
	if len(s.entries) == 0 {
		return v.isVacant()
	}
	for f, weight := range v.facts() {
		if !s.has(f, weight) {
			return false
		}
	}
	return true
}

// coversBill is covers for a thread that an older parser read. What else that parser saw, such as a
// turn that today's parser knows to be none, is better lost.
func (s *factSet) coversBill(v version) bool {
	for f, weight := range v.facts() {
		if f.kind.isBilled() && !s.has(f, weight) {
			return false
		}
	}
	return len(v.thread.Calls) > 0
}

// Covers reports whether next holds every fact of old.
func Covers(next, old *index.Entry) bool {
	byRole := make(map[role]*factSet)
	for _, thread := range old.Transcript.Threads {
		byRole[roleOf(old, thread)] = new(factSet)
	}
	for _, thread := range next.Transcript.Threads {
		if facts := byRole[roleOf(next, thread)]; facts != nil {
			facts.add(version{next, thread})
		}
	}
	return !slices.ContainsFunc(old.Transcript.Threads, func(thread *transcript.Thread) bool {
		return !byRole[roleOf(old, thread)].covers(version{old, thread})
	})
}

// CoversRenamed is Covers for a file with the same bytes, whatever its threads are called. It refuses
// threads without calls: the sidecars of two conversations may well have the same bytes.
func CoversRenamed(renamed, old *index.Entry) bool {
	var facts factSet
	for _, thread := range renamed.Transcript.Threads {
		facts.add(version{renamed, thread})
	}
	return !slices.ContainsFunc(old.Transcript.Threads, func(thread *transcript.Thread) bool {
		return len(thread.Calls) == 0 || !facts.covers(version{old, thread})
	})
}
