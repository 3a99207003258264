package limits

import (
	"cmp"
	"math"
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// A load is something that moved a meter: a call or, on a long meter, use that a shorter one found elsewhere.
type load struct {
	at transcript.Time
	// dollars is its cost at list prices.
	dollars float64
	// model is empty where it is unknown.
	model string
	// part is the row that it belongs to. It is nil for use elsewhere.
	part *part
}

// A rise is a step up of a meter, with the loads since the step before.
type rise struct {
	at     transcript.Time
	points float64
	loads  []load
	// dollars sums the loads, and lastDollars those since the meter was last seen below this step.
	dollars, lastDollars float64
	// idle is true if nothing happened here for a while, which is when people work somewhere else.
	idle bool
	// unexplained is true if the loads are too small to have caused it.
	unexplained bool
}

const (
	idleAfter = 5 * minute
	// Calls move a meter only roughly in step with their cost. They are taken to explain a rise of up to
	// so many times the usual, after an idle spell or without one.
	idleMargin, busyMargin = 2, 4
	// A model's own rate counts for as much as the window's usual one once it has used so many points.
	priorPoints = 3
	// fitRounds is enough for the rates of models to settle.
	fitRounds = 12
	// nanos is the unit in which shares are summed, so that no sum depends on its order.
	nanos = 1e9
)

// A useElsewhere lies between two readings. Its dollars are what it would have cost here.
type useElsewhere struct {
	after, read transcript.Time
	dollars     float64
}

// shareOut gives each of the window's parts its points, and returns the use that it found elsewhere.
func (w *window) shareOut() (elsewhere []useElsewhere) {
	slices.SortFunc(w.loads, func(a, b load) int {
		if a.at != b.at {
			return cmp.Compare(a.at, b.at)
		}
		return cmp.Or(cmp.Compare(a.dollars, b.dollars), cmp.Compare(a.model, b.model))
	})
	rises, flat := w.rises()
	r := rates{usual: usualRate(rises, flat)}
	r.judge(rises)
	r.fit(rises)
	r.judge(rises)
	r.uncover(rises)
	r.fit(rises)
	after := w.opens
	for i := range rises {
		if points := r.share(&rises[i]); points > 0 && r.usual > 0 {
			elsewhere = append(elsewhere, useElsewhere{after, rises[i].at, points / r.usual})
		}
		after = rises[i].at
	}
	return elsewhere
}

// rises also returns the dollars that were spent after the last rise and are known not to have caused another.
// A reading is from before the call that it came with, so that call belongs to the next rise.
func (w *window) rises() (rises []rise, flat float64) {
	loads, before := w.loads, level{}
	for _, next := range w.levels {
		r, count, latest := rise{at: next.first, points: next.used - before.used}, 0, before.first
		for ; count < len(loads) && loads[count].at < next.first; count++ {
			l := &loads[count]
			if r.dollars += l.dollars; l.at >= before.last {
				r.lastDollars += l.dollars
			}
			r.idle, latest = r.idle || l.at-latest > idleAfter, l.at
		}
		r.idle = r.idle || next.first-latest > idleAfter
		if r.points > 0 {
			r.loads, loads, before = loads[:count], loads[count:], next
			rises = append(rises, r)
		} else {
			before.first, before.last = next.first, next.last
		}
	}
	// A meter that is full stands still, whatever is spent.
	for i := 0; i < len(loads) && loads[i].at < before.last && w.Used < 100; i++ {
		flat += loads[i].dollars
	}
	return rises, flat
}

// usualRate returns the points that the median dollar bought, or 0 if none was spent. Use elsewhere comes
// with few dollars here, so it hardly moves that median. The flat dollars bought less than one point.
func usualRate(rises []rise, flat float64) (rate float64) {
	paid := slices.DeleteFunc(slices.Clone(rises), func(r rise) bool { return r.dollars == 0 })
	slices.SortStableFunc(paid, func(a, b rise) int { return cmp.Compare(a.points/a.dollars, b.points/b.dollars) })
	if flat > 0 {
		at, _ := slices.BinarySearchFunc(paid, 1/flat, func(r rise, rate float64) int { return cmp.Compare(r.points/r.dollars, rate) })
		paid = slices.Insert(paid, at, rise{points: 1, dollars: flat})
	}
	var total, sum float64
	for i := range paid {
		total += paid[i].dollars
	}
	for i := 0; i < len(paid) && sum < total/2; i++ {
		sum, rate = sum+paid[i].dollars, paid[i].points/paid[i].dollars
	}
	return rate
}

// rates are the points that a dollar buys in one window. A provider need not weigh its models as its prices do.
type rates struct {
	usual   float64
	byModel map[string]float64
}

func (r *rates) pointsOf(l *load) float64 { return l.dollars * cmp.Or(r.byModel[l.model], r.usual) }

func (r *rates) sum(loads []load) (points float64) {
	for i := range loads {
		points += r.pointsOf(&loads[i])
	}
	return points
}

// judge marks the rises that their loads do not explain.
func (r *rates) judge(rises []rise) {
	// hidden is how far the meter may already have been above its last reading, which is a whole number.
	hidden := 0.0
	for i := range rises {
		next := &rises[i]
		expected := r.sum(next.loads)
		most := 1 + busyMargin*expected
		if next.idle {
			most = hidden + idleMargin*expected
		}
		next.unexplained = expected == 0 || next.points > most
		if hidden = 1; !next.unexplained {
			hidden = min(1, idleMargin*next.lastDollars*r.usual)
		}
	}
}

// uncover finds the part of a point that a reading hides after use elsewhere. Such use leaves the meter
// anywhere between two whole numbers, and the next rise then comes sooner than its calls would bring it.
func (r *rates) uncover(rises []rise) {
	for i := 1; i < len(rises); i++ {
		before, next := &rises[i-1], &rises[i]
		endsElsewhere := before.unexplained || before.loads[len(before.loads)-1].part == nil
		if hidden := min(1, next.points-r.sum(next.loads)); endsElsewhere && !next.unexplained && hidden > 0 {
			before.points, next.points = before.points+hidden, next.points-hidden
		}
	}
}

// fit learns the rates from the rises that are explained. Each round shares them out at the present
// rates, and then gives each model the rate of what it got, drawn towards the usual one.
func (r *rates) fit(rises []rise) {
	var all modelSum
	var mixes [][]load
	var points []float64
	for i := range rises {
		if next := &rises[i]; !next.unexplained {
			all.points, all.dollars = all.points+next.points, all.dollars+next.dollars
			mixes, points = append(mixes, byModel(next.loads)), append(points, next.points)
		}
	}
	if all.dollars == 0 {
		return
	}
	r.usual, r.byModel = all.points/all.dollars, map[string]float64{}
	for range fitRounds {
		sums := map[string]modelSum{}
		for i, mix := range mixes {
			scale := points[i] / r.sum(mix)
			for _, l := range mix {
				sums[l.model] = modelSum{sums[l.model].points + scale*r.pointsOf(&l), sums[l.model].dollars + l.dollars}
			}
		}
		for model, sum := range sums {
			r.byModel[model] = (sum.points + priorPoints) / (sum.dollars + priorPoints/r.usual)
		}
	}
}

type modelSum struct{ points, dollars float64 }

// byModel returns one load for each model.
func byModel(loads []load) (sums []load) {
	for _, l := range loads {
		if i := slices.IndexFunc(sums, func(sum load) bool { return sum.model == l.model }); i >= 0 {
			sums[i].dollars += l.dollars
		} else {
			sums = append(sums, l)
		}
	}
	return sums
}

// share gives a rise to its loads, and returns the points that are left over.
func (r *rates) share(next *rise) (left float64) {
	expected, scale := r.sum(next.loads), 1.0
	if next.unexplained && next.points >= expected {
		left = next.points - expected
	} else {
		scale = next.points / expected
	}
	for i := range next.loads {
		if l := &next.loads[i]; l.part != nil {
			l.part.points += int64(math.Round(scale * r.pointsOf(l) * nanos))
			l.part.paid += int64(math.Round(l.dollars * nanos))
		}
	}
	return left
}
