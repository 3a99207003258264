package view

import (
	"slices"

	"github.com/convo/convo/analyze"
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
func publicBill(r *Request) (report.Document, error) {
	models, err := r.View.Group("model")
	if err != nil {
		return report.Document{}, err
	}
	modelColumns := groupColumns(r.IDs, "model")
	modelColumns[0].Cell = func(g *analyze.Group) report.Cell {
		name := mask.WithoutFolders(g.Values[0])
		if name == "" {
			return absentCell("model")
		}
		return report.Text(name).Shown(CutTo(name, longestName))
	}
	parts := r.View.Parts()
	r.sizesGuessed = slices.ContainsFunc(parts, func(c analyze.ContextShare) bool { return c.Estimated })

	var d report.Document
	addSection(r, &d, "models", "Models", modelColumns, models, groupCost)
	addSection(r, &d, "tools", "Activity", publicColumns(activityColumns(), "denied", "total_ms", "max_ms", "approval_ms"), r.View.Buckets(), activityCost)
	addSection(r, &d, "context", "Context", publicColumns(contextColumns()), parts, contextCost)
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
func addSection[R any](r *Request, d *report.Document, name, title string, columns []report.Column[R], rows []R, cost func(*R) transcript.Money) {
	table := report.TableOf(append(columns, shareColumn(3, r.Totals().Cost, cost)), rows)
	d.Fields = append(d.Fields, report.Field{Name: name, Value: table.Cell()})
	if len(rows) > usualRows {
		listing := Listing[R]{Rows: analyze.RowsOf(rows), Cost: cost}
		table = listing.withRest(table.Top(usualRows), &r.Totals().Spend)
	}
	if len(rows) > 0 {
		d.Body = append(d.Body, titled(title, table.Block())...)
	}
}
