package transcript

import "math"

// A Limit is what a subscription's meter read, over a run of consecutive readings that all said the same.
// A reading is taken to be from just before the call that it came with, and has that call's time.
type Limit struct {
	// Name and WindowMinutes together name the meter. The account's own meters have the agent's name.
	Name          string
	WindowMinutes int
	// Plan is the kind of subscription, where the source names it.
	Plan string
	// Model, if set, is a part of the id of every model that counts against the meter, such as "opus".
	Model string
	// EveryCall is true if the source logs the meter with each call that counts against it.
	EveryCall bool

	// Since and Time are those of the first and the last reading. Since is 0 where only the last is known.
	Since, Time Time
	UsedPercent float64
	// Resets is when the window ends, or 0.
	Resets Time
}

// The lengths of the usual windows, in minutes.
const (
	FiveHourWindow = 5 * 60
	WeeklyWindow   = 7 * 24 * 60
)

// ResetDrift is how far apart two readings may put the end of the same window.
const ResetDrift Time = 5 * 60 * 1000

// AddLimits records the meters of one reading, taken at a time. A meter that has not moved since the
// reading before only has its run lengthened, so a thread holds about one Limit for each point of use.
// It reports whether the thread changed.
func (t *Thread) AddLimits(at Time, meters ...Limit) (changed bool) {
	// A slow meter's run lies behind those of a quick one. Past this many, it begins a new run.
	const reach = 64
	earlier := len(t.Limits)
	var previous Time
	for i := max(0, earlier-reach); i < earlier; i++ {
		previous = max(previous, t.Limits[i].Time)
	}
	for _, next := range meters {
		if !(next.UsedPercent >= 0 && next.UsedPercent <= math.MaxInt16) {
			continue
		}
		next.Since, next.Time = at, at
		run := latestOf(t.Limits[max(0, earlier-reach):earlier], &next)
		if run == nil || run.Time < previous || !run.saysSameAs(&next) {
			t.Limits, changed = append(t.Limits, next), true
		} else if at > run.Time {
			run.Time, run.Resets, changed = at, next.Resets, true
		}
	}
	return changed
}

// latestOf returns the last run of a meter, or nil.
func latestOf(runs []Limit, meter *Limit) *Limit {
	for i := len(runs) - 1; i >= 0; i-- {
		if runs[i].WindowMinutes == meter.WindowMinutes && runs[i].Name == meter.Name {
			return &runs[i]
		}
	}
	return nil
}

func (l *Limit) saysSameAs(next *Limit) bool {
	return l.UsedPercent == next.UsedPercent && l.Plan == next.Plan && max(l.Resets-next.Resets, next.Resets-l.Resets) <= ResetDrift
}
