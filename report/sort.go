package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/convo/convo/report/internal/doc"
)

// Direction is the way in which rows are sorted.
type Direction uint8

// The directions. Natural puts the largest figure first, and text and times in rising order.
const (
	Natural Direction = iota
	Reversed
	Ascending
	Descending
)

// Fields returns the names that [Table.Sort] takes. A member of an object is named as in tokens.input.
func (t Table) Fields() []string {
	var names []string
	for _, index := range t.table.Named() {
		column := &t.table.Columns[index]
		names = append(names, column.Name)
		for _, key := range column.Keys {
			names = append(names, column.Name+"."+key)
		}
	}
	return names
}

// Sort returns the rows in the order of one of the [Table.Fields], or as they are for any other
// name. Nulls come last, and equal rows keep their order.
func (t Table) Sort(field string, direction Direction) Table {
	keys, figures := t.sortKeys(field)
	if keys == nil {
		return t
	}
	sign := 1
	if direction == Descending || direction == Natural && figures || direction == Reversed && !figures {
		sign = -1
	}
	slices.SortFunc(keys, func(a, b sortKey) int {
		return cmp.Or(cmp.Compare(a.null, b.null), sign*a.compare(&b), cmp.Compare(a.row, b.row))
	})
	return t.reordered(func(index int) int { return int(keys[index].row) })
}

// Reverse returns the rows last first.
func (t Table) Reverse() Table {
	return t.reordered(func(index int) int { return t.table.Len - 1 - index })
}

// Origin returns the index that a row had before the table was sorted or reversed.
func (t Table) Origin(index int) int {
	if t.origin == nil {
		return index
	}
	return t.origin(index)
}

func (t Table) reordered(earlier func(index int) int) Table {
	next := t
	next.table.Row = func(index int) func(int) doc.Cell { return t.table.Row(earlier(index)) }
	next.origin = func(index int) int { return t.Origin(earlier(index)) }
	return next
}

type sortKey struct {
	number    int64
	float     float64
	text      string
	row, null int32
}

func (k *sortKey) compare(other *sortKey) int {
	return cmp.Or(cmp.Compare(k.number, other.number), cmp.Compare(k.float, other.float), strings.Compare(k.text, other.text))
}

func (t Table) sortKeys(field string) (keys []sortKey, figures bool) {
	column := slices.IndexFunc(t.table.Columns, func(c doc.Column) bool {
		return c.Name != "" && (c.Name == field || c.Keys != nil && strings.HasPrefix(field, c.Name+"."))
	})
	if column < 0 {
		return nil, false
	}
	member, nested := strings.CutPrefix(field, t.table.Columns[column].Name+".")
	keys = make([]sortKey, t.table.Len)
	for row := range keys {
		cell := t.table.Row(row)(column)
		if nested {
			cell = cell.Member(member)
		}
		keys[row] = sortKey{number: magnitude(&cell), float: cell.Float, text: strings.ToLower(cell.Text), row: int32(row)}
		if !cell.Valid {
			keys[row].null = 1
		}
		figures = figures || cell.Kind != doc.KindText && cell.Kind != doc.KindCode && cell.Kind != doc.KindTime
	}
	return keys, figures
}

// magnitude orders tokens by their total, lists by their length, and objects by their counts.
func magnitude(c *doc.Cell) int64 {
	if c.Kind == doc.KindList {
		return int64(len(c.Fields))
	}
	sum := c.Number
	for i := range c.Fields {
		sum += c.Fields[i].Value.Number
	}
	return sum
}
