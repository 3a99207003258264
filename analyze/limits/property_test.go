package limits_test

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/internal/script"
	"github.com/convo/convo/analyze/limits"
	"github.com/convo/convo/parse/transcript"
)

// A subscriber is invented work on one plan, with what each session truly used of each window.
type subscriber struct {
	sessions []*script.Script
	// truth has the points of each session in each window, as of its last reading. The empty name is the other machine.
	truth map[windowName]map[string]float64
}

type windowName struct {
	minutes int
	resets  transcript.Time
}

// A use is a call, or with no session some work on the other machine.
type use struct {
	at      transcript.Time
	dollars float64
	session *script.Script
}

// invent has sessions work over three days, some side by side, and the other machine between them.
func invent(seed uint64, otherMachine bool) subscriber {
	dice, now := rand.New(rand.NewPCG(seed, 0)), noon
	var who subscriber
	var uses []use
	for range 14 {
		if now += 10*minute + transcript.Time(dice.Int64N(int64(hour)))*transcript.Time(1+9*dice.IntN(2)); otherMachine && dice.IntN(3) == 0 {
			uses, now = append(uses, use{now, 2 + 3*dice.Float64(), nil}), now+20*minute
		}
		start := now
		for range 1 + dice.IntN(2) {
			s := script.Session(fmt.Sprintf("s%02d", len(who.sessions)))
			s.Now, s.CWD, s.Setting.Model = start, fmt.Sprint("/work/p", dice.IntN(3)), []string{"one", "two"}[dice.IntN(2)]
			for i := range 10 + dice.IntN(30) {
				if i%12 == 0 {
					s.Prompt(fmt.Sprint(s.ID, i))
				}
				dollars := float64(1+dice.IntN(30)) / 200
				spend(s.Wait(transcript.Time(2000+dice.IntN(40_000))), dollars)
				uses = append(uses, use{s.Now, dollars, s})
				for tool := range dice.IntN(3) {
					s.Tool(fmt.Sprint(s.ID, i, tool), transcript.Bucket(dice.IntN(4)), "", 100)
				}
			}
			who.sessions, now = append(who.sessions, s), max(now, s.Now)
		}
	}
	slices.SortStableFunc(uses, func(a, b use) int { return cmp.Compare(a.at, b.at) })
	who.meter(uses)
	return who
}

// meter plays the provider, for whom a dollar of the model "two" weighs a third more.
func (who *subscriber) meter(uses []use) {
	who.truth = map[windowName]map[string]float64{}
	meters := []struct {
		windowName
		perPoint, used float64
		shares         map[string]float64
	}{{windowName: windowName{minutes: fiveHours}, perPoint: 0.3}, {windowName: windowName{minutes: week}, perPoint: 1.5}}
	for _, u := range uses {
		id, weight := "", 1.0
		if u.session != nil {
			id, weight = u.session.ID, map[string]float64{"one": 1, "two": 4. / 3}[u.session.Setting.Model]
		}
		var readings []transcript.Limit
		for i := range meters {
			m := &meters[i]
			if u.at >= m.resets {
				m.resets, m.used, m.shares = u.at+transcript.Time(m.minutes)*minute, 0, map[string]float64{}
			}
			if u.session != nil {
				who.truth[m.windowName] = maps.Clone(m.shares)
			}
			readings = append(readings, transcript.Limit{Name: "test", WindowMinutes: m.minutes, UsedPercent: math.Floor(m.used), Resets: m.resets, EveryCall: true})
			m.used += u.dollars * weight / m.perPoint
			m.shares[id] += u.dollars * weight / m.perPoint
		}
		if u.session != nil {
			u.session.AddLimits(u.at, readings...)
		}
	}
}

const seeds = 12

func splits() [][]string {
	return [][]string{{"session"}, {"session", "turn"}, {"model"}, {"bucket", "project"}, {"hour"}}
}

func TestAWindowsSharesAddUpToItsReading(t *testing.T) {
	for seed := range uint64(seeds) {
		l := ledgerOf(t, invent(seed, true).sessions...)
		plain := windowsOf(t, l, analyze.Filter{}, 0)
		for _, by := range splits() {
			for i, w := range windowsOf(t, l, analyze.Filter{}, 0, by...) {
				points, cost := 0.0, transcript.Money(0)
				for _, s := range w.Shares {
					if points, cost = points+s.Percent, cost+s.Cost; s.Percent < 0 {
						t.Errorf("seed %d by %v: a share is %g", seed, by, s.Percent)
					}
				}
				if !near(points, w.Used, 1e-9) || cost != plain[i].Cost || w.Elsewhere != plain[i].Elsewhere {
					t.Errorf("seed %d by %v: %g points and %v, with %g elsewhere, are the shares of %+v", seed, by, points, cost, w.Elsewhere, plain[i])
				}
			}
		}
	}
}

func TestNoFilterChangesAShare(t *testing.T) {
	filters := []analyze.Filter{
		where("project", "p1"), where("model", "two"), where("session", "s03"), where("bucket", transcript.Bucket(1).String()), where("agent", "test"),
		{Since: noon + 20*hour}, {Until: noon + 9*hour}, {Since: noon + 30*hour, Until: noon + 45*hour},
	}
	compared := make([]int, len(filters))
	for seed := range uint64(seeds) {
		l := ledgerOf(t, invent(seed, true).sessions...)
		for _, by := range splits() {
			all := pointsOf(windowsOf(t, l, analyze.Filter{}, 0, by...))
			for i, filter := range filters {
				for row, points := range pointsOf(windowsOf(t, l, filter, 0, by...)) {
					if want, exists := all[row]; !exists || points != want {
						t.Errorf("seed %d by %v with %+v: %s has %g points, and %g without the filter", seed, by, filter, row, points, want)
					}
					compared[i]++
				}
			}
		}
	}
	if slices.Contains(compared, 0) {
		t.Errorf("the filters picked %v rows", compared)
	}
}

func pointsOf(windows []limits.Window) map[string]float64 {
	points := map[string]float64{}
	for _, w := range windows {
		for _, s := range w.Shares {
			points[fmt.Sprint(w.Minutes, w.Resets, s.Values)] = s.Percent
		}
	}
	return points
}

func TestSharesAreNearTheTruth(t *testing.T) {
	// A share lies between two readings, each of which hides up to a point. The rest is for the guess at the rates.
	const tolerance = 2.5
	for seed := range uint64(seeds) {
		who := invent(seed, true)
		for _, w := range windowsOf(t, ledgerOf(t, who.sessions...), analyze.Filter{}, 0, "session") {
			for _, s := range w.Shares {
				if want := who.truth[windowName{w.Minutes, w.Resets}][append(s.Values, "")[0]]; !near(s.Percent, want, tolerance) {
					t.Errorf("seed %d: %v used %.1f points of %d minutes, and got %g", seed, s.Values, want, w.Minutes, s.Percent)
				}
			}
		}
	}
}

func TestWithOneMachineNothingIsUsedElsewhere(t *testing.T) {
	for seed := range uint64(seeds) {
		for _, w := range windowsOf(t, ledgerOf(t, invent(seed, false).sessions...), analyze.Filter{}, 0) {
			if w.Elsewhere != 0 {
				t.Errorf("seed %d: %g points of %d minutes were used elsewhere", seed, w.Elsewhere, w.Minutes)
			}
		}
	}
}
