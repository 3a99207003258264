package table

import (
	"cmp"
	"slices"

	"github.com/convo/convo/report/internal/doc"
)

const (
	columnGap = 2
	// Text is shortened to readableText before any column is dropped, and to shortestText after.
	readableText = 16
	shortestText = 4
	shortestBar  = 6
	longestBar   = 24
)

// A column is a table's column as it is laid out.
type column struct {
	index   int
	heading string
	drop    int
	tied    bool
	// full is the width that cuts nothing, least the narrowest that is still useful, and floor the
	// narrowest that cuts no figure.
	full, least, floor int
	width              int
	numeric, bar       bool
}

// measure finds the widths that each column could take.
func (p *printer) measure(t *doc.Table) []column {
	var columns []column
	for _, index := range t.Headed() {
		c := column{index: index, drop: t.Columns[index].Drop, tied: t.Columns[index].Tied}
		if !t.Bare {
			c.heading = doc.Inert(t.Columns[index].Heading)
		}
		columns = append(columns, c)
	}
	for row := range t.Len {
		cellOf := t.Row(row)
		for i := range columns {
			cell := cellOf(columns[i].index)
			p.widen(&columns[i], &cell)
		}
	}
	for i := range columns {
		c := &columns[i]
		for _, line := range t.Footer {
			p.widen(c, &line[c.index])
		}
		if c.bar {
			c.heading, c.full, c.least = "", cmp.Or(t.Columns[c.index].Width, longestBar), shortestBar
			continue
		}
		c.floor = max(c.floor, widthOf(c.heading), min(c.full, shortestText))
		c.full = max(c.full, c.floor)
		c.least = max(c.floor, min(c.full, cmp.Or(t.Columns[c.index].Width, readableText)))
	}
	return columns
}

func (p *printer) widen(c *column, cell *doc.Cell) {
	width := widthOf(doc.Words(cell, p.Locale))
	c.full = max(c.full, width)
	if cell.Kind != doc.KindText && cell.Kind != doc.KindList {
		c.floor = max(c.floor, width)
	}
	c.numeric = c.numeric || cell.Numeric()
	c.bar = c.bar || cell.Kind == doc.KindBar
}

// fit chooses the columns and gives each its width. It takes optional ones, the most wanted first,
// while all stay readable, and then shares out what room is left. Figures are never cut: they
// overflow if they must.
func fit(wanted []column, room int) []column {
	for i := range wanted {
		wanted[i].width = wanted[i].least
	}
	slices.SortStableFunc(wanted, func(a, b column) int { return cmp.Compare(a.drop, b.drop) })
	var columns []column
	for len(wanted) > 0 {
		n := 1
		for n < len(wanted) && wanted[0].tied && wanted[n].tied && wanted[n].drop == wanted[0].drop {
			n++
		}
		if with := slices.Concat(columns, wanted[:n]); wanted[0].drop == 0 || span(with) <= room {
			columns = with
		}
		wanted = wanted[n:]
	}
	slices.SortFunc(columns, func(a, b column) int { return a.index - b.index })
	resize(columns, room, -1, func(c *column) bool { return c.width > c.floor })
	resize(columns, room, +1, func(c *column) bool { return c.width < c.full })
	return columns
}

// resize widens or narrows the columns in turn, one character at a time, until they fill the room
// or none can change any more.
func resize(columns []column, room, step int, can func(*column) bool) {
	for changed := true; changed; {
		changed = false
		for i := range columns {
			if (room-span(columns))*step > 0 && can(&columns[i]) {
				columns[i].width += step
				changed = true
			}
		}
	}
}

func span(columns []column) int {
	total := -columnGap
	for i := range columns {
		total += columns[i].width + columnGap
	}
	return max(total, 0)
}
