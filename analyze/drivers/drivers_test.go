package drivers_test

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/drivers"
	"github.com/convo/convo/analyze/internal/script"
	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/parse/transcript"
)

func deltasOf(previous, current drivers.Work) (deltas [4]transcript.Money) {
	for i, d := range drivers.Between(previous, current) {
		deltas[i] = d.Delta
	}
	return deltas
}

func TestDriversShareAChange(t *testing.T) {
	type work = drivers.Work
	type deltas = [4]transcript.Money
	base := work{Turns: 10, Calls: 50, Tokens: 1000, Cost: 600}
	for name, c := range map[string]struct {
		previous, current work
		want              deltas
	}{
		"twice the turns":           {base, work{20, 100, 2000, 1200}, deltas{600, 0, 0, 0}},
		"half the tokens":           {base, work{10, 50, 500, 300}, deltas{0, 0, -300, 0}},
		"two factors double":        {base, work{10, 100, 2000, 2400}, deltas{0, 900, 0, 900}},
		"one doubles, one halves":   {base, work{20, 100, 2000, 600}, deltas{416, 0, 0, -416}}, // 600 ln 2
		"an empty period":           {work{}, base, deltas{600, 0, 0, 0}},
		"two empty periods":         {work{}, work{}, deltas{}},
		"a free model":              {base, work{10, 50, 1000, 0}, deltas{0, 0, 0, -600}},
		"a source without calls":    {base, work{10, 0, 2000, 1200}, deltas{0, 0, 600, 0}},
		"a cost that is only given": {base, work{10, 0, 0, 900}, deltas{0, 0, 0, 300}},
	} {
		if got := deltasOf(c.previous, c.current); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func drawCounts(t *rapid.T) drivers.Work {
	count := func(most int64) int64 { return rapid.Int64Range(0, most).Draw(t, "count") }
	return drivers.Work{Turns: count(1e5), Calls: count(1e7), Tokens: count(1e12), Cost: transcript.Money(count(1e15))}
}

func TestDriversAddUpAndTurnRoundWithThePeriods(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := drawCounts(t), drawCounts(t)
		forward, back := deltasOf(a, b), deltasOf(b, a)
		if sum := forward[0] + forward[1] + forward[2] + forward[3]; sum != b.Cost-a.Cost {
			t.Fatalf("%v add up to %d, and the change is %d", forward, sum, b.Cost-a.Cost)
		}
		if back != [4]transcript.Money{-forward[0], -forward[1], -forward[2], -forward[3]} {
			t.Fatalf("%v one way, and %v the other", forward, back)
		}
	})
}

func TestADriversPartDoesNotDependOnItsPlace(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		factors := rapid.SliceOfN(rapid.Int64Range(1, 300), 4, 4)
		before, now := factors.Draw(t, "before"), factors.Draw(t, "now")
		workOf := func(f []int64, order []int) drivers.Work {
			turns, calls := f[order[0]], f[order[0]]*f[order[1]]
			return drivers.Work{Turns: turns, Calls: calls, Tokens: calls * f[order[2]], Cost: transcript.Money(calls * f[order[2]] * f[order[3]])}
		}
		usual := []int{0, 1, 2, 3}
		order := rapid.Permutation(usual).Draw(t, "order")
		want := deltasOf(workOf(before, usual), workOf(now, usual))
		for place, got := range deltasOf(workOf(before, order), workOf(now, order)) {
			// Each of the four parts is rounded to a nano-dollar.
			if gap := got - want[order[place]]; gap < -4 || gap > 4 {
				t.Fatalf("factor %d has %d in place %d, and %d in its own", order[place], got, place, want[order[place]])
			}
		}
	})
}

func TestPricedWorkLeavesOutWhatHasNoPrice(t *testing.T) {
	s := script.Outputs("s", 100, 300)
	s.Setting.Model = "mystery"
	s.Billed("beside", transcript.Usage{Output: 7}).Prompt("again").Billed("alone", transcript.Usage{Output: 9})
	v := analyze.ViewOf(ledger.New(script.Sources(s), script.Options(t)))
	if got, want := drivers.PricedWork(v), (drivers.Work{Turns: 1, Calls: 2, Tokens: 400, Cost: 400 * script.OutputRate}); got != want {
		t.Errorf("the work is %+v, want %+v", got, want)
	}
}
