package analyze

import "github.com/convo/convo/parse/transcript"

// lifetimeChanges returns by how much the bill would change had every cache write been for five
// minutes, or for an hour, and whether any picked call had that choice.
func (v *View) lifetimeChanges() (short, long transcript.Money, offered bool) {
	for _, f := range v.families {
		for e, s := range v.picked(f) {
			if s.whole && e.offersLifetimes() {
				offered = true
				short += e.costWithLifetime(e.call.Usage, shortLifetime) - e.cost
				long += e.costWithLifetime(e.call.Usage, longLifetime) - e.cost
			}
		}
		// After a pause between the two lifetimes, the choice also decides between a hit and a miss.
		v.eachReuse(f, func(r *reuse) {
			e, actual := r.entry, r.entry.call.Usage
			if idle, _ := r.idle.Millis(); idle <= shortLifetime || idle > longLifetime || !e.offersLifetimes() {
				return
			}
			switch r.cause {
			case causePause:
				long += e.costWithLifetime(r.asHit(), longLifetime) - e.costWithLifetime(actual, longLifetime)
			case "":
				missed := actual
				missed.CacheRead, missed.CacheWrite5m = 0, actual.CacheWrite5m+actual.CacheRead
				// A hit that was written for five minutes outlived them, and would again.
				if actual.CacheWrite5m == 0 {
					short += e.costWithLifetime(missed, shortLifetime) - e.costWithLifetime(actual, shortLifetime)
				}
			}
		})
	}
	return short, long, offered
}

func (e *entry) offersLifetimes() bool {
	const sample = 1000
	return e.costOf(&transcript.Usage{CacheWrite1h: sample}).CacheWrite1h > e.costOf(&transcript.Usage{CacheWrite5m: sample}).CacheWrite5m
}

func (e *entry) costWithLifetime(u transcript.Usage, lifetime int64) transcript.Money {
	writes := u.CacheWrite5m + u.CacheWrite1h
	u.CacheWrite5m, u.CacheWrite1h = writes, 0
	if lifetime == longLifetime {
		u.CacheWrite5m, u.CacheWrite1h = 0, writes
	}
	return e.costOf(&u).Total()
}

// uncachedChange returns by how much the bill would change had every prompt been plain input, and
// whether any picked call with a price used a cache.
func (v *View) uncachedChange() (change transcript.Money, cached bool) {
	for _, f := range v.families {
		for e, s := range v.picked(f) {
			if u := &e.call.Usage; s.whole && e.plan.tariff != nil && u.Prompt() > u.Input {
				change, cached = change+e.costOf(&transcript.Usage{Input: u.Prompt(), Output: u.Output}).Total()-e.itemised().Total(), true
			}
		}
	}
	return change, cached
}
