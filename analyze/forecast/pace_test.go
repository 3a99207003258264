package forecast

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/convo/convo/parse/transcript"
)

// A habit returns the cost of a weekday, in dollars, so many days into a simulation.
type habit func(r *rand.Rand, age int) float64

// varying returns $20, multiplied by a log-normal factor whose logarithm has the given standard deviation.
func varying(r *rand.Rand, spread float64) float64 { return 20 * math.Exp(spread*r.NormFloat64()) }

func steady(r *rand.Rand, _ int) float64 { return varying(r, 0.3) }

func bursty(r *rand.Rand, _ int) float64 {
	if r.IntN(10) == 0 {
		return 6 * varying(r, 0.6)
	}
	return varying(r, 0.6)
}

func growing(r *rand.Rand, age int) float64 { return varying(r, 0.3) * math.Pow(1.02, float64(age)) }

func withIdleDays(r *rand.Rand, _ int) float64 {
	if r.IntN(10) < 4 {
		return 0
	}
	return varying(r, 0.6)
}

// simulate makes one month, and forecasts it at the end of each day but the last. It counts the
// forecasts and those whose range held the month's true cost, and sums their relative errors and widths.
func simulate(r *rand.Rand, spend habit) (made, held int, errors, widths float64) {
	start := time.Date(2026, time.Month(1+r.IntN(12)), 1, 0, 0, 0, 0, time.UTC)
	begin := start.AddDate(0, 0, -r.IntN(2)*usualPaceDays)
	whole, truth := newPart(nil), transcript.Money(0)
	for d := dayOf(begin); d < dayOf(start.AddDate(0, 1, 0)); d++ {
		dollars := spend(r, int(d-dayOf(begin)))
		if d.kind() == weekend {
			dollars /= 5
		}
		if whole.days[d] = nearest(dollars * float64(transcript.Dollar)); d >= dayOf(start) {
			truth += whole.days[d]
		}
	}
	for next := start.AddDate(0, 0, 1); next.Month() == start.Month(); next = next.AddDate(0, 0, 1) {
		whole.month.Cost += whole.days[dayOf(next)-1]
		c, f := newCalendar(begin, next.Add(-time.Millisecond)), new(Forecast)
		f.measure(&c, whole)
		end := f.project(&c, whole).End
		if end == nil {
			continue
		}
		if made++; end.Low <= truth && truth <= end.High {
			held++
		}
		errors += math.Abs(float64(end.Likely-truth)) / float64(truth)
		widths += float64(end.High-end.Low) / float64(truth)
	}
	return made, held, errors, widths
}

// The figures of docs/money.md are those that this test logs. The limit on the width keeps a range from
// passing merely by being wide.
func TestTheRangeHoldsOnSimulatedMonths(t *testing.T) {
	const months = 1000
	for _, c := range []struct {
		name             string
		spend            habit
		leastHeld, width float64
	}{
		{"steady", steady, 0.85, 0.5},
		{"bursty", bursty, 0.8, 1.5},
		{"growing", growing, 0.7, 0.5},
		{"with idle days", withIdleDays, 0.85, 1.5},
	} {
		r := rand.New(rand.NewPCG(1, 2))
		var made, held, errors, widths float64
		for range months {
			m, h, e, w := simulate(r, c.spend)
			made, held, errors, widths = made+float64(m), held+float64(h), errors+e, widths+w
		}
		t.Logf("%s: held in %.0f%% of %.0f forecasts; mean error %.0f%%, mean width %.0f%%", c.name, 100*held/made, made, 100*errors/made, 100*widths/made)
		if !(held/made >= c.leastHeld && widths/made <= c.width) {
			t.Errorf("%s: want at least %v held, within a width of %v", c.name, c.leastHeld, c.width)
		}
	}
}
