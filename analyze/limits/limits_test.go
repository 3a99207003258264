package limits_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/internal/script"
	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/analyze/limits"
	"github.com/convo/convo/parse/transcript"
)

const (
	noon, minute, hour = script.Noon, script.Minute, script.Hour
	fiveHours, week    = transcript.FiveHourWindow, transcript.WeeklyWindow
	dollar             = transcript.Money(1e9)
	// reset is that of a five-hour window that opened at noon.
	reset = noon + 5*hour
)

// spend adds a call that costs so many dollars, and that comes with some readings.
func spend(s *script.Script, dollars float64, meters ...transcript.Limit) {
	s.Billed(fmt.Sprint(s.ID, len(s.Calls)), transcript.Usage{Output: int64(dollars * float64(dollar) / script.OutputRate)})
	s.AddLimits(s.Now, meters...)
}

func short(used float64) transcript.Limit {
	return transcript.Limit{Name: "test", WindowMinutes: fiveHours, UsedPercent: used, Resets: reset}
}

// working returns a session that begins after a time, and makes a call of $1 each minute with each of the readings.
func working(id string, after transcript.Time, meter func(float64) transcript.Limit, readings ...float64) *script.Script {
	s := script.Session(id).Wait(after).Prompt("ask " + id)
	for _, used := range readings {
		spend(s.Wait(minute), 1, meter(used))
	}
	return s
}

// options are loaded once, since that takes longer than any test.
var options ledger.Options

func ledgerOf(t *testing.T, scripts ...*script.Script) *ledger.Ledger {
	if options.Prices == nil {
		options = script.Options(t)
	}
	return ledger.New(script.Sources(scripts...), options)
}

func windowsOf(t *testing.T, l *ledger.Ledger, filter analyze.Filter, now transcript.Time, by ...string) []limits.Window {
	t.Helper()
	v, err := analyze.Select(l, filter)
	if err != nil {
		t.Fatal(err)
	}
	windows, err := limits.Windows(v, now, by...)
	if err != nil {
		t.Fatal(err)
	}
	return windows
}

// assertShares compares each window's points by session, written as in "a=4 elsewhere=2", in any order of windows.
func assertShares(t *testing.T, l *ledger.Ledger, want ...string) {
	t.Helper()
	var got []string
	for _, w := range windowsOf(t, l, analyze.Filter{}, 0, "session") {
		text := ""
		for _, s := range w.Shares {
			text += fmt.Sprintf(" %s=%g", append(s.Values, "elsewhere")[0], s.Percent)
		}
		got = append(got, text[1:])
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("the shares are %q, want %q", got, want)
	}
}

func TestARiseBelongsToTheCallsBeforeItsReading(t *testing.T) {
	// Each call takes 2 points. The last call of a is seen only in the first reading of b.
	l := ledgerOf(t, working("a", 0, short, 0, 2, 4), working("b", 3*minute, short, 6, 8, 10))
	assertShares(t, l, "a=6 b=4 elsewhere=0")
	w := windowsOf(t, l, analyze.Filter{}, reset)[0]
	if w.Used != 10 || w.Cost != 6*dollar || w.PerPoint != dollar/2 || w.Start != noon || w.Active || !w.Over {
		t.Errorf("the window is %+v", w)
	}
}

func TestAJumpThatTheCallsDoNotExplainWasUsedElsewhere(t *testing.T) {
	assertShares(t, ledgerOf(t, working("a", hour, short, 23, 25, 27), working("b", 2*hour, short, 59, 61, 63)), "a=6 b=4 elsewhere=53")
	// The other machine is at work at the same time.
	assertShares(t, ledgerOf(t, working("a", 0, short, 0, 2, 4, 36, 38)), "a=8 elsewhere=30")
}

func TestALateReadingMovesNothing(t *testing.T) {
	l := ledgerOf(t, working("a", 0, short, 0, 30, 60, 25, 58, 100, 100))
	assertShares(t, l, "a=100 elsewhere=0")
	if w := windowsOf(t, l, analyze.Filter{}, noon+hour)[0]; w.Hit != noon+6*minute || w.RunsOut != 0 || !w.Active {
		t.Errorf("the window is %+v", w)
	}
}

func TestCallsWithoutAPriceGetTheirShare(t *testing.T) {
	s := script.Session("a").Prompt("ask")
	s.Setting.Model = "unheard-of"
	for _, used := range []float64{0, 3, 6} {
		spend(s, 1, short(used))
	}
	assertShares(t, ledgerOf(t, s), "a=6 elsewhere=0")
	if w := windowsOf(t, ledgerOf(t, s), analyze.Filter{}, 0)[0]; w.Priced || w.PerPoint != 0 {
		t.Errorf("the window is %+v", w)
	}
}

func TestWhichCallsCountAgainstAMeter(t *testing.T) {
	changed := func(change func(*transcript.Limit)) func(float64) transcript.Limit {
		return func(used float64) transcript.Limit {
			l := short(used)
			change(&l)
			return l
		}
	}
	logged := changed(func(l *transcript.Limit) { l.EveryCall = true })
	silent := func() *script.Script {
		s := script.Session("b").Wait(minute + 30*script.Second).Prompt("ask b")
		spend(s, 1)
		return s
	}
	t.Run("a session without readings, where they are only sampled", func(t *testing.T) {
		assertShares(t, ledgerOf(t, working("a", 0, short, 0, 4, 6), silent()), "a=4 b=2 elsewhere=0")
	})
	t.Run("not one without readings, where every call has them", func(t *testing.T) {
		assertShares(t, ledgerOf(t, working("a", 0, logged, 0, 2, 4), silent()), "a=4 elsewhere=0")
	})
	t.Run("not another login's, whose window overlaps", func(t *testing.T) {
		other := changed(func(l *transcript.Limit) { l.Resets -= hour })
		assertShares(t, ledgerOf(t, working("a", 0, short, 0, 2, 4), working("b", 0, other, 0, 3, 6)), "a=4 elsewhere=0", "b=6 elsewhere=0")
	})
	t.Run("not those of a model with a limit of its own", func(t *testing.T) {
		s, own := working("a", 0, logged, 0, 2), changed(func(l *transcript.Limit) { l.EveryCall, l.Name = true, "spark" })
		spend(s, 7, own(0))
		spend(s, 1, logged(4))
		for _, w := range windowsOf(t, ledgerOf(t, s), analyze.Filter{}, 0) {
			if want := map[string]transcript.Money{"test": 3 * dollar, "spark": 7 * dollar}[w.Name]; w.Cost != want {
				t.Errorf("%s has calls for %v, want %v", w.Name, w.Cost, want)
			}
		}
	})
	t.Run("only one family of models, where the meter is theirs", func(t *testing.T) {
		b := silent()
		b.Settings[0].Model = "two"
		assertShares(t, ledgerOf(t, working("a", 0, changed(func(l *transcript.Limit) { l.Model = "one" }), 0, 2, 4), b), "a=4 elsewhere=0")
	})
	t.Run("only the same account's and user's", func(t *testing.T) {
		work, kim := working("b", 0, short, 0, 3, 6), working("c", 0, short, 0, 4, 8)
		work.Stamp.Account, kim.Stamp.User = "work", "kim"
		assertShares(t, ledgerOf(t, working("a", 0, short, 0, 2, 4), work, kim), "a=4 elsewhere=0", "b=6 elsewhere=0", "c=8 elsewhere=0")
	})
	t.Run("once, beside an export of them", func(t *testing.T) {
		exported := working("a", 0, short, 0, 2)
		exported.Stamp.User = "me"
		assertShares(t, ledgerOf(t, working("a", 0, short, 0, 2, 4), exported), "a=4 elsewhere=0")
	})
	t.Run("those of a saved log that has no times", func(t *testing.T) {
		s := working("a", 0, short, 80)
		s.Calls[0].Time, s.Limits[0].Since, s.Limits[0].Time = 0, 0, 0
		assertShares(t, ledgerOf(t, s), "a=80 elsewhere=0")
	})
}

func TestWindowsAreToldApartByTheirResets(t *testing.T) {
	weekly := func(used float64, minutes int, resets transcript.Time) transcript.Limit {
		return transcript.Limit{Name: "test", WindowMinutes: minutes, UsedPercent: used, Resets: resets + 7*24*hour}
	}
	s := script.Session("a").Prompt("ask")
	// Until the first use the reset slides. Then it drifts a little, and a day later comes early.
	spend(s, 0, weekly(0, week, noon))
	spend(s.Wait(hour), 1, weekly(0, week, noon+hour-15*script.Second))
	spend(s, 1, weekly(40, week-1, noon+hour))
	spend(s.Wait(24*hour), 1, weekly(0, week, noon+25*hour))
	spend(s, 1, weekly(3, week, noon+25*hour))
	got := windowsOf(t, ledgerOf(t, s), analyze.Filter{}, noon+26*hour)
	if len(got) != 2 || !got[0].Active || got[0].Used != 3 || got[1].Active || got[1].Used != 40 || got[1].Start != noon+hour || got[1].Cost != 2*dollar {
		t.Errorf("the windows are %+v", got)
	}
}

func TestReadingsWithoutAResetEndTheirWindowByFalling(t *testing.T) {
	unplaced := func(used float64) transcript.Limit { return transcript.Limit{Name: "test", UsedPercent: used} }
	assertShares(t, ledgerOf(t, working("a", 0, unplaced, 0, 2, 4), working("b", hour, unplaced, 0, 3)), "a=4 elsewhere=0", "b=3 elsewhere=0")
}

func TestAWindowRunsOutAtThePaceOfTheLastHour(t *testing.T) {
	s := working("a", 0, short, 0, 30)
	spend(s.Wait(2*hour-2*minute), 1, short(40))
	spend(s.Wait(30*minute), 1, short(60))
	l := ledgerOf(t, s)
	for now, want := range map[transcript.Time]transcript.Time{
		// 20 points went in 30 minutes and then in 45, and 40 are left.
		noon + 150*minute: noon + 210*minute,
		noon + 165*minute: noon + 255*minute,
		noon + 4*hour:     0,
	} {
		if got := windowsOf(t, l, analyze.Filter{}, now)[0].RunsOut; got != want {
			t.Errorf("%d minutes in, it runs out at %d, want %d", (now-noon)/minute, got, want)
		}
		if got := limits.Latest(l, analyze.Filter{}, now-limits.Recent, now)[0].RunsOut; got != want {
			t.Errorf("%d minutes in, the latest window runs out at %d, want %d", (now-noon)/minute, got, want)
		}
	}
}

func TestLatestHasEachOfTheUsersOwnMeters(t *testing.T) {
	older, newer, theirs := script.Outputs("a", 1), script.Outputs("b", 1), script.Outputs("c", 1)
	older.Limits = []transcript.Limit{
		{Name: "primary", Time: noon, UsedPercent: 80, WindowMinutes: fiveHours},
		{Name: "secondary", Time: noon, UsedPercent: 90, WindowMinutes: week - 1},
	}
	newer.Limits = []transcript.Limit{
		{Name: "test", Time: noon + 1, UsedPercent: 93, WindowMinutes: week},
		{Name: "test_spark", Time: noon + 1, UsedPercent: 1, WindowMinutes: fiveHours, Resets: noon + hour},
	}
	theirs.Stamp.User, theirs.Limits = "kim", []transcript.Limit{short(99)}
	l := ledgerOf(t, newer, older, theirs)
	var got []string
	for _, w := range limits.Latest(l, where("project", "any"), 0, noon+hour) {
		got = append(got, fmt.Sprintf("%s %d %g %v", w.Name, w.Minutes, w.Used, w.Over))
	}
	if want := []string{"test 300 80 false", "test 10080 93 false", "test_spark 300 1 true"}; !slices.Equal(got, want) {
		t.Errorf("the meters are %q", got)
	}
	if got := limits.Latest(l, where("agent", "another"), 0, noon); got != nil {
		t.Errorf("another agent has %+v", got)
	}
}

func where(dimension, value string) analyze.Filter {
	return analyze.Filter{Where: []analyze.Condition{{Dimension: dimension, Value: value}}}
}

func near(a, b, within float64) bool { return math.Abs(a-b) <= within }
