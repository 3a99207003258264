package view

import (
	"cmp"
	"slices"

	"github.com/convo/convo/report"
)

// Lift returns the columns of a part of a row as columns of the whole.
func Lift[R, P any](columns []report.Column[P], part func(*R) *P) []report.Column[R] {
	lifted := make([]report.Column[R], len(columns))
	for i, c := range columns {
		lifted[i] = report.Column[R]{
			Name: c.Name, Heading: c.Heading, Keys: c.Keys, Drop: c.Drop, Tied: c.Tied, Width: c.Width,
			Cell: func(row *R) report.Cell { return c.Cell(part(row)) },
		}
	}
	return lifted
}

// Showing hides from people all but the named columns. Hidden columns can still be sorted by.
func Showing[R any](columns []report.Column[R], names ...string) []report.Column[R] {
	for i := range columns {
		if !slices.Contains(names, cmp.Or(columns[i].Name, columns[i].Heading)) {
			columns[i].Heading = ""
		}
	}
	return columns
}

// Linking makes the cells of the column that has a name into links.
func Linking[R any](columns []report.Column[R], name string, anchor func(*R) string) []report.Column[R] {
	for i := range columns {
		if cell := columns[i].Cell; columns[i].Name == name {
			columns[i].Cell = func(row *R) report.Cell { return cell(row).Linked(anchor(row)) }
		}
	}
	return columns
}
