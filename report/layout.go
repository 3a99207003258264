package report

import (
	"strings"

	"github.com/convo/convo/report/internal/doc"
	"github.com/convo/convo/report/internal/table"
)

// A Layout is a document as a terminal shows it, for a front end that moves a cursor over it.
type Layout struct {
	// Lines are what [Write] would write. They hold no escape sequences but those of colour.
	Lines []string
	// Rows are those of the document's tables, in order. Tables that stand side by side are left out.
	Rows []Row
}

// A Row is one row of a table in a [Layout].
type Row struct {
	// Line is the index of its line. Headings is that of its table's headings, which a rule follows, or -1.
	Line, Headings int
	// Fields are its columns that have a name, whether or not they are shown.
	Fields []RowField
}

// A RowField is one cell of a [Row].
type RowField struct {
	// Name and Heading are those of its [Column].
	Name, Heading string
	// Value is as programs read it, and is not safe to print. It is empty for a null, a list or an object.
	Value string
	// Words are as people read it.
	Words string
}

// Lay lays a document out for a terminal, whatever the format of the options.
func Lay(d Document, options Options) (Layout, error) {
	style := options.apply(&d)
	var text strings.Builder
	placed, err := table.Place(&text, docBlocks(d.Body), style)
	layout := Layout{Lines: strings.Split(strings.TrimSuffix(text.String(), "\n"), "\n")}
	for _, p := range placed {
		row, cellOf := Row{Line: p.Line, Headings: p.Headings}, p.Table.Row(p.Index)
		for _, at := range p.Table.Named() {
			cell, column := cellOf(at), &p.Table.Columns[at]
			row.Fields = append(row.Fields, RowField{column.Name, column.Heading, exactValue(&cell, style), doc.Words(&cell, style.Locale)})
		}
		layout.Rows = append(layout.Rows, row)
	}
	return layout, err
}

func exactValue(c *doc.Cell, style doc.Style) string {
	switch {
	case !c.Valid || c.Kind == doc.KindList || c.Kind == doc.KindObject || c.Kind == doc.KindTable:
		return ""
	case c.Kind == doc.KindText || c.Kind == doc.KindCode:
		return c.Text
	default:
		return string(doc.AppendExact(nil, c, style.Zone))
	}
}

// Has reports whether the row has a field of that name.
func (r *Row) Has(name string) bool { return r.field(name).Name != "" }

// Value returns a field's [RowField.Value], or "" if the row lacks it.
func (r *Row) Value(name string) string { return r.field(name).Value }

// Words returns a field's [RowField.Words], or "" if the row lacks it.
func (r *Row) Words(name string) string { return r.field(name).Words }

func (r *Row) field(name string) RowField {
	for _, f := range r.Fields {
		if f.Name == name {
			return f
		}
	}
	return RowField{}
}
