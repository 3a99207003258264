package timeline

import (
	"math"
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// A Lifetime is how long a prompt stays in the cache, in milliseconds.
type Lifetime int64

// The lifetimes that providers offer.
const (
	FiveMinutes Lifetime = 5 * 60 * 1000
	OneHour     Lifetime = 60 * 60 * 1000
)

// After returns the lifetime that holds after a call: the longest for which the call wrote to the
// cache, or the same one if it wrote nothing.
func (l Lifetime) After(u *transcript.Usage) Lifetime {
	switch {
	case u.CacheWrite1h > 0:
		return OneHour
	case u.CacheWrite5m > 0:
		return FiveMinutes
	}
	return l
}

// A Cause is why a call missed the cache. Its value is the name in reports.
type Cause string

// The causes of a miss.
const (
	Pause          Cause = "pause"
	ModelSwitch    Cause = "model_switch"
	ContextChanged Cause = "context_changed"
	UnknownCause   Cause = "unknown"
)

// Reuse is what a call could have read from the cache. A call misses when it reads less than half of that.
type Reuse struct {
	// Follows is true for a call that carries on from an earlier one of its conversation. It is false
	// for a first call, a compaction and the call after one, and the other fields are then unset.
	Follows bool
	// Idle is the time since that earlier call.
	Idle     transcript.Elapsed
	Reusable int64
	// Cause is empty for a hit.
	Cause Cause
}

// A cacheFollower keeps track of what one thread has put in the cache.
type cacheFollower struct {
	// thread is nil where the cache cannot be followed.
	thread *Thread
	// previous is the last call of the conversation's own work, and is unset at the start of a context.
	previous Call
	// kept is how much of the previous prompt a revert has left.
	kept     int64
	lifetime Lifetime
	// These are the thread's events that still lie ahead.
	arrivals    []transcript.Arrival
	compactions []transcript.Compaction
	rewinds     []transcript.Rewind
	clearings   []transcript.Clearing
}

func newCacheFollower(t *Thread) cacheFollower {
	if t.Sidecar || !CanFollow(t.Thread) {
		return cacheFollower{}
	}
	f := cacheFollower{
		thread: t, kept: math.MaxInt64, lifetime: FiveMinutes,
		arrivals: t.Arrivals, compactions: t.Compactions, rewinds: t.Rewinds, clearings: t.Clearings,
	}
	// A revert carries the same conversation on in a new thread, and the cache is still that of the old one.
	from, at := t.From, t.FromMark.Calls
	if from != nil && from.Conversation == t.Conversation && from.Call != nil && at > 0 && int(at) <= len(from.Calls) &&
		!slices.ContainsFunc(from.Compactions, func(c transcript.Compaction) bool { return c.At.Calls >= at }) {
		f.previous, f.kept = from.Call(int32(len(from.Calls)-1)), PromptSize(&from.Calls[at-1])
	}
	return f
}

// follow fills in the Reuse of the step for the thread's call at an index.
func (f *cacheFollower) follow(index int32, step *Step) {
	call := step.Logged
	if f.thread == nil || call.Purpose != transcript.PurposeWork || call.Grain != transcript.GrainCall {
		return
	}
	changed := f.passChanges(index)
	reusable := min(step.Size, f.kept, f.passRewinds(index))
	if before := f.previous.Logged; before != nil && f.previous.Conversation == f.thread.Conversation && step.Own {
		step.Reuse = Reuse{Follows: true, Reusable: min(reusable, PromptSize(before)), Idle: transcript.Between(before.Time, call.Time)}
		if step.missed(&before.Usage) {
			step.Reuse.Cause = f.causeOf(step, changed)
		}
	}
	f.lifetime = f.lifetime.After(&call.Usage)
	f.previous, f.kept = step.Call, math.MaxInt64
}

// passChanges moves on to a call, and reports whether something altered what had been sent before.
func (f *cacheFollower) passChanges(index int32) (changed bool) {
	for ; len(f.arrivals) > 0 && f.arrivals[0].Calls <= index; f.arrivals = f.arrivals[1:] {
		a := &f.arrivals[0]
		changed = changed || a.Flags&transcript.Changed != 0 || a.Part == transcript.PartToolDefinitions || a.Part == transcript.PartInstructions
	}
	for ; len(f.clearings) > 0 && f.clearings[0].At.Calls <= index; f.clearings = f.clearings[1:] {
		changed = true
	}
	for ; len(f.compactions) > 0 && f.compactions[0].At.Calls <= index; f.compactions = f.compactions[1:] {
		f.previous = Call{}
	}
	return changed
}

// passRewinds moves on to a call, and returns the size of the smallest prompt that was rewound to.
func (f *cacheFollower) passRewinds(index int32) int64 {
	left := int64(math.MaxInt64)
	for ; len(f.rewinds) > 0 && f.rewinds[0].At.Calls <= index; f.rewinds = f.rewinds[1:] {
		if to := f.rewinds[0].To.Calls; to > 0 && to <= index {
			left = min(left, PromptSize(&f.thread.Calls[to-1]))
		} else {
			f.previous = Call{}
		}
	}
	return left
}

// missed reports whether the call read too little from the cache, given the usage of the call before.
func (s *Step) missed(before *transcript.Usage) bool {
	// A shorter prompt is not cached, unless its usage says otherwise.
	const leastCached = 1024
	uncached := before.Prompt() == before.Input
	if uncached && s.Reuse.Reusable < leastCached || s.Usage.CacheRead*2 >= s.Reuse.Reusable {
		return false
	}
	// Where a hit would cost no less, nothing shows that this model has a cache at all.
	return !uncached || s.MissCost() > 0
}

func (f *cacheFollower) causeOf(step *Step, changed bool) Cause {
	idle, _ := step.Reuse.Idle.Millis()
	switch {
	case step.Logged.Miss != transcript.MissUnlogged:
		return Cause(step.Logged.Miss.String())
	case step.Model != f.previous.Model:
		return ModelSwitch
	case Lifetime(idle) > f.lifetime:
		return Pause
	case changed:
		return ContextChanged
	}
	return UnknownCause
}

// MissCost returns what the call cost over a hit.
func (s *Step) MissCost() transcript.Money {
	return s.Itemised().Total() - s.costWith(new(s.asHit())).Total()
}

// asHit returns the call's usage had it read all that it could.
func (s *Step) asHit() transcript.Usage {
	u := s.Usage
	for _, paid := range [...]*int64{&u.CacheWrite1h, &u.CacheWrite5m, &u.Input} {
		moved := max(0, min(*paid, s.Reuse.Reusable-u.CacheRead))
		*paid, u.CacheRead = *paid-moved, u.CacheRead+moved
	}
	return u
}
