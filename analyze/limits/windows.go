package limits

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/parse/transcript"
)

const (
	minute transcript.Time = 60 * 1000
	hour                   = 60 * minute
	day                    = 24 * hour
)

// A meterID names one of a subscriber's meters.
type meterID struct {
	name    string
	minutes int
}

func meterOf(agent string, l *transcript.Limit) meterID {
	id := meterID{l.Name, l.WindowMinutes}
	// The first histories named an account's meter by its slot in the log.
	if id.name == "primary" || id.name == "secondary" {
		id.name = agent
	}
	// Some clients log a window a minute short, as 299 for five hours.
	if id.minutes%60 == 59 {
		id.minutes++
	}
	return id
}

// length is that of the meter's windows. One that does not say is taken to be the usual five hours.
func (id meterID) length() transcript.Time {
	const longest = 366 * 24 * 60
	return transcript.Time(min(cmp.Or(id.minutes, transcript.FiveHourWindow), longest)) * minute
}

// A meter is all the windows of one limit, in the order of their ends.
type meter struct {
	meterID
	windows []*window
}

// A window is a [Window] that is being worked out.
type window struct {
	Window
	// It holds the calls from opens up to closes, which is before the reset if another window took its place.
	opens, closes transcript.Time
	// earliestReset and latestReset bound what its readings say.
	earliestReset, latestReset transcript.Time
	// model and everyCall are those of its readings.
	model     string
	everyCall bool
	// runs and levels are in order of time.
	runs   []run
	levels []level
	loads  []load
	parts  []*part
}

// A run is a stretch of time in which one thread always read the same.
type run struct {
	first, last transcript.Time
	used        float64
	// undated marks a reading without a time. It stands at the end of its window.
	undated bool
}

// A level is a reading that is higher than all before it. It was first and last seen at those times.
type level = run

// subscriptions holds each subscriber's meters, the shortest first.
type subscriptions map[ledger.Subscriber][]*meter

func subscriptionsOf(all []ledger.Readings) subscriptions {
	type key struct {
		ledger.Subscriber
		meterID
	}
	byMeter := map[key][]*transcript.Limit{}
	for _, readings := range all {
		for i := range readings.Limits {
			if l := &readings.Limits[i]; l.Time != 0 || l.Resets != 0 {
				k := key{readings.Subscriber, meterOf(readings.Agent, l)}
				byMeter[k] = append(byMeter[k], l)
			}
		}
	}
	subs := subscriptions{}
	for k, readings := range byMeter {
		subs[k.Subscriber] = append(subs[k.Subscriber], newMeter(k.Subscriber, k.meterID, readings))
	}
	for _, meters := range subs {
		slices.SortFunc(meters, func(a, b *meter) int { return cmp.Or(cmp.Compare(a.minutes, b.minutes), cmp.Compare(a.name, b.name)) })
	}
	return subs
}

func newMeter(subscriber ledger.Subscriber, id meterID, readings []*transcript.Limit) *meter {
	m := &meter{meterID: id}
	slices.SortFunc(readings, func(a, b *transcript.Limit) int {
		if a.Resets != b.Resets {
			return cmp.Compare(a.Resets, b.Resets)
		}
		return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(a.UsedPercent, b.UsedPercent), cmp.Compare(a.Plan, b.Plan))
	})
	withReset := sort.Search(len(readings), func(i int) bool { return readings[i].Resets != 0 })
	m.openByResets(readings[withReset:])
	m.openByLevels(readings[:withReset])
	for _, w := range m.windows {
		w.Subscriber, w.Name, w.Minutes = subscriber, id.name, id.minutes
		w.findLevels()
	}
	m.closeEarly()
	return m
}

// openByResets gives one window to the readings that nearly agree on its reset. They come in that order.
func (m *meter) openByResets(readings []*transcript.Limit) {
	for len(readings) > 0 {
		count, latest := 1, readings[0]
		for ; count < len(readings) && readings[count].Resets-readings[count-1].Resets <= transcript.ResetDrift; count++ {
			if readings[count].Time >= latest.Time {
				latest = readings[count]
			}
		}
		w := &window{
			Window: Window{Resets: latest.Resets}, opens: latest.Resets - m.length(), closes: latest.Resets,
			earliestReset: readings[0].Resets, latestReset: readings[count-1].Resets,
		}
		if m.minutes > 0 {
			w.Start = w.opens
		}
		for _, l := range readings[:count] {
			w.add(l)
		}
		m.windows, readings = append(m.windows, w), readings[count:]
	}
}

// openByLevels places the readings that name no reset, which come in order of time. Each joins the window
// that is known for its time. Failing that, a window is taken to last until the level falls or its length has passed.
func (m *meter) openByLevels(readings []*transcript.Limit) {
	var guessed []*window
	w := new(window)
	for _, l := range readings {
		if known := m.windowAt(l.Time); known != nil {
			known.add(l)
			continue
		}
		if since := cmp.Or(l.Since, l.Time); len(w.runs) == 0 || l.Time >= w.closes || l.UsedPercent < w.runs[len(w.runs)-1].used {
			w.closes = min(w.closes, since)
			w = &window{opens: max(w.closes, since-m.length()), closes: since + m.length()}
			guessed = append(guessed, w)
		}
		w.add(l)
	}
	m.windows = append(m.windows, guessed...)
	slices.SortStableFunc(m.windows, func(a, b *window) int { return cmp.Compare(a.end(), b.end()) })
}

// end is when the window resets or, if that is unknown, is taken to.
func (w *window) end() transcript.Time { return cmp.Or(w.Resets, w.closes) }

func (w *window) add(l *transcript.Limit) {
	w.runs = append(w.runs, w.runOf(l))
	w.model, w.everyCall = cmp.Or(w.model, l.Model), w.everyCall || l.EveryCall
	if l.Plan != "" && l.Time >= w.Read || w.Plan == "" {
		w.Plan = l.Plan
	}
	w.Read = max(w.Read, l.Time)
}

// runOf keeps a reading's times within the window, as a client may repeat an old reading long after.
func (w *window) runOf(l *transcript.Limit) run {
	within := func(at transcript.Time) transcript.Time {
		return max(w.opens-transcript.ResetDrift, min(cmp.Or(at, w.end()), w.end()-1))
	}
	return run{first: within(cmp.Or(l.Since, l.Time)), last: within(l.Time), used: math.Round(l.UsedPercent*100) / 100, undated: l.Time == 0}
}

// findLevels passes over a reading that is lower than an earlier one. Use is never given back, so
// such a reading is an old one that came late.
func (w *window) findLevels() {
	slices.SortFunc(w.runs, func(a, b run) int {
		return cmp.Or(cmp.Compare(a.first, b.first), cmp.Compare(b.used, a.used), cmp.Compare(a.last, b.last))
	})
	for _, r := range w.runs {
		switch top := len(w.levels) - 1; {
		case top < 0 || r.used > w.Used:
			if top >= 0 {
				w.levels[top].last = min(w.levels[top].last, r.first)
			}
			w.levels, w.Used = append(w.levels, r), r.used
		case r.used == w.Used && !r.undated:
			w.levels[top].last = max(w.levels[top].last, r.last)
		}
		if r.used >= 100 && !r.undated && w.Hit == 0 {
			w.Hit = r.first
		}
	}
}

// closeEarly ends a window where the provider reset it before its time. Two windows that are read in
// turns, or are on different plans, are those of two logins and both stay open.
func (m *meter) closeEarly() {
	var kept []*window
	for i, w := range m.windows {
		for _, next := range m.windows[i+1:] {
			if next.opens >= w.closes {
				break
			}
			if w.Resets != 0 && next.Resets != 0 && next.Plan == w.Plan && next.opens+transcript.ResetDrift >= w.Read {
				w.closes = max(next.opens, w.Read+1)
			}
		}
		// A window begins with its first use. Until then the provider keeps putting the reset off.
		if neverBegun := w.Used == 0 && w.closes < w.Resets-transcript.ResetDrift; !neverBegun {
			kept = append(kept, w)
		}
	}
	m.windows = kept
}

// windowAt returns the window that holds a moment, or nil. Of several it is the one that opened last.
func (m *meter) windowAt(at transcript.Time) (found *window) {
	for _, w := range m.endingAfter(at) {
		if w.end() > at+m.length() {
			break
		}
		if w.opens <= at && at < w.closes {
			found = w
		}
	}
	return found
}

// windowOf returns the window that a reading of the meter belongs to, or nil.
func (m *meter) windowOf(l *transcript.Limit) *window {
	if l.Resets == 0 {
		return m.windowAt(l.Time)
	}
	ended := len(m.windows) - len(m.endingAfter(l.Resets))
	for _, w := range m.windows[max(0, ended-1):min(ended+1, len(m.windows))] {
		if w.earliestReset <= l.Resets && l.Resets <= w.latestReset {
			return w
		}
	}
	return nil
}

func (m *meter) endingAfter(at transcript.Time) []*window {
	return m.windows[sort.Search(len(m.windows), func(i int) bool { return m.windows[i].end() > at }):]
}
