package analyze

import (
	"cmp"
	"slices"
	"strings"

	"github.com/convo/convo/parse/transcript"
)

// A Limit is the latest word of a provider on one of an account's usage limits.
type Limit struct {
	transcript.Limit
	Agent string
	// Stale is true once the window that it describes is over.
	Stale bool
}

// Limits lists the limits as they were last logged. They are the account's, so of the view's filter
// only the conditions on the agent count.
func (v *View) Limits(now transcript.Time) []Limit {
	onAgent := slices.DeleteFunc(slices.Clone(v.filter.Where), func(c Condition) bool { return c.Dimension != "agent" })
	admits := func(agent string) bool {
		return len(onAgent) == 0 || slices.ContainsFunc(onAgent, func(c Condition) bool { return matches(strings.ToLower(c.Value), agent) })
	}
	var limits []Limit
	for f := range v.ledger.InOrder(nil) {
		for t := range f.Threads() {
			// A reading in someone's export is of their account.
			if len(t.Limits) == 0 || t.Stamp.User != "" || !admits(t.Agent) {
				continue
			}
			for _, logged := range t.Limits {
				// The first histories and exports named an account's meter by its slot in the log.
				if logged.Name == "primary" || logged.Name == "secondary" {
					logged.Name = t.Agent
				}
				limits = keepLatest(limits, Limit{Limit: logged, Agent: t.Agent})
			}
		}
	}
	for i := range limits {
		limit := &limits[i]
		limit.Stale = now >= cmp.Or(limit.Resets, limit.Time+cmp.Or(transcript.Time(limit.WindowMinutes)*oneMinute, blockLength))
	}
	slices.SortFunc(limits, func(a, b Limit) int {
		return cmp.Or(cmp.Compare(a.Agent, b.Agent), cmp.Compare(a.Name, b.Name), cmp.Compare(a.WindowMinutes, b.WindowMinutes))
	})
	return limits
}

// isSameMeter goes by name and window. Some clients log a window a minute short, as 299 for five hours.
func (l *Limit) isSameMeter(other Limit) bool {
	apart := l.WindowMinutes - other.WindowMinutes
	return l.Agent == other.Agent && l.Name == other.Name && max(apart, -apart) <= 1
}

func keepLatest(limits []Limit, next Limit) []Limit {
	i := slices.IndexFunc(limits, next.isSameMeter)
	if i < 0 {
		return append(limits, next)
	}
	kept := &limits[i]
	if cmp.Or(cmp.Compare(next.Time, kept.Time), cmp.Compare(next.Resets, kept.Resets), cmp.Compare(next.UsedPercent, kept.UsedPercent)) > 0 {
		*kept = next
	}
	return limits
}
