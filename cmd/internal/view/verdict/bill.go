package verdict

import (
	"slices"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/cmd/internal/view/tables"
	"github.com/convo/convo/parse/mask"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// The lengths, in characters, at which text from a transcript is cut. With the limit on rows they
// keep a report far below the size of a comment on a pull request.
const (
	longestName  = 100
	longestCause = 200
)

// publicBill returns the models and both splits, with no labels.
func publicBill(r *view.Request) (report.Document, error) {
	models, err := r.View.Group("model")
	if err != nil {
		return report.Document{}, err
	}
	modelColumns := tables.GroupColumns(r.IDs, "model")
	modelColumns[0].Cell = func(g *analyze.Group) report.Cell {
		name := mask.WithoutFolders(g.Values[0])
		if name == "" {
			return view.AbsentCell("model")
		}
		return report.Text(name).Shown(view.CutTo(name, longestName))
	}
	parts := r.View.Parts()
	r.SizesGuessed = slices.ContainsFunc(parts, func(c analyze.ContextShare) bool { return c.Estimated })

	var d report.Document
	addSection(r, &d, "models", "Models", modelColumns, models, tables.GroupCost)
	addSection(r, &d, "tools", "Activity", publicColumns(tables.ActivityColumns(), "denied", "total_ms", "max_ms", "approval_ms"), r.View.Buckets(), tables.ActivityCost)
	addSection(r, &d, "context", "Context", publicColumns(tables.ContextColumns()), parts, tables.ContextCost)
	return d, nil
}

// publicColumns drops the label of a split, and keeps some other columns for programs alone.
func publicColumns[R any](columns []report.Column[R], forPrograms ...string) []report.Column[R] {
	for i := range columns {
		if slices.Contains(forPrograms, columns[i].Name) {
			columns[i].Heading = ""
		}
	}
	return slices.DeleteFunc(columns, func(c report.Column[R]) bool { return c.Name == "label" })
}

// addSection gives programs every row, and people the most expensive with one line for the rest.
func addSection[R any](r *view.Request, d *report.Document, name, title string, columns []report.Column[R], rows []R, cost func(*R) transcript.Money) {
	table := report.TableOf(append(columns, view.ShareColumn(3, r.Totals().Cost, cost)), rows)
	d.Fields = append(d.Fields, report.Field{Name: name, Value: table.Cell()})
	if len(rows) > view.UsualRows {
		listing := view.Listing[R]{Rows: analyze.RowsOf(rows), Cost: cost}
		table = listing.WithRest(table.Top(view.UsualRows), &r.Totals().Spend)
	}
	if len(rows) > 0 {
		d.Body = append(d.Body, view.Titled(title, table.Block())...)
	}
}
