package limits

import (
	"cmp"
	"slices"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/parse/transcript"
)

// A Window is one period of one of a subscriber's limits. Its times are 0 where they are unknown.
type Window struct {
	ledger.Subscriber
	// Name and Minutes name the meter. Minutes is 0 where the source does not give the window's length.
	Name    string
	Minutes int
	Plan    string

	Start, Resets transcript.Time
	// Used is the highest reading, in percent, and Read the time of the last one.
	Used float64
	Read transcript.Time
	// Active is true while it is open, and Over once it has been reset.
	Active, Over bool
	// Hit is the first sign that it was used up. RunsOut is when it will be at the recent pace, if that is before the reset.
	Hit, RunsOut transcript.Time

	// The rest comes from the calls, and [Latest] leaves it out.

	// Spend is that of all the calls that count against the window.
	analyze.Spend
	// Elsewhere is the points that no call here explains.
	Elsewhere float64
	// PerPoint is what one point cost, or 0 if that is unknown.
	PerPoint transcript.Money
	// Shares are those that the filter picks. Without a filter they add up to Used.
	Shares []Share
}

// A Share is the points of a window that some calls used.
type Share struct {
	// Values has one for each dimension. It is nil for what was used elsewhere.
	Values    []string
	Elsewhere bool
	// Percent is in points of the window, to a hundredth.
	Percent float64
	analyze.Spend
	// Project and Text are a session's project and title, or a turn's project and prompt, where the dimensions name one.
	Project, Text string
}

// Windows lists the windows that a view's filter picks: the active ones first, and then the latest. Each is
// split by some dimensions, which may include [TurnDimension]. Its error is an unknown dimension.
//
// Conditions on whose work it is, and dates, pick windows as such. Any other picks those with a call that meets it.
func Windows(v *analyze.View, now transcript.Time, dimensions ...string) ([]Window, error) {
	filter := v.Filter()
	subs := subscriptionsOf(v.Ledger().Readings(heardSince(filter.Since - LongestWindow)))
	begin, err := gatherers(v.Ledger(), subs, dimensions)
	if err != nil || len(subs) == 0 {
		return nil, err
	}
	analyze.SumAll(v, subs.mayTouch(&filter), begin).deliver()

	var windows []Window
	for _, meters := range subs {
		shareOut(meters)
		for _, m := range meters {
			for _, w := range m.windows {
				asSuch := picksAsSuch(&filter, w)
				if w.Shares = w.pickedShares(asSuch); len(w.Shares) > 0 {
					w.standAt(now)
					windows = append(windows, w.Window)
				}
			}
		}
	}
	slices.SortFunc(windows, compareWindows)
	return windows, nil
}

// LongestWindow bounds how long before a moment the readings of a window that holds it may lie.
const LongestWindow = 32 * day

// heardSince returns the test for the families that may have a reading at or after a time.
func heardSince(since transcript.Time) ledger.Test {
	return func(o *transcript.Outline) bool { return o.Last >= since || o.Last == 0 }
}

// mayTouch returns the test for the families that may have a call in a window within a filter's dates.
// A short window at the edge of a long one is needed whole, for the use that it finds elsewhere.
func (subs subscriptions) mayTouch(filter *analyze.Filter) ledger.Test {
	from, to := unseen, transcript.Time(0)
	for _, meters := range subs {
		for _, m := range meters {
			for _, w := range m.windows {
				if overlaps(filter, w) {
					from, to = min(from, w.opens-day), max(to, w.closes+day)
				}
			}
		}
	}
	return func(o *transcript.Outline) bool { return o.Undated || o.Last >= from && o.First <= to }
}

func overlaps(filter *analyze.Filter, w *window) bool {
	return w.closes > filter.Since && (filter.Until == 0 || w.opens-transcript.ResetDrift <= filter.Until)
}

func picksAsSuch(filter *analyze.Filter, w *window) bool {
	isOnCalls := func(c analyze.Condition) bool {
		return !slices.Contains([]string{"agent", "account", "user"}, c.Dimension)
	}
	return overlaps(filter, w) && !slices.ContainsFunc(filter.Where, isOnCalls) && admits(filter, w.Subscriber)
}

func admits(filter *analyze.Filter, s ledger.Subscriber) bool {
	return filter.Admits("agent", s.Agent) && filter.Admits("account", s.Account) && filter.Admits("user", s.User)
}

func compareWindows(a, b Window) int {
	if a.Active != b.Active {
		if a.Active {
			return -1
		}
		return 1
	}
	if a.Active {
		return cmp.Or(compareMeters(a, b), cmp.Compare(b.Resets, a.Resets))
	}
	return cmp.Or(cmp.Compare(b.Read, a.Read), compareMeters(a, b), cmp.Compare(b.Resets, a.Resets))
}

func compareMeters(a, b Window) int {
	return cmp.Or(
		cmp.Compare(a.User, b.User), cmp.Compare(a.Agent, b.Agent), cmp.Compare(a.Account, b.Account),
		cmp.Compare(a.Name, b.Name), cmp.Compare(a.Minutes, b.Minutes),
	)
}

// Latest returns, of each of the user's own meters, the window that was read last. It looks only at the
// sessions that were heard of since a time, and at no call, so it is quick. The meters are an account's,
// so of the filter only the conditions on the agent and the account count.
func Latest(l *ledger.Ledger, filter analyze.Filter, since, now transcript.Time) []Window {
	wanted := func(o *transcript.Outline) bool {
		return heardSince(since)(o) && slices.ContainsFunc(o.Conversations, func(c transcript.Conversation) bool { return filter.Admits("agent", c.Agent) })
	}
	readings := slices.DeleteFunc(l.Readings(wanted), func(r ledger.Readings) bool {
		return r.User != "" || !filter.Admits("agent", r.Agent) || !filter.Admits("account", r.Account)
	})
	var windows []Window
	for _, meters := range subscriptionsOf(readings) {
		for _, m := range meters {
			w := slices.MaxFunc(m.windows, func(a, b *window) int { return cmp.Or(cmp.Compare(a.Read, b.Read), cmp.Compare(a.end(), b.end())) })
			w.standAt(now)
			windows = append(windows, w.Window)
		}
	}
	slices.SortFunc(windows, compareMeters)
	return windows
}

// AnyReadings reports whether there is any reading of the agents and accounts that a view's filter admits.
func AnyReadings(v *analyze.View) bool {
	filter := v.Filter()
	return slices.ContainsFunc(v.Ledger().Readings(nil), func(r ledger.Readings) bool { return admits(&filter, r.Subscriber) })
}

// IsUnmetered reports whether an agent has sessions, and none of them has a reading.
func IsUnmetered(l *ledger.Ledger, agent string) bool {
	isAgents := func(o *transcript.Outline) bool {
		return slices.ContainsFunc(o.Conversations, func(c transcript.Conversation) bool { return c.Agent == agent })
	}
	return l.Has(isAgents) && !l.Has(func(o *transcript.Outline) bool { return o.Metered && isAgents(o) })
}

// Has reports whether an agent's reading is of this window.
func (w *Window) Has(agent string, l *transcript.Limit) bool {
	return w.Agent == agent && meterOf(agent, l) == meterID{w.Name, w.Minutes} && max(w.Resets-l.Resets, l.Resets-w.Resets) <= transcript.ResetDrift
}
