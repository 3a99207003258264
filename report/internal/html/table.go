package html

import (
	"strconv"
	"strings"

	"github.com/convo/convo/report/internal/doc"
)

type cell struct {
	Text, Class string
	// Bar is the length of a bar, which stands in place of the text.
	Bar string
}

type table struct {
	Head         []cell
	Rows, Footer [][]cell
}

func (s setter) cells(cells []doc.Cell) []cell {
	set := make([]cell, len(cells))
	for i := range cells {
		set[i] = s.cell(&cells[i])
	}
	return set
}

func (s setter) cell(c *doc.Cell) cell {
	set := cell{Text: doc.Words(c, s.locale), Class: strings.TrimSpace(kindClass(c) + " " + toneClass(c.Tone))}
	if c.Kind == doc.KindBar {
		set.Bar = percent(c.Float)
	}
	return set
}

func kindClass(c *doc.Cell) string {
	switch {
	case c.Numeric():
		return "num"
	case c.Kind == doc.KindBar:
		return "bar"
	case c.Kind == doc.KindCode:
		return "code"
	case c.Kind == doc.KindTime:
		return "time"
	default:
		return "text"
	}
}

func toneClass(tone doc.Tone) string {
	return [...]string{doc.Strong: "strong", doc.Faint: "faint", doc.Accent: "accent", doc.Good: "good", doc.Caution: "caution", doc.Bad: "bad"}[tone]
}

func percent(share float64) string {
	return strconv.FormatFloat(min(max(share, 0), 1)*100, 'f', 2, 64) + "%"
}

func (s setter) table(t *doc.Table) *table {
	columns := t.Headed()
	row := func(cellOf func(int) doc.Cell) []cell {
		set := make([]cell, len(columns))
		for i, column := range columns {
			set[i] = s.cell(new(cellOf(column)))
			set[i].Class += dropClass(t.Columns[column].Drop)
		}
		return set
	}
	set := &table{Head: row(func(column int) doc.Cell {
		heading := doc.Cell{Shown: t.Columns[column].Heading}
		if t.Len > 0 {
			heading.Kind = t.Row(0)(column).Kind
		}
		return heading
	})}
	for i := range t.Len {
		set.Rows = append(set.Rows, row(t.Row(i)))
	}
	for _, line := range t.Footer {
		set.Footer = append(set.Footer, row(func(column int) doc.Cell { return line[column] }))
	}
	return set
}

// dropClass returns the CSS class that hides a column on a narrow screen. As in a terminal, the
// highest Drop goes first.
func dropClass(drop int) string {
	switch {
	case drop > 3:
		return " spare"
	case drop > 0:
		return " optional"
	default:
		return ""
	}
}
