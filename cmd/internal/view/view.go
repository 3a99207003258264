// Package view turns the rows of package analyze into the documents of package report. Each report's
// columns are defined once here, with their JSON names, and serve every format.
package view

import (
	"time"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/report"
)

// A Request is what a report is made from.
type Request struct {
	View   *analyze.View
	Totals analyze.Totals
	Order  Order
	Format report.Format
	Zone   *time.Location
	// Width is the terminal's, in columns.
	Width int
	IDs   IDs
	// Command returns a convo command, ready to paste, that looks at the same calls as this run.
	Command func(words ...string) string

	// sizesGuessed is set by a report that marks sizes as estimates, so that the footnote explains it.
	sizesGuessed bool
}

// ForPeople reports whether the format is one that shows a document's Body.
func (r *Request) ForPeople() bool {
	return r.Format == report.Terminal || r.Format == report.Markdown || r.Format == report.HTML
}
