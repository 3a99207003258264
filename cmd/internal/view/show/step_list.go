package show

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/narrative"
	"github.com/convo/convo/cmd/internal/exit"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/cmd/internal/view/tables"
	"github.com/convo/convo/report"
)

// A StepChoice picks a step of one turn by its number, or the steps of a tool call or a call by its id.
// The zero StepChoice picks none.
type StepChoice struct {
	Number *int
	Call   string
}

// Steps lists a story's steps in order. If some are chosen it keeps only those, and shows people their texts.
func Steps(r *view.Request, s *Story, choice StepChoice) (report.Document, error) {
	rows, chosen := narrative.List(s.Detail, s.Steps), choice != StepChoice{}
	if count := len(rows); chosen {
		if rows = slices.DeleteFunc(rows, choice.leavesOut); len(rows) == 0 {
			return report.Document{}, choice.notFound(s, count)
		}
	}
	total := &s.Session.Spend
	if s.Turn != nil {
		total = &analyze.Spend{}
		if picked := s.opened(); len(picked) > 0 {
			total = &picked[0].Spend
		}
	}
	r.Order.Top = cmp.Or(r.Order.Top, new(analyze.All))
	document, err := view.List(r, view.Listing[narrative.ListedStep]{
		Noun: "steps", Columns: listedStepColumns(s), Rows: analyze.RowsOf(rows),
		Total:  []report.Field{{Name: view.CostField, Value: view.CostAs(report.FineMoney, total)}},
		Legend: "Cost is of the call that began at a step; Carry, of its result in later calls.",
	})
	if chosen && r.ForPeople() {
		document.Body = stepTexts(r, s, rows)
	}
	return document, err
}

// StepFields returns the fields that [Steps] can be sorted by.
func StepFields() []string { return view.FieldsOf(listedStepColumns(&Story{})) }

func (c StepChoice) leavesOut(row narrative.ListedStep) bool {
	if c.Number != nil {
		return row.Number != *c.Number
	}
	return row.Call != c.Call && (row.Result == nil || row.Result.ID != c.Call)
}

// notFound says why none of the count steps of a story's turn is the chosen one.
func (c StepChoice) notFound(s *Story, count int) error {
	switch {
	case s.Gone:
		return errors.New("the transcript is gone, and the history keeps no text of that step")
	case c.Number != nil:
		return exit.Usagef("there is no step %d; turn %d has %s", *c.Number, *s.Turn, view.Counted(count, "step"))
	default:
		return exit.Usagef("turn %d has no step of a tool call or call with the id %q", *s.Turn, c.Call)
	}
}

func listedStepColumns(s *Story) []report.Column[narrative.ListedStep] {
	type row = narrative.ListedStep
	turn := report.Column[row]{Name: "turn", Cell: func(t *row) report.Cell { return report.Int(t.Turn) }}
	if s.Turn == nil {
		turn.Heading = "Turn"
	}
	return slices.Concat([]report.Column[row]{
		turn,
		{Name: "step", Heading: "Step", Cell: func(t *row) report.Cell { return report.Int(t.Number) }},
		{Name: "time", Heading: "Time", Drop: 4, Cell: func(t *row) report.Cell { return report.Time(t.Time) }},
		{Name: "kind", Heading: "What", Width: 14, Cell: func(t *row) report.Cell {
			name, tone, _ := stepLook(&t.Step)
			if t.Failed {
				tone = report.Bad
			}
			return report.Text(t.Kind).Shown(name).In(tone)
		}},
		{Name: "name", Cell: func(t *row) report.Cell { return report.Text(t.Name) }},
		{Name: "call", Cell: func(t *row) report.Cell { return report.Text(t.Call) }},
		{Name: "subagent", Cell: func(t *row) report.Cell { return report.Text(t.Subagent) }},
		{Name: "failed", Cell: func(t *row) report.Cell { return report.Bool(t.Failed) }},
		{Heading: "Failed", Drop: 2, Cell: func(t *row) report.Cell { return report.Bool(true).If(t.Failed).In(report.Bad) }},
		{Name: "duration_ms", Heading: "Took", Drop: 3, Cell: func(t *row) report.Cell { return report.Elapsed(t.Duration) }},
		{Name: view.CostField, Heading: "Cost", Cell: func(t *row) report.Cell { return stepCost(&shownStep{Step: t.Step}) }},
	}, stepResultColumns(), []report.Column[row]{
		{Name: "text", Heading: "Text", Width: 24, Cell: func(t *row) report.Cell { return stepTextCell(s, t) }},
		{Name: "result", Cell: func(t *row) report.Cell {
			if t.Answer == nil {
				return report.Cell{}
			}
			return report.Text(s.shown(t.Answer).Text)
		}},
	})
}

// stepResultColumns are those columns of the report on results that say what a step's result cost.
func stepResultColumns() (columns []report.Column[narrative.ListedStep]) {
	for _, c := range tables.ResultColumns(view.IDs{}) {
		if !slices.Contains([]string{"id", "result_tokens", "carry_usd"}, c.Name) {
			continue
		}
		columns = append(columns, report.Column[narrative.ListedStep]{Name: c.Name, Heading: c.Heading, Drop: c.Drop, Cell: func(t *narrative.ListedStep) report.Cell {
			return c.Cell(cmp.Or(t.Result, &analyze.Result{Priced: true})).If(t.Result != nil)
		}})
	}
	return columns
}

// stepTextCell shows people the start of a text as one line, or the summary of a tool call.
func stepTextCell(s *Story, t *narrative.ListedStep) report.Cell {
	line, _ := clip(t.Text, roomFor("tool_call"))
	if t.Result != nil {
		line = cmp.Or(t.Result.Summary, line)
	}
	return report.Text(s.shown(&t.Step).Text).Shown(strings.Join(strings.Fields(line), " "))
}

// stepTexts lays some steps out with their results, beneath their figures.
func stepTexts(r *view.Request, s *Story, rows []narrative.ListedStep) []report.Block {
	var steps []narrative.Step
	for i := range rows {
		if steps = append(steps, rows[i].Step); rows[i].Answer != nil {
			steps = append(steps, *rows[i].Answer)
		}
	}
	texts, _ := stepBlocks(r, s, steps)
	return append([]report.Block{report.TableOf(listedStepColumns(s), rows).Block(), report.Gap()}, texts...)
}
