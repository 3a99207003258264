package limits

import (
	"cmp"
	"math"
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// shareOut works out the shares of one subscriber's windows. The short meters come first because
// they are finer: a point of a week can hide several points of five hours that were used elsewhere.
func shareOut(meters []*meter) {
	for i, m := range meters {
		longer := slices.IndexFunc(meters[i+1:], func(other *meter) bool { return other.name == m.name })
		for _, w := range m.windows {
			for _, use := range w.shareOut() {
				if longer >= 0 && m.minutes > 0 {
					meters[i+1+longer].addElsewhere(use)
				}
			}
			w.sumUp()
		}
	}
}

// addElsewhere gives a use that a shorter meter found to the window that was read along with it, unless
// that window opened in the meantime and so may hold none of it.
func (m *meter) addElsewhere(use useElsewhere) {
	for _, w := range m.endingAfter(use.read) {
		if w.opens > use.after+transcript.ResetDrift {
			return
		}
		if slices.ContainsFunc(w.runs, func(r run) bool { return r.first <= use.read && use.read <= r.last }) {
			w.loads = append(w.loads, load{at: use.read - 1, dollars: use.dollars})
			return
		}
	}
}

// sumUp joins the parts that different cores met, and rounds their points so that they add up to the reading.
func (w *window) sumUp() {
	w.loads, w.parts = nil, joinParts(w.parts)
	var points, paid int64
	for _, p := range w.parts {
		w.Merge(&p.Spend)
		points, paid = points+p.points, paid+p.paid
	}
	const hundredth = nanos / 100
	used := int64(math.Round(w.Used * 100))
	here := min(used, (points+hundredth/2)/hundredth)
	w.Elsewhere = float64(used-here) / 100
	// A single point may have been nearly full when it was first read, and so gives no price.
	if here >= 200 && w.Priced && w.UnpricedTokens == 0 {
		w.PerPoint = transcript.Money(math.Round(float64(paid) / float64(points) * nanos))
	}

	// Each part is rounded down, and those that lose most by that get the hundredths that are left.
	for _, p := range w.parts {
		here -= p.points / hundredth
	}
	slices.SortStableFunc(w.parts, func(a, b *part) int { return cmp.Compare(b.points%hundredth, a.points%hundredth) })
	for i, p := range w.parts {
		hundredths := p.points / hundredth
		if int64(i) < here {
			hundredths++
		}
		p.Percent = float64(hundredths) / 100
	}
}

// joinParts returns one part for each key, in the order of the keys.
func joinParts(parts []*part) (joined []*part) {
	slices.SortFunc(parts, func(a, b *part) int { return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(b.Text, a.Text)) })
	for _, p := range parts {
		if len(joined) == 0 || joined[len(joined)-1].key != p.key {
			joined = append(joined, p)
			continue
		}
		sum := joined[len(joined)-1]
		sum.Merge(&p.Spend)
		sum.points, sum.paid, sum.picked = sum.points+p.points, sum.paid+p.paid, sum.picked || p.picked
	}
	return joined
}

// pickedShares returns the shares that have a picked call, the largest first.
func (w *window) pickedShares(withElsewhere bool) (shares []Share) {
	for _, p := range w.parts {
		if p.picked {
			shares = append(shares, p.Share)
		}
	}
	slices.SortFunc(shares, func(a, b Share) int {
		return cmp.Or(cmp.Compare(b.Percent, a.Percent), cmp.Compare(b.Cost, a.Cost), slices.Compare(a.Values, b.Values))
	})
	if withElsewhere {
		shares = append(shares, Share{Percent: w.Elsewhere, Elsewhere: true})
	}
	return shares
}
