// Package doc is the form in which package report hands a document to each format.
package doc

import (
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// Kind is the type of a [Cell].
type Kind uint8

// The kinds of cell. Number holds the value of those from KindInteger to KindBool, and the total of KindTokens.
const (
	KindText Kind = iota
	// KindCode is text to be pasted, which is never broken or shortened.
	KindCode
	KindInteger
	// KindQuantity is an integer that people read rounded, as 161M.
	KindQuantity
	KindMoney
	// KindFineMoney is money that people read to a hundredth of a cent.
	KindFineMoney
	KindTime
	KindDuration
	KindBool
	KindDecimal
	KindShare
	KindBar
	KindTokens
	KindList
	KindObject
	KindTable
)

// Tone is how a cell stands out in a terminal.
type Tone uint8

// The tones.
const (
	Plain Tone = iota
	Strong
	Faint
	Accent
	Good
	Caution
	Bad
)

// A Cell is one typed value. The zero Cell is null.
type Cell struct {
	Kind                  Kind
	Valid                 bool
	Estimated, LowerBound bool
	// WithDollars follows an amount in another currency with the same in dollars.
	WithDollars bool
	Tone        Tone
	Number      int64
	Float       float64
	Text        string
	// Shown replaces the value where people read it.
	Shown string
	// Wording replaces both, with cells that are worded only when the reader's currency is known.
	Wording []Cell
	// Link is the anchor of the subpage that the cell leads to on a page.
	Link string
	// Fields are the members of a list or an object.
	Fields []Field
	Usage  *transcript.Usage
	Table  *Table
}

// Numeric reports whether the cell is a figure, which is aligned right.
func (c *Cell) Numeric() bool {
	switch c.Kind {
	case KindInteger, KindQuantity, KindMoney, KindFineMoney, KindDuration, KindDecimal, KindShare, KindTokens:
		return true
	default:
		return false
	}
}

// Member returns one value of an object or of a count of tokens. It is null if there is none.
func (c *Cell) Member(key string) Cell {
	if c.Kind == KindTokens && c.Valid {
		for i, count := range c.TokenCounts() {
			if TokenKeys()[i] == key && count != UnknownCount {
				return Cell{Kind: KindInteger, Valid: true, Number: count}
			}
		}
	}
	for i := range c.Fields {
		if c.Fields[i].Name == key {
			return c.Fields[i].Value
		}
	}
	return Cell{}
}

// TokenKeys names the counts that [Cell.TokenCounts] gives.
func TokenKeys() [tokenKinds]string {
	return [...]string{"input", "output", "reasoning", "cache_read", "cache_write_5m", "cache_write_1h", "total"}
}

const tokenKinds = 7

// UnknownCount stands for each kind of token where only the total is known.
const UnknownCount = -1

// TokenCounts returns the members of a tokens object.
func (c *Cell) TokenCounts() [tokenKinds]int64 {
	u := c.Usage
	if u == nil {
		return [...]int64{UnknownCount, UnknownCount, UnknownCount, UnknownCount, UnknownCount, UnknownCount, c.Number}
	}
	return [...]int64{u.Input, u.Output, u.Reasoning, u.CacheRead, u.CacheWrite5m, u.CacheWrite1h, c.Number}
}

// A Field is a named value.
type Field struct {
	Name  string
	Value Cell
}

// A Column describes one field of every row. See report.Column.
type Column struct {
	Name, Heading string
	Keys          []string
	Drop, Width   int
	Tied          bool
}

// A Table gives its rows on demand, so that none is kept after it is written.
type Table struct {
	Columns []Column
	Len     int
	// Row builds a row, and returns a function that gives its cell in each column.
	Row func(index int) func(column int) Cell
	// Footer holds the closing lines for people, each with a cell for every column.
	Footer [][]Cell
	// Bare leaves out the headings and rules in a terminal.
	Bare bool
}

// Named returns the indexes of the columns that programs read.
func (t *Table) Named() []int { return t.columns(func(c *Column) bool { return c.Name != "" }) }

// Headed returns the indexes of the columns that people read, less optional ones that are empty.
func (t *Table) Headed() []int {
	empty := t.columns(func(c *Column) bool { return c.Heading != "" && c.Drop > 0 })
	for row := 0; row < t.Len && len(empty) > 0; row++ {
		cellOf := t.Row(row)
		empty = slices.DeleteFunc(empty, func(column int) bool {
			cell := cellOf(column)
			return cell.Valid || cell.Shown != ""
		})
	}
	headed := t.columns(func(c *Column) bool { return c.Heading != "" })
	return slices.DeleteFunc(headed, func(column int) bool { return slices.Contains(empty, column) })
}

func (t *Table) columns(wanted func(*Column) bool) []int {
	var indexes []int
	for i := range t.Columns {
		if wanted(&t.Columns[i]) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// A TableRow is one row of a table.
type TableRow struct {
	Table *Table
	Index int
}

// A Block is one piece of what people read. One of its fields is set, or none for a gap.
type Block struct {
	Heading string
	Line    []Cell
	Table   *Table
	Chart   *Chart
	Fold    *Fold
	// Quote is text of many lines, which keeps its breaks and indents.
	Quote *Cell
	// Row, if set, is the row of a table that this block stands for.
	Row *TableRow
	// Hang is added to the indent of a Line where it wraps, and is the indent of a Quote.
	Hang int
	// Beside holds runs of blocks that stand side by side where there is room.
	Beside [][]Block
}

// A Fold is a line that a page lets its reader open.
type Fold struct {
	Summary []Cell
	Body    []Block
}

// A Page is the front page of an HTML file, or one of the subpages that its links lead to.
type Page struct {
	Anchor, Title string
	// Trail leads from the front page down to a subpage.
	Trail []Cell
	Body  []Block
}

// Style describes where a document is shown, such as the terminal's width and the time zone.
type Style struct {
	Width int
	Color bool
	Locale
	// Home is the user's home folder.
	Home string
}
