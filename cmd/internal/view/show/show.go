// Package show tells the story of one session or subagent: its turns, and the steps of those that are opened.
package show

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/narrative"
	"github.com/convo/convo/cmd/internal/exit"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/cmd/internal/view/tables"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// A Story is what show prints: one conversation, and how much of it the user asked for.
type Story struct {
	*analyze.Detail
	// Turn is the one to open, or nil for all.
	Turn *int
	// Full leaves texts whole.
	Full bool
	// Listed says that every step gets a row.
	Listed bool

	// Steps are those of the opened turns, in order. They are needed only if TellsSteps says so.
	Steps []narrative.Step
	Tasks []transcript.Task
	// Gone says that some source could not be read again.
	Gone bool
}

// TellsSteps reports whether the answer holds more than a line for each turn.
func (s *Story) TellsSteps(format report.Format) bool {
	return s.Turn != nil || s.Full || s.Listed || format != report.Terminal && format != report.Markdown
}

// CheckTurn fails if the turn to open does not exist.
func (s *Story) CheckTurn() error {
	if s.Turn == nil || len(s.opened()) > 0 {
		return nil
	}
	var runs []string
	for first := 0; first < len(s.Turns); {
		last := first
		for last+1 < len(s.Turns) && s.Turns[last+1].Number == s.Turns[last].Number+1 {
			last++
		}
		run := strconv.Itoa(s.Turns[first].Number)
		if last > first {
			run += " to " + strconv.Itoa(s.Turns[last].Number)
		}
		runs, first = append(runs, run), last+1
	}
	if runs == nil {
		return exit.Usagef("there is no turn %d, nor any other", *s.Turn)
	}
	return exit.Usagef("there is no turn %d; use %s", *s.Turn, view.OneOf(runs))
}

// opened returns the turns that were asked for.
func (s *Story) opened() []analyze.Turn {
	if s.Turn == nil {
		return s.Turns
	}
	return numbered(s.Turns, *s.Turn, func(t analyze.Turn) int { return t.Number })
}

func (s *Story) stepsOf(turn int) []narrative.Step {
	return numbered(s.Steps, turn, func(step narrative.Step) int { return step.Turn })
}

// numbered returns the rows that have a number. The rows must be sorted by it.
func numbered[R any](rows []R, number int, numberOf func(R) int) []R {
	from, _ := slices.BinarySearchFunc(rows, number, func(row R, n int) int { return cmp.Compare(numberOf(row), n) })
	to := from
	for to < len(rows) && numberOf(rows[to]) == number {
		to++
	}
	return rows[from:to]
}

// Document returns the report on one conversation. CSV and NDJSON, which hold only rows, get its steps.
func Document(r *view.Request, s *Story) (report.Document, error) {
	turns, err := r.Order.Arrange(report.TableOf(storyTurnColumns(r.IDs, s.Turns), s.opened()))
	if err != nil {
		return report.Document{}, err
	}
	turns = r.Order.Cut(turns, 0)
	if r.ForPeople() {
		return report.Document{Title: s.title(), Body: storyBlocks(r, s, turns)}, nil
	}
	var subagent report.Cell
	if s.Subagent != nil {
		subagent = report.ObjectOf(tables.SubagentColumns(r.IDs), s.Subagent)
	}
	thread := report.NewTable(stepColumns(), len(s.Steps), func(i int) shownStep { return s.shown(&s.Steps[i]) })
	return report.Document{Rows: thread, Fields: []report.Field{
		{Name: "session", Value: report.ObjectOf(tables.SessionColumns(r.IDs), &s.Session)},
		{Name: "subagent", Value: subagent},
		{Name: "parents", Value: report.TableOf(parentColumns(), s.Parents).Cell()},
		{Name: "launched", Value: report.TableOf(tables.SessionColumns(r.IDs), s.launched()).Cell()},
		{Name: "tasks", Value: report.TableOf(taskColumns(), s.Tasks).Cell()},
		{Name: "turns", Value: turns.Cell()},
		{Name: "thread", Value: thread.Cell()},
	}}, nil
}

// storyTurnColumns hide from people the columns that are the same for every turn of a session.
func storyTurnColumns(ids view.IDs, turns []analyze.Turn) []report.Column[analyze.Turn] {
	columns := view.Showing(tables.TurnColumns(ids), "turn", "start", "outcome", "duration_ms", "calls", "tool_calls", "tokens", view.CostField, "prompt")
	for i := range columns {
		switch columns[i].Name {
		case "outcome":
			columns[i].Drop, columns[i].Cell = 1, func(t *analyze.Turn) report.Cell { return outcomeCell(t.Outcome) }
		case "tokens":
			columns[i].Drop = 6
		}
	}
	bar := view.BarColumn(3, turns, tables.TurnCost)
	bar.Width = 10
	return slices.Insert(columns, slices.IndexFunc(columns, func(c report.Column[analyze.Turn]) bool { return c.Name == "prompt" }), bar)
}

func outcomeCell(outcome string) report.Cell {
	switch outcome {
	case "completed", "":
		return report.Text(outcome).In(report.Faint)
	case "failed":
		return report.Text(outcome).In(report.Bad)
	default:
		return report.Text(outcome).In(report.Caution)
	}
}

func parentColumns() []report.Column[analyze.Parent] {
	type row = analyze.Parent
	return []report.Column[row]{
		{Name: "id", Cell: func(p *row) report.Cell { return report.Text(p.ID) }},
		{Name: "relation", Cell: func(p *row) report.Cell { return report.Text(p.Relation) }},
		{Name: "subagent", Cell: func(p *row) report.Cell { return report.Bool(p.Subagent) }},
		{Name: "title", Cell: func(p *row) report.Cell { return report.Text(p.Title) }},
		{Name: "missing", Cell: func(p *row) report.Cell { return report.Bool(p.Missing) }},
	}
}

func taskColumns() []report.Column[transcript.Task] {
	type row = transcript.Task
	return []report.Column[row]{
		{Name: "id", Cell: func(t *row) report.Cell { return report.Text(t.ID) }},
		{Name: "subject", Cell: func(t *row) report.Cell { return report.Text(t.Subject) }},
		{Name: "status", Cell: func(t *row) report.Cell { return report.Text(t.Status) }},
	}
}
