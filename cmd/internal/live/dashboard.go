package live

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/current"
	"github.com/convo/convo/analyze/limits"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/cmd/internal/view/quota"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// A dashboard is what the screen shows at one moment.
type dashboard struct {
	current.Status
	// Windows has the latest of each usage limit.
	Windows []limits.Window
	Now     transcript.Time
	Zone    *time.Location
	IDs     view.IDs
	// Spent is the spend since the start, and Limit the most that it may be, if there is one.
	Spent    transcript.Money
	Limit    *transcript.Money
	Discount float64
	// Notice is a line of caution, such as the latest warning.
	Notice string
}

// fit lays the dashboard out in at most so many lines. It gives up the trimmings first, and then
// the older sessions.
func (d *dashboard) fit(style report.Options, rows int) ([]string, error) {
	sessions, compact := min(len(d.Sessions), rows), false
	for {
		var text strings.Builder
		if err := report.Write(&text, report.Document{Body: d.blocks(sessions, compact)}, style); err != nil {
			return nil, err
		}
		lines := strings.Split(strings.TrimSuffix(text.String(), "\n"), "\n")
		switch over := len(lines) - rows; {
		case over <= 0 || compact && sessions <= 1:
			return lines[:min(len(lines), rows)], nil
		case compact:
			sessions = max(1, sessions-over)
		default:
			compact = true
		}
	}
}

func (d *dashboard) blocks(sessions int, compact bool) []report.Block {
	parts := [][]report.Block{{d.headline()}, d.sessionBlocks(sessions)}
	if table := quota.Table(d.Windows, quota.Clock{Now: d.Now, Zone: d.Zone}); len(d.Windows) > 0 {
		if compact {
			table = table.Bare()
		}
		parts = append(parts, []report.Block{table.Block()})
	}
	if d.Notice != "" {
		parts = append(parts, []report.Block{report.Line(report.Text(d.Notice).In(report.Caution))})
	}
	if compact {
		return slices.Concat(parts...)
	}
	var blocks []report.Block
	for _, part := range parts {
		blocks = append(append(blocks, part...), report.Gap())
	}
	if d.Discount > 0 {
		blocks = append(blocks, report.Note(view.DiscountNote(d.Discount)))
	}
	return append(blocks, report.Note("Ctrl-C to stop"))
}

func (d *dashboard) headline() report.Block {
	cells := []report.Cell{
		costSoFar(&d.Today).In(report.Strong), report.Text(" today · "),
		costSoFar(&d.LastHour).In(report.Strong), report.Text(" an hour · "), report.Money(d.Spent).In(report.Strong),
	}
	if d.Limit != nil {
		cells = append(cells, report.Text(" of "), report.Money(*d.Limit).WithDollars())
	}
	return report.Line(append(cells, report.Text(" since the start"))...)
}

func (d *dashboard) sessionBlocks(count int) []report.Block {
	if len(d.Sessions) == 0 {
		return []report.Block{report.Note("No session is active.")}
	}
	shown := slices.Clone(d.Sessions)
	if count < len(shown) {
		slices.SortStableFunc(shown, func(a, b current.Standing) int { return cmp.Compare(b.Heard, a.Heard) })
	}
	blocks := []report.Block{report.TableOf(d.sessionColumns(), shown[:count]).Block()}
	if left := len(shown) - count; left > 0 {
		blocks = append(blocks, report.Note(fmt.Sprintf("and %d more", left)))
	}
	return blocks
}

func (d *dashboard) sessionColumns() []report.Column[current.Standing] {
	type row = current.Standing
	return []report.Column[row]{
		{Heading: "Session", Cell: func(s *row) report.Cell { return d.IDs.Cell(s.ID) }},
		{Heading: "Agent", Drop: 8, Cell: func(s *row) report.Cell { return report.Text(s.Agent) }},
		{Heading: "Project", Drop: 4, Width: 10, Cell: func(s *row) report.Cell { return report.Text(s.Project) }},
		{Heading: "State", Drop: 1, Cell: stateCell},
		{Heading: "Heard", Drop: 6, Cell: func(s *row) report.Cell { return report.Text(quota.Ago(s.Heard, d.Now)) }},
		{Heading: "Model", Drop: 9, Cell: func(s *row) report.Cell { return report.Text(s.Model) }},
		{Heading: "Turn", Cell: func(s *row) report.Cell { return costSoFar(&s.Turn) }},
		{Heading: "Total", Drop: 5, Cell: func(s *row) report.Cell { return costSoFar(&s.Spend) }},
		{Heading: "Context", Drop: 2, Cell: func(s *row) report.Cell { return contextCell(orZero(s.ContextTokens), orZero(s.ContextWindow)) }},
		{Heading: "Subagents", Drop: 3, Width: 9, Cell: runningCell},
		{Heading: "Title", Drop: 7, Cell: func(s *row) report.Cell { return report.Text(s.Title) }},
	}
}

func stateCell(s *current.Standing) report.Cell {
	switch state := report.Text(s.State); s.State {
	case transcript.StateRunning.String():
		return state.In(report.Good)
	case transcript.StateFailed.String():
		return state.In(report.Bad)
	default:
		return state
	}
}

// runningCell counts the subagents at work, and names their types.
func runningCell(s *current.Standing) report.Cell {
	types := slices.Compact(slices.Sorted(slices.Values(s.Running)))
	types = slices.DeleteFunc(types, func(name string) bool { return name == "" })
	return report.Text(fmt.Sprintf("%d %s", len(s.Running), strings.Join(types, ", "))).If(len(s.Running) > 0)
}

// contextCell gives the size of a context and, where the window is known, the share that it fills.
func contextCell(tokens, window int64) report.Cell {
	size := report.Quantity(tokens)
	if window > 0 {
		size = size.Shown(fmt.Sprintf("%s (%s)", size, report.Share(float64(tokens)/float64(window))))
	}
	return size.If(tokens > 0)
}

// costSoFar is a true zero where nothing has been used yet, and unknown where that has no price.
func costSoFar(s *analyze.Spend) report.Cell {
	if s.Calls == 0 && s.TotalTokens == 0 && !s.Priced && !s.LowerBound {
		return report.Money(0)
	}
	return view.Cost(s)
}

func orZero(count *int64) int64 { return *cmp.Or(count, new(int64)) }
