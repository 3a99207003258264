package tables

import (
	"slices"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// Calls lists the requests in order of time. People see only the first rows, so a table starts
// with the most expensive.
func Calls(r *view.Request) (report.Document, error) {
	list := r.View.Calls
	switch {
	case !r.ForPeople() || r.Order.Sort != "":
	case r.Order.Reverse:
		// Turning the list by cost over would put the unpriced calls first.
		r.Order.Sort = view.CostField
	default:
		list = r.View.CallsByCost
	}
	rows := list(r.RowsNeeded())
	total := append([]report.Field{{Name: view.CostField, Value: view.CostAs(report.FineMoney, &r.Totals().Spend)}}, view.TotalFields(&r.Totals().Spend)...)
	return view.List(r, view.Listing[analyze.Call]{
		Noun: "calls", Columns: CallColumns(r.ShownIDs()), Rows: rows, Total: total, Fine: true,
		Cost: func(c *analyze.Call) transcript.Money { return c.Cost },
	})
}

// CallFields returns the fields that [Calls] can be sorted by.
func CallFields() []string { return view.FieldsOf(CallColumns(view.IDs{})) }

// CallColumns returns the fields of a call.
func CallColumns(ids view.IDs) []report.Column[analyze.Call] {
	type row = analyze.Call
	spend := func(c *row) *analyze.Spend { return &c.Spend }
	return slices.Concat([]report.Column[row]{
		{Name: "id", Cell: func(c *row) report.Cell { return report.Text(c.ID) }},
		{Name: "session", Heading: "Session", Cell: func(c *row) report.Cell { return ids.Cell(c.Session) }},
		{Name: "subagent", Cell: func(c *row) report.Cell { return report.Text(c.Subagent) }},
		{Name: "turn", Heading: "Turn", Drop: 1, Cell: func(c *row) report.Cell { return report.Int(c.Turn) }},
		{Name: "time", Heading: "Time", Drop: 1, Cell: func(c *row) report.Cell { return report.Time(c.Time) }},
		{Name: "agent", Cell: func(c *row) report.Cell { return report.Text(c.Agent) }},
		{Name: "project", Heading: "Project", Drop: 8, Cell: func(c *row) report.Cell { return report.Text(c.Project) }},
		{Name: "model", Heading: "Model", Cell: func(c *row) report.Cell { return report.Text(c.Model) }},
		{Name: "purpose", Heading: "Purpose", Drop: 4, Cell: func(c *row) report.Cell { return report.Text(c.Purpose) }},
		{Name: "grain", Cell: func(c *row) report.Cell { return report.Text(c.Grain) }},
		{Name: "bucket", Heading: "Bucket", Drop: 3, Cell: func(c *row) report.Cell { return report.Text(c.Bucket) }},
		{Name: "label", Heading: "Label", Drop: 7, Width: 10, Cell: func(c *row) report.Cell { return report.Text(c.Label) }},
		{Name: "duration_ms", Heading: "Took", Drop: 7, Cell: func(c *row) report.Cell { return report.Elapsed(c.Duration) }},
	}, view.Lift(slices.Concat(view.TokenKindColumns(5), view.SpendColumns(2, report.FineMoney)), spend), []report.Column[row]{
		{Name: "cache_read_usd", Cell: func(c *row) report.Cell { return view.CacheReadOf(&c.Spend, c.CacheReadCost) }},
		{Name: "context_usd", Cell: func(c *row) report.Cell {
			if c.ContextCost == nil {
				return report.Cell{}
			}
			return view.SplitOf(&c.Spend, *c.ContextCost)
		}},
	})
}
