// Package quota shows windows of time: those of a subscription's limits, what used them, and the
// five-hour blocks.
package quota

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/limits"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// NoReadings says how to get the readings without which there are no limits to show.
func NoReadings() []string {
	return []string{
		"No readings of a subscription's limits were found, and convo guesses no quota.",
		"Codex logs them when you sign in with ChatGPT. Claude Code gives them only to its status line, and convo keeps them " +
			"in its history once this is in ~/.claude/settings.json:",
		`"statusLine": {"type": "command", "command": "convo statusline"}`,
		"A run that names paths, or --no-history, does not use the history.",
	}
}

// NoReadingsBody is [NoReadings] as a document.
func NoReadingsBody() []report.Block {
	lines := NoReadings()
	return []report.Block{
		report.Line(report.Text(lines[0])), report.Gap(), report.Line(report.Text(lines[1])), report.Line(report.Code(lines[2])), report.Gap(), report.Note(lines[3]),
	}
}

// NoClaudeReadings goes under the windows of other agents.
const NoClaudeReadings = "Claude Code's limits are missing, as it gives them only to its status line: see 'convo statusline --help'."

const elsewhereLegend = "Elsewhere is use that no transcript here explains, such as another machine's."

// Limits lists the windows of the usage limits.
func Limits(r *view.Request, windows []limits.Window, now transcript.Time) (report.Document, error) {
	document, err := view.List(r, view.Listing[limits.Window]{
		Noun: "windows", Columns: windowColumns(Clock{now, r.Zone}), Rows: analyze.RowsOf(windows),
		Legend: elsewhereLegend + " A point is 1% of a window.",
	})
	if r.ForPeople() && len(windows) > 0 {
		document.Body = append(document.Body, report.Line(report.Text("What used them: ").In(report.Faint), report.Code(r.Command("limits", "--by", "session"))))
	}
	return document, err
}

// Fields returns the fields that [Limits] or, with dimensions, [Shares] can be sorted by.
func Fields(dimensions []string) []string {
	if len(dimensions) > 0 {
		return view.FieldsOf(shareColumns(view.IDs{}, dimensions))
	}
	return view.FieldsOf(windowColumns(Clock{Zone: time.UTC}))
}

func windowColumns(clock Clock) []report.Column[limits.Window] {
	type row = limits.Window
	return slices.Concat(meterColumns(), []report.Column[row]{
		{Name: "plan", Heading: "Plan", Drop: 7, Cell: func(w *row) report.Cell { return report.Text(w.Plan) }},
		{Name: "start", Heading: "Start", Drop: 6, Cell: func(w *row) report.Cell { return report.Time(w.Start) }},
		{Name: "resets_at", Heading: "Resets", Cell: func(w *row) report.Cell { return report.Time(w.Resets) }},
		{Name: "active", Cell: func(w *row) report.Cell { return report.Bool(w.Active) }},
		{Name: "used_percent", Heading: "Used", Cell: usedCell},
		{Heading: view.BarHeading, Drop: 2, Width: 12, Cell: usedBar},
		{Heading: "State", Drop: 1, Width: 22, Cell: clock.outlookCell},
		{Name: "hit_at", Cell: func(w *row) report.Cell { return report.Time(w.Hit) }},
		{Name: "runs_out_at", Cell: func(w *row) report.Cell { return report.Time(w.RunsOut) }},
		{Name: "elsewhere_percent", Heading: "Elsewhere", Drop: 3, Cell: func(w *row) report.Cell { return pointsCell(w.Elsewhere) }},
		{Name: "calls", Cell: func(w *row) report.Cell { return view.CallsCell(&w.Spend) }},
		{Name: view.CostField, Heading: "Cost", Drop: 4, Cell: func(w *row) report.Cell { return view.CostOrZero(&w.Spend) }},
		{Name: "usd_per_percent", Heading: "Per point", Drop: 5, Cell: func(w *row) report.Cell { return report.Money(w.PerPoint).If(w.PerPoint > 0) }},
		{Name: "read_at", Cell: func(w *row) report.Cell { return report.Time(w.Read) }},
	})
}

// meterColumns returns the fields that say whose limit a window is of, and which.
func meterColumns() []report.Column[limits.Window] {
	type row = limits.Window
	return []report.Column[row]{
		{Name: "user", Heading: "User", Drop: 1, Cell: func(w *row) report.Cell { return report.Text(w.User) }},
		{Name: "agent", Heading: "Agent", Cell: func(w *row) report.Cell { return report.Text(w.Agent) }},
		{Name: "account", Heading: "Account", Drop: 1, Cell: func(w *row) report.Cell { return report.Text(w.Account) }},
		{Name: "name", Heading: "Limit", Cell: func(w *row) report.Cell { return report.Text(w.Name).Shown(MeterName(w)) }},
		{Name: "window_minutes", Cell: func(w *row) report.Cell { return report.Int(w.Minutes).If(w.Minutes > 0) }},
	}
}

// Table lays out the latest window of each limit, as watch and blocks show them.
func Table(windows []limits.Window, clock Clock) report.Table {
	type row = limits.Window
	return report.TableOf(append(meterColumns()[1:], []report.Column[row]{
		{Name: "used_percent", Heading: "Used", Cell: func(w *row) report.Cell {
			if w.Over {
				return usedCell(w).Shown(usedCell(w).String() + " (stale)").In(report.Faint)
			}
			return usedCell(w)
		}},
		{Heading: view.BarHeading, Drop: 4, Width: 12, Cell: usedBar},
		{Name: "resets_at", Heading: "Resets", Drop: 2, Cell: func(w *row) report.Cell { return report.Time(w.Resets) }},
		{Name: "time", Heading: "Logged", Drop: 3, Cell: func(w *row) report.Cell {
			return report.Time(w.Read).Shown(Ago(w.Read, clock.Now)).If(w.Read != 0)
		}},
		{Name: "stale", Cell: func(w *row) report.Cell { return report.Bool(w.Over) }},
		{Heading: "State", Drop: 1, Width: 22, Cell: clock.outlookCell},
		{Name: "hit_at", Cell: func(w *row) report.Cell { return report.Time(w.Hit) }},
		{Name: "runs_out_at", Cell: func(w *row) report.Cell { return report.Time(w.RunsOut) }},
	}...), windows)
}

func usedCell(w *limits.Window) report.Cell {
	const nearlyAll = 80
	used := report.Decimal(w.Used).Shown(Percent(w.Used))
	if w.Active && w.Used >= nearlyAll {
		return used.In(report.Caution)
	}
	return used
}

// usedBar is full at the limit, and not at the highest row.
func usedBar(w *limits.Window) report.Cell { return report.Bar(min(w.Used, 100) / 100) }

// Percent gives a meter's reading in whole points. Only one that is used up reads 100%.
func Percent(points float64) string {
	if points < 100 {
		points = min(points, 99)
	}
	return report.Int(int(math.Round(points))).String() + "%"
}

func pointsCell(points float64) report.Cell {
	cell := report.Decimal(points).Shown(formatPoints(points))
	if points == 0 {
		return cell.In(report.Faint)
	}
	return cell
}

// A Clock words times that are near the present briefly.
type Clock struct {
	Now  transcript.Time
	Zone *time.Location
}

// Brief gives a time of today as "14:20", one within six days as "Tue 14:20", and any other as "Mar 3 14:20".
func (c Clock) Brief(at transcript.Time) string {
	const week = 6 * 24 * time.Hour
	now, then := time.UnixMilli(int64(c.Now)).In(c.Zone), time.UnixMilli(int64(at)).In(c.Zone)
	switch {
	case then.Sub(now).Abs() >= week || then.Before(now) && then.Day() != now.Day():
		return c.dated(at)
	case then.Day() != now.Day():
		return then.Format("Mon 15:04")
	}
	return then.Format("15:04")
}

func (c Clock) dated(at transcript.Time) string {
	return time.UnixMilli(int64(at)).In(c.Zone).Format("Jan 2 15:04")
}

// outlookCell says when a window was used up or will be.
func (c Clock) outlookCell(w *limits.Window) report.Cell {
	switch {
	case w.Hit != 0:
		return report.Text("hit " + c.Brief(w.Hit)).In(report.Bad)
	case w.Used >= 100:
		return report.Text("hit").In(report.Bad)
	case w.RunsOut != 0:
		return report.Text("runs out " + c.Brief(w.RunsOut)).In(report.Caution)
	case w.Active:
		return report.Text("active").In(report.Good)
	}
	return report.Blank()
}

// MeterName is the length of a meter's window, with the limit's name unless that is the account's own limit.
func MeterName(w *limits.Window) string {
	window := windowName(w.Minutes)
	if window == "" || w.Name == w.Agent {
		return cmp.Or(window, w.Name)
	}
	return window + " (" + strings.TrimPrefix(w.Name, w.Agent+"_") + ")"
}

// windowName is empty for a window of unknown length.
func windowName(minutes int) string {
	const hour, day = 60, 24 * 60
	switch {
	case minutes <= 0:
		return ""
	case minutes%day == 0:
		return view.Counted(minutes/day, "day")
	case minutes%hour == 0:
		return view.Counted(minutes/hour, "hour")
	default:
		return view.Counted(minutes, "minute")
	}
}
