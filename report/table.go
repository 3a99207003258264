package report

import (
	"slices"

	"github.com/convo/convo/report/internal/doc"
)

// A Column is one field of rows of type R, for every format.
type Column[R any] struct {
	// Name is the field's name in JSON and CSV. Without one, the column is only for people.
	Name string
	// Heading is its title in a terminal and in Markdown. Without one, it is only for programs.
	Heading string
	Cell    func(row *R) Cell
	// Keys lists the members of an object. CSV gives each a column, named as in tokens_input.
	Keys []string
	// Drop, if it is above 0, lets a terminal leave the column out when it is empty or room is short.
	// The column with the highest Drop goes first.
	Drop int
	// Tied joins neighbouring columns that have the same Drop: either all are shown or none is.
	Tied bool
	// Width is how far text may be shortened before a column is dropped, or the greatest length of
	// a bar. Zero is a sensible default.
	Width int
}

// A Table is a list of rows that are built only as they are written. Its methods return new tables.
type Table struct {
	table  doc.Table
	origin func(index int) int
}

// NewTable returns a table of count rows. It may ask for a row more than once, and for several at
// the same time, and keeps none.
func NewTable[R any](columns []Column[R], count int, row func(index int) R) Table {
	t := doc.Table{Len: count, Row: func(index int) func(int) doc.Cell {
		built := row(index)
		return func(column int) doc.Cell { return columns[column].Cell(&built).value }
	}}
	for _, c := range columns {
		t.Columns = append(t.Columns, doc.Column{Name: c.Name, Heading: c.Heading, Keys: c.Keys, Drop: c.Drop, Tied: c.Tied, Width: c.Width})
	}
	return Table{table: t}
}

// TableOf returns a table of the given rows.
func TableOf[R any](columns []Column[R], rows []R) Table {
	return NewTable(columns, len(rows), func(index int) R { return rows[index] })
}

// ObjectOf returns one row as an object of its named columns.
func ObjectOf[R any](columns []Column[R], row *R) Cell {
	var fields []Field
	for _, column := range columns {
		if column.Name != "" {
			fields = append(fields, Field{column.Name, column.Cell(row)})
		}
	}
	return Object(fields...)
}

// Len returns the number of rows.
func (t Table) Len() int { return t.table.Len }

// Top returns the first n rows.
func (t Table) Top(n int) Table {
	t.table.Len = min(t.table.Len, max(n, 0))
	return t
}

// Bare returns a table that a terminal shows without headings or rules.
func (t Table) Bare() Table {
	t.table.Bare = true
	return t
}

// Footer adds a closing line that only people see, such as a total. The label goes in the first
// column that is never dropped, and each field in the column with its name or heading.
func (t Table) Footer(label Cell, fields ...Field) Table {
	line, labelled := make([]doc.Cell, len(t.table.Columns)), false
	for i, column := range t.table.Columns {
		at := slices.IndexFunc(fields, func(f Field) bool { return f.Name == column.Name || f.Name == column.Heading })
		switch {
		case at >= 0:
			line[i] = fields[at].Value.value
		case !labelled && column.Heading != "" && column.Drop == 0:
			line[i], labelled = label.value, true
		default:
			line[i] = Blank().value
		}
	}
	t.table.Footer = append(slices.Clip(t.table.Footer), line)
	return t
}

// Cell returns the table as a list of objects, for a field of a [Document].
func (t Table) Cell() Cell { return Cell{doc.Cell{Kind: doc.KindTable, Valid: true, Table: &t.table}} }

// Block returns the table for the body of a [Document].
func (t Table) Block() Block { return Block{doc.Block{Table: &t.table}} }
