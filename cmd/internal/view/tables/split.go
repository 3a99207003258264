package tables

import (
	"fmt"
	"slices"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// A split is a bill at two levels. A coarse row is a bucket or a part, such as "bash". A fine row is
// one label within it, such as "bash" and "git".
type split[R any] struct {
	coarse, fine []R
	// columns start with the coarse name and then the label.
	columns     []report.Column[R]
	name, label func(*R) string
	cost        func(*R) transcript.Money
	total       []report.Field
	// noun is what a coarse row is called, and the flag that opens one.
	noun, legend string
	// ofChanges says that the rows are changes, largest first. They have no shares of the bill.
	ofChanges bool
}

// document lists the fine rows: all of them, or those of the one coarse row that is opened. A
// terminal gets them as a tree, unless the user asks for an order of their own.
func (s *split[R]) document(r *view.Request, opened string) (report.Document, error) {
	if !s.ofChanges {
		s.columns = append(s.columns, view.ShareColumn(3, r.Totals().Cost, s.cost))
	}
	listing := view.Listing[R]{Noun: RowNoun(s.fine), Cost: s.cost, Legend: s.legend}
	if opened != "" {
		s.open(opened)
		listing.Noun, listing.Cost = "rows of "+opened, nil
	}
	listing.Rows, listing.Total = analyze.RowsOf(s.fine), s.total
	listing.Columns = s.columnsWithBar(s.fine)
	document, err := view.List(r, listing)
	if r.Format == report.Terminal && r.Order == (view.Order{}) && len(s.coarse) > 1 {
		document.Body = s.tree()
	}
	return document, err
}

func (s *split[R]) columnsWithBar(rows []R) []report.Column[R] {
	if s.ofChanges {
		return s.columns
	}
	return append(slices.Clip(s.columns), view.BarColumn(2, rows, s.cost))
}

func (s *split[R]) open(name string) {
	other := func(row R) bool { return s.name(&row) != name }
	s.coarse, s.fine, s.total = slices.DeleteFunc(s.coarse, other), slices.DeleteFunc(s.fine, other), nil
	for i := range s.coarse {
		for _, column := range s.columns[2:] {
			if column.Heading != "" {
				s.total = append(s.total, report.Field{Name: column.Heading, Value: column.Cell(&s.coarse[i])})
			}
		}
	}
}

// A branch is a line of a split as a terminal shows it.
type branch[R any] struct {
	row R
	// head is true for the first line of a bucket or part, and sum if its labels follow beneath it.
	head, sum bool
}

// tree shows every coarse row, with those of the most expensive fine rows that belong to it beneath.
func (s *split[R]) tree() []report.Block {
	var branches []branch[R]
	left := 0
	for _, coarse := range s.coarse {
		var shown, all []branch[R]
		for i, fine := range s.fine {
			if s.name(&fine) != s.name(&coarse) {
				continue
			}
			if all = append(all, branch[R]{row: fine}); i < view.UsualRows {
				shown = all
			}
		}
		if len(all) == 1 {
			branches = append(branches, branch[R]{row: all[0].row, head: true})
			continue
		}
		branches = append(append(branches, branch[R]{row: coarse, head: true, sum: true}), shown...)
		left += len(all) - len(shown)
	}
	leftOut, noun := "", "cheaper label"
	if s.ofChanges {
		noun = "smaller change"
	}
	if left > 0 {
		leftOut = fmt.Sprintf("Not shown: %s. Open one %s with --%[2]s NAME.", view.Counted(left, noun), s.noun)
	}
	return view.WithNotes(view.WithTotal(report.TableOf(s.branchColumns(), branches), s.total), leftOut, s.legend)
}

func (s *split[R]) branchColumns() []report.Column[branch[R]] {
	columns := view.Lift(s.columnsWithBar(s.coarse), func(b *branch[R]) *R { return &b.row })
	for i := range columns {
		cellOf, heading := columns[i].Cell, columns[i].Heading
		columns[i].Cell = func(b *branch[R]) report.Cell {
			unlabelled := i == 1 && s.label(&b.row) == ""
			switch {
			case i == 0 && !b.head, i == 1 && b.sum, unlabelled && b.head:
				return report.Blank()
			case unlabelled:
				return view.AbsentCell("label")
			case heading == view.BarHeading && !b.head:
				return cellOf(b).In(report.Faint)
			case b.head && (i == 0 || heading == "Cost"):
				return cellOf(b).In(report.Strong)
			default:
				return cellOf(b)
			}
		}
	}
	return columns
}
