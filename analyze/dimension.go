package analyze

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/convo/convo/parse/transcript"
)

// Dimensions lists what calls can be grouped and filtered by. In "tag.NAME", NAME is any tag's name.
func Dimensions() []string {
	return []string{
		"hour", "day", "week", "month", "agent", "version", "origin", "model", "effort", "tier", "purpose", "project",
		"branch", "pr", "session", "subagent", "skill", "bucket", "outcome", "user", "machine", "tag.NAME",
	}
}

// bucketDimension alone has several values for one call, so its callers take it from the shares.
const bucketDimension = "bucket"

// A dimension gives an entry's value, or "" where the source does not say. One serves one goroutine.
type dimension func(e *entry) string

func (l *Ledger) dimensions(names []string) ([]dimension, error) {
	valuers := make([]dimension, len(names))
	for i, name := range names {
		var err error
		if valuers[i], err = l.dimension(name); err != nil {
			return nil, err
		}
	}
	return valuers, nil
}

func (l *Ledger) dimension(name string) (dimension, error) {
	if cut := periodNamed(name); cut != nil {
		return cut.dimension(l.options.Location), nil
	}
	if tag, isTag := strings.CutPrefix(name, "tag."); isTag && tag != "" {
		return func(e *entry) string { return e.stamped(func(s *transcript.Stamp) string { return tagValue(s, tag) }) }, nil
	}
	if name == "pr" {
		requests := l.pullRequests()
		return func(e *entry) string { return requests[branchID{e.turn.session.project, e.plan.Branch}] }, nil
	}
	if plain := plainDimension(name); plain != nil {
		return plain, nil
	}
	return nil, fmt.Errorf("there is no dimension %q; use one of %s", name, strings.Join(Dimensions(), ", "))
}

func plainDimension(name string) dimension {
	switch name {
	case "agent":
		return func(e *entry) string { return e.turn.session.Agent }
	case "version":
		return func(e *entry) string { return e.plan.Version }
	case "origin":
		return func(e *entry) string {
			return cmp.Or(stated(e.turn.session.conversation, func(s *strand) string { return s.Origin }), e.plan.strand.Origin)
		}
	case "model":
		return func(e *entry) string { return e.plan.model }
	case "effort":
		return func(e *entry) string { return e.plan.Effort }
	case "tier":
		return func(e *entry) string { return e.plan.Tier }
	case "purpose":
		return (*entry).purpose
	case "project":
		return func(e *entry) string { return e.turn.session.project }
	case "branch":
		return func(e *entry) string { return e.plan.Branch }
	case "session":
		return func(e *entry) string { return e.turn.session.ID }
	case "subagent":
		return func(e *entry) string { return e.conversation().subagentType }
	case "skill":
		return func(e *entry) string { return e.plan.Skill }
	case "outcome":
		return func(e *entry) string { return e.turn.outcome.String() }
	case "user":
		return func(e *entry) string { return e.stamped(func(s *transcript.Stamp) string { return s.User }) }
	case "machine":
		return func(e *entry) string { return e.stamped(func(s *transcript.Stamp) string { return s.Machine }) }
	case bucketDimension:
		return func(*entry) string { return "" }
	}
	return nil
}

func (e *entry) purpose() string {
	if e.call.Purpose == transcript.PurposeWork && e.conversation().delegated {
		return "subagent"
	}
	return e.call.Purpose.String()
}

// stamped returns a field of the stamp on the entry. A call read from a transcript takes that of
// an export of the same conversation.
func (e *entry) stamped(field func(*transcript.Stamp) string) string {
	if own := e.plan.stamp; own.User != "" || own.Machine != "" || len(own.Tags) > 0 {
		return field(own)
	}
	return stated(e.conversation(), func(s *strand) string { return field(&s.Stamp) })
}

func tagValue(s *transcript.Stamp, name string) string {
	for _, tag := range s.Tags {
		if tag.Name == name {
			return tag.Value
		}
	}
	return ""
}

// A period is a way of cutting local time. It returns the period around a moment, and its name.
type period func(at time.Time) (start, end time.Time, name string)

func periodNamed(name string) period {
	day := func(at time.Time, offset int) time.Time {
		return time.Date(at.Year(), at.Month(), at.Day()+offset, 0, 0, 0, 0, at.Location())
	}
	switch name {
	case "hour":
		return func(at time.Time) (time.Time, time.Time, string) {
			// Counting back, not time.Date, keeps apart the two hours that share a name when clocks go back.
			start := at.Truncate(time.Minute).Add(-time.Duration(at.Minute()) * time.Minute)
			return start, start.Add(time.Hour), start.Format(time.RFC3339)
		}
	case "day":
		return func(at time.Time) (time.Time, time.Time, string) {
			return day(at, 0), day(at, 1), at.Format(time.DateOnly)
		}
	case "week":
		return func(at time.Time) (time.Time, time.Time, string) {
			sinceMonday := (int(at.Weekday()) + 6) % 7
			monday := time.Date(at.Year(), at.Month(), at.Day()-sinceMonday, 0, 0, 0, 0, time.UTC)
			return day(at, -sinceMonday), day(at, 7-sinceMonday), monday.Format(time.DateOnly)
		}
	case "month":
		return func(at time.Time) (time.Time, time.Time, string) {
			start := day(at, 1-at.Day())
			return start, time.Date(at.Year(), at.Month()+1, 1, 0, 0, 0, 0, at.Location()), at.Format("2006-01")
		}
	}
	return nil
}

// dimension remembers the last period, since neighbouring calls nearly always share it.
func (cut period) dimension(zone *time.Location) dimension {
	// Where clocks change at midnight, the edge of a day may be out by as much as the change.
	const clockChange = 2 * time.Hour
	var from, to transcript.Time
	var name string
	return func(e *entry) string {
		if e.call.Time == 0 {
			return ""
		}
		if e.call.Time < from || e.call.Time >= to {
			at := time.UnixMilli(int64(e.call.Time)).In(zone)
			var start, end time.Time
			start, end, name = cut(at)
			if zoneStart, zoneEnd := at.ZoneBounds(); zoneStart.After(start.Add(-clockChange)) ||
				!zoneEnd.IsZero() && zoneEnd.Before(end.Add(clockChange)) {
				start, end = at.Truncate(time.Minute), at.Truncate(time.Minute).Add(time.Minute)
			}
			from, to = transcript.Time(start.UnixMilli()), transcript.Time(end.UnixMilli())
		}
		return name
	}
}
