package forecast

import (
	"math"

	"github.com/convo/convo/parse/transcript"
)

const (
	// The pace is measured on the month's whole days, but on at least usualPaceDays if the records go back so far.
	usualPaceDays = 14
	// LeastDays is the fewest whole days that give a pace, as they must include a weekend.
	LeastDays = 7
	// LeastActiveDays of them must have a cost.
	LeastActiveDays = 3
	// driftPerDay is the assumed standard deviation of a lasting change in the pace. A few weeks of
	// uneven days cannot show so small a change, yet it adds up over a month.
	driftPerDay = 0.01
)

// A series is the cost of each day. A day that is absent cost nothing.
type series map[day]transcript.Money

// A pace is what each kind of day has cost over some days, in billionths of a dollar.
type pace [dayKinds]struct {
	days, mean, variance float64
	// middle is the mean of the days themselves.
	middle float64
}

// paceOver measures the days from first up to end, which must be at least a week.
func (s series) paceOver(first, end day) (p pace) {
	for d := first; d < end; d++ {
		of := &p[d.kind()]
		of.days, of.mean, of.middle = of.days+1, of.mean+float64(s[d]), of.middle+float64(d)
	}
	for kind := range p {
		p[kind].mean /= p[kind].days
		p[kind].middle /= p[kind].days
	}
	for d := first; d < end; d++ {
		of := &p[d.kind()]
		deviation := float64(s[d]) - of.mean
		of.variance += deviation * deviation / (of.days - 1)
	}
	return p
}

// activeDays counts the days that have a cost, from first up to end.
func (s series) activeDays(first, end day) (count int) {
	for d := first; d < end; d++ {
		if s[d] > 0 {
			count++
		}
	}
	return count
}

// costOf returns what so many further days of each kind cost at the pace, and the variance of that.
// The variance has two parts: days differ from their mean, and the mean itself was measured on few days.
func (p *pace) costOf(days [dayKinds]float64) (cost, variance float64) {
	for kind, count := range days {
		cost += count * p[kind].mean
		variance += p[kind].variance * (math.Ceil(count) + count*count/p[kind].days)
	}
	return cost, variance
}

// A Range is a likely amount, and the bounds within which it should fall about nine times in ten.
type Range struct{ Likely, Low, High transcript.Money }

// rest estimates the cost of the rest of the month. The calendar must have a pace of [LeastDays].
func (s series) rest(c *calendar) Range {
	usual := s.paceOver(c.paceFrom, c.today)
	likely, variance := usual.costOf(c.daysLeft())
	if likely <= 0 {
		return Range{}
	}
	// Habits drift, and the days ahead lie on average half this span from those that were measured.
	drift := driftPerDay * float64(c.end-c.paceFrom) / 2
	// Costs cannot fall below zero and bursts go upwards, so the range is that of a log-normal
	// distribution: the likely cost divided and multiplied by one factor.
	factor := math.Exp(studentT95(int(c.today-c.paceFrom)-int(dayKinds)) * math.Sqrt(math.Log1p(variance/(likely*likely))+drift*drift))
	// A rise or a fall may or may not go on, so it moves only one end of the range.
	trend, onTrend := s.trend(c, &usual), 0.0
	for d := c.today; d < c.end; d++ {
		of := &usual[d.kind()]
		onTrend += c.left(d) * of.mean * max(0, 1+trend*(float64(d)-of.middle))
	}
	return Range{Likely: nearest(likely), Low: nearest(min(likely, onTrend) / factor), High: nearest(likely*factor + max(0, onTrend-likely))}
}

// trend returns the share of its mean by which a day's cost has changed each day, by least squares. It
// leaves out the part of that slope which chance would explain, so it is mostly 0 for steady spending.
func (s series) trend(c *calendar, usual *pace) float64 {
	var products, squares, noise float64
	for d := c.paceFrom; d < c.today; d++ {
		of := &usual[d.kind()]
		weight := of.mean * (float64(d) - of.middle)
		products += weight * (float64(s[d]) - of.mean)
		squares += weight * weight
		noise += weight * weight * of.variance
	}
	if products*products <= noise {
		return 0
	}
	return products / squares * (1 - noise/(products*products))
}

// studentT95 approximates the 95th percentile of Student's t distribution, to within 4% from 5 degrees of freedom.
func studentT95(freedom int) float64 {
	const normal95 = 1.645
	return normal95 + (normal95*normal95*normal95+normal95)/float64(4*freedom)
}

// nearest rounds billionths of a dollar, and keeps an absurd amount from overflowing when it is added to.
func nearest(nanos float64) transcript.Money { return transcript.Money(min(math.Round(nanos), 1<<62)) }
