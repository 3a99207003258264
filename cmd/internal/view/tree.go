package view

import (
	"fmt"

	"github.com/convo/convo/report"
)

// A split is a bill in coarse rows, and again in fine ones that have labels.
type split[R any] struct {
	coarse, fine []R
	// columns start with the coarse name and then the label.
	columns []report.Column[R]
	name    func(*R) string
	total   []report.Field
	// drill says how to see all the labels of one coarse row.
	drill string
}

// A branch is a line of a split as a terminal shows it.
type branch[R any] struct {
	row R
	// head is a line that starts a group, and sum one that has lines beneath it.
	head, sum bool
}

// wantsTree reports whether the user has left the layout of a split to convo.
func (r *Request) wantsTree(coarseRows int) bool {
	return r.Format == report.Terminal && r.Order == Order{} && coarseRows > 1
}

// tree shows every coarse row, with those of the dearest fine rows that belong to it beneath.
func (s *split[R]) tree() []report.Block {
	var branches []branch[R]
	left := 0
	for _, coarse := range s.coarse {
		var shown, all []branch[R]
		for i, fine := range s.fine {
			if s.name(&fine) != s.name(&coarse) {
				continue
			}
			if all = append(all, branch[R]{row: fine}); i < usualRows {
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
	blocks := []report.Block{withTotal(report.TableOf(s.branchColumns(), branches), s.total).Block()}
	if left > 0 {
		blocks = append(blocks, report.Note(fmt.Sprintf("Left out: %s. %s, and --top all every row.", Counted(left, "cheaper label"), s.drill)))
	}
	return blocks
}

func (s *split[R]) branchColumns() []report.Column[branch[R]] {
	columns := Lift(s.columns, func(b *branch[R]) *R { return &b.row })
	for i := range columns {
		cellOf, heading := columns[i].Cell, columns[i].Heading
		columns[i].Cell = func(b *branch[R]) report.Cell {
			switch {
			case i == 0 && !b.head, i == 1 && b.head && (b.sum || cellOf(b).String() == unlabelled):
				return report.Blank()
			case heading == barHeading && !b.head:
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

const unlabelled = "(none)"

func labelCell(label string) report.Cell {
	if label == "" {
		return report.Text("").Shown(unlabelled).In(report.Faint)
	}
	return report.Text(label)
}
