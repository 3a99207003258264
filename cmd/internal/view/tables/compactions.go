package tables

import (
	"slices"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/report"
)

// Compactions lists the compactions in order of time.
func Compactions(r *view.Request) (report.Document, error) {
	listing := view.Listing[analyze.Compaction]{Noun: "compactions", Columns: CompactionColumns(r.IDs), Rows: analyze.RowsOf(r.View.Compactions())}
	listing.Legend = "Cost is that of the call that wrote the summary, where it was logged."
	var sum analyze.Spend
	for i := range listing.Rows.Top {
		sum.Merge(&listing.Rows.Top[i].Spend)
	}
	listing.Total = view.TotalFields(&sum)
	return view.List(r, listing)
}

// CompactionFields returns the fields that [Compactions] can be sorted by.
func CompactionFields() []string { return view.FieldsOf(CompactionColumns(view.IDs{})) }

func compactionSpend(c *analyze.Compaction) *analyze.Spend { return &c.Spend }

// CompactionColumns returns the fields of a compaction.
func CompactionColumns(ids view.IDs) []report.Column[analyze.Compaction] {
	type row = analyze.Compaction
	return slices.Concat([]report.Column[row]{
		{Name: "session", Heading: "Session", Cell: func(c *row) report.Cell { return ids.Cell(c.Session) }},
		{Name: "subagent", Heading: "Subagent", Drop: 5, Cell: func(c *row) report.Cell { return ids.Cell(c.Subagent) }},
		{Name: "turn", Heading: "Turn", Drop: 2, Cell: func(c *row) report.Cell { return report.Int(c.Turn) }},
		{Name: "time", Heading: "Time", Drop: 1, Cell: func(c *row) report.Cell { return report.Time(c.Time) }},
		{Name: "trigger", Heading: "Trigger", Drop: 1, Cell: func(c *row) report.Cell { return report.Text(c.Trigger) }},
		{Name: "remote", Heading: "Remote", Drop: 3, Cell: func(c *row) report.Cell { return report.Bool(c.Remote != nil && *c.Remote).If(c.Remote != nil) }},
		{Name: "tokens_before", Heading: "Before", Cell: func(c *row) report.Cell { return view.Quantity(c.TokensBefore) }},
		{Name: "tokens_after", Heading: "After", Cell: func(c *row) report.Cell { return view.Quantity(c.TokensAfter) }},
	}, view.LoggedSpendColumns(4, compactionSpend))
}
