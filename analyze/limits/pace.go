package limits

import (
	"github.com/convo/convo/parse/transcript"
)

// Recent is how far back the readings go that the pace of any window depends on.
const Recent = day

// paceSpans returns how far back a window's pace is measured, and the shortest time over which it is. A
// burst is spread over a quarter of an hour at least. A window of days goes by a whole day, which has its night.
func paceSpans(minutes int) (longest, shortest transcript.Time) {
	if transcript.Time(minutes)*minute > day {
		return Recent, Recent
	}
	return hour, hour / 4
}

// standAt fills in what depends on the present.
func (w *window) standAt(now transcript.Time) {
	w.Active = w.opens-transcript.ResetDrift <= now && now < w.closes
	w.Over = now >= w.closes
	if !w.Active || w.Used >= 100 || w.Start == 0 {
		return
	}
	longest, shortest := paceSpans(w.Minutes)
	since, used := w.firstReadingFrom(now - longest)
	if since == 0 || used >= w.Used {
		return
	}
	left := (100 - w.Used) / (w.Used - used) * float64(max(now-since, shortest))
	if left < float64(w.closes-now) {
		w.RunsOut = now + transcript.Time(left)
	}
}

// firstReadingFrom returns the first moment, from one on, at which the window's level is known, and
// that level. The moment is 0 if there is none.
func (w *window) firstReadingFrom(from transcript.Time) (at transcript.Time, used float64) {
	if w.Start >= from && w.Read != 0 {
		return w.Start, 0
	}
	for _, r := range w.runs {
		if r.undated || r.last < from {
			continue
		}
		if at == 0 {
			at = max(from, r.first)
		}
		if r.first <= at {
			used = max(used, r.used)
		}
	}
	return at, used
}
