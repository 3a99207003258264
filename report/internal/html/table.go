package html

import (
	"html/template"
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/convo/convo/report/internal/doc"
)

// longestWord is the length up to which text stays on one line, and leaves the room for wrapping to longer text.
const longestWord = 12

type table struct {
	Head []cell
	// Rows makes the markup of each row as it is written, so that a long table is never in memory.
	Rows   iter.Seq[template.HTML]
	Footer []template.HTML
}

func (s *setter) table(t *doc.Table) *table {
	s.anySortable = s.anySortable || t.Len > 1
	columns := t.Headed()
	set := &table{Rows: func(yield func(template.HTML) bool) {
		for i := range t.Len {
			if !yield(s.row(t, columns, t.Row(i))) {
				return
			}
		}
	}}
	for _, column := range columns {
		heading := s.cell(&doc.Cell{Shown: t.Columns[column].Heading, Kind: kindOfColumn(t, column)})
		heading.Class += dropClass(t.Columns[column].Drop)
		set.Head = append(set.Head, heading)
	}
	for _, line := range t.Footer {
		set.Footer = append(set.Footer, s.row(t, columns, func(column int) doc.Cell { return line[column] }))
	}
	return set
}

// kindOfColumn looks past the first rows if they are null, since a null may be worded as text.
func kindOfColumn(t *doc.Table, column int) (kind doc.Kind) {
	const reach = 5
	for row := range min(t.Len, reach) {
		c := t.Row(row)(column)
		if kind = c.Kind; c.Valid {
			break
		}
	}
	return kind
}

func (s *setter) row(t *doc.Table, columns []int, cellOf func(column int) doc.Cell) template.HTML {
	var markup strings.Builder
	markup.WriteString("<tr>")
	for _, column := range columns {
		value := cellOf(column)
		c := s.cell(&value)
		if utf8.RuneCountInString(c.Text) <= longestWord {
			c.Class = strings.Replace(c.Class, "text", "word", 1)
		}
		markup.WriteString(`<td class="` + c.Class + dropClass(t.Columns[column].Drop) + `"` + sortAttribute(&value) + ">")
		markup.WriteString(string(c.Content()) + "</td>")
	}
	markup.WriteString("</tr>")
	return template.HTML(markup.String()) //nolint:gosec // The classes and figures are our own, and Content escapes the text.
}

// sortAttribute gives the script the exact figure behind a rounded one. It is empty for a null, and
// absent for text, which is sorted as it reads.
func sortAttribute(c *doc.Cell) string {
	switch {
	case !c.Valid:
		return " data-key"
	case slices.Contains([]doc.Kind{doc.KindDecimal, doc.KindShare, doc.KindBar}, c.Kind):
		return ` data-key="` + strconv.FormatFloat(c.Float, 'g', 6, 64) + `"`
	case c.Numeric() || c.Kind == doc.KindTime:
		return ` data-key="` + strconv.FormatInt(c.Number, 10) + `"`
	default:
		return ""
	}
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
