package report

import "github.com/convo/convo/report/internal/doc"

// A Subpage is a part of an HTML file that is shown in place of the front page when a link leads to
// it. Other formats leave it out.
type Subpage struct {
	// Anchor is what [Cell.Linked] names it by. It holds only letters, digits and hyphens.
	Anchor, Title string
	// Trail has a cell for each subpage between the front page and this one, and is the way back.
	Trail []Cell
	Body  []Block
}

func docPages(subpages []Subpage) []doc.Page {
	pages := make([]doc.Page, len(subpages))
	for i, s := range subpages {
		pages[i] = doc.Page{Anchor: s.Anchor, Title: s.Title, Trail: Line(s.Trail...).block.Line, Body: docBlocks(s.Body)}
	}
	return pages
}
