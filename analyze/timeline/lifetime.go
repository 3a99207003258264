package timeline

import "github.com/convo/convo/parse/transcript"

// CacheLifetime is the policy of writing to the cache for one lifetime, where a model offers the choice.
func CacheLifetime(lifetime Lifetime) Policy {
	return EachStep(func(step *Step) { step.CacheFor(lifetime) })
}

// EachStep returns the policy that changes each step on its own.
func EachStep(change func(*Step)) Policy {
	return func(in Timeline) Timeline {
		return func(yield func(*Step) bool) {
			in(func(step *Step) bool {
				change(step)
				return yield(step)
			})
		}
	}
}

// OffersLifetimes reports whether the step's model charges more to keep a prompt for an hour than for five minutes.
func (s *Step) OffersLifetimes() bool {
	const sample = 1000
	cost := s.costWith(&transcript.Usage{CacheWrite1h: sample, CacheWrite5m: sample})
	// Each part is rounded with what the one before left over, so equal rates may differ by one.
	return cost.CacheWrite1h > cost.CacheWrite5m+1
}

// CacheFor changes a step to what it would have been had every write been for a lifetime.
func (s *Step) CacheFor(lifetime Lifetime) {
	if !s.OffersLifetimes() {
		return
	}
	u := &s.Usage
	// After a pause between the two lifetimes, the choice also decides between a hit and a miss.
	if idle, _ := s.Reuse.Idle.Millis(); Lifetime(idle) > FiveMinutes && Lifetime(idle) <= OneHour {
		switch {
		case lifetime == OneHour && s.Reuse.Cause == Pause:
			*u, s.Reuse.Cause = s.asHit(), ""
		// A hit that was written for five minutes outlived them, and would again.
		case lifetime == FiveMinutes && s.Reuse.Cause == "" && u.CacheWrite5m == 0:
			u.CacheRead, u.CacheWrite5m, s.Reuse.Cause = 0, u.CacheRead, Pause
		}
	}
	if writes := u.CacheWrite5m + u.CacheWrite1h; lifetime == OneHour {
		u.CacheWrite5m, u.CacheWrite1h = 0, writes
	} else {
		u.CacheWrite5m, u.CacheWrite1h = writes, 0
	}
}
