package transcript

import (
	"math"
	"slices"
	"testing"
)

func TestAMeterThatStandsStillIsOneRun(t *testing.T) {
	meter := func(name string, minutes int, used float64, resets Time) Limit {
		return Limit{Name: name, WindowMinutes: minutes, UsedPercent: used, Resets: resets}
	}
	var thread Thread
	thread.AddLimits(10, meter("a", 300, 1, 9000), meter("a", 10080, 7, 90_000))
	thread.AddLimits(20, meter("a", 300, 1, 9015), meter("a", 10080, 7, 90_000))
	thread.AddLimits(30, meter("a", 300, 2, 9015), meter("a", 10080, 7, 90_000))
	// The call at 40 counted against another limit, so no run may span it.
	thread.AddLimits(40, meter("b", 300, 5, 8000))
	thread.AddLimits(50, meter("a", 300, 2, 9015))
	if thread.AddLimits(50, meter("a", 300, 2, 9015)) || thread.AddLimits(60, meter("a", 300, math.NaN(), 0), meter("a", 300, -1, 0)) {
		t.Error("a repeated or senseless reading changed the thread")
	}
	var got [][3]Time
	for _, l := range thread.Limits {
		got = append(got, [3]Time{Time(l.UsedPercent), l.Since, l.Time})
	}
	if want := [][3]Time{{1, 10, 20}, {7, 10, 30}, {2, 30, 30}, {5, 40, 40}, {2, 50, 50}}; !slices.Equal(got, want) || thread.Limits[0].Resets != 9015 {
		t.Errorf("the runs are %+v", thread.Limits)
	}
}
