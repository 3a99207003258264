package html

import (
	"html/template"
	"strconv"
	"strings"

	"github.com/convo/convo/report/internal/doc"
)

type cell struct {
	Text, Class string
	// Bar is the length of a bar, which stands in place of the text.
	Bar string
	// Link is the anchor that the text leads to.
	Link string
}

func (s *setter) cells(cells []doc.Cell) []cell {
	set := make([]cell, len(cells))
	for i := range cells {
		set[i] = s.cell(&cells[i])
	}
	return set
}

func (s *setter) cell(c *doc.Cell) cell {
	set := cell{Text: s.text(doc.Words(c, s.locale)), Class: strings.TrimSpace(kindClass(c) + " " + toneClass(c.Tone)), Link: c.Link}
	if c.Kind == doc.KindBar {
		set.Bar = percent(c.Float)
	}
	return set
}

// Content returns the cell's markup. A page may have a million cells, which is too many for a template.
func (c cell) Content() template.HTML {
	markup := template.HTMLEscapeString(c.Text)
	switch {
	case c.Bar != "":
		markup = `<svg aria-hidden="true"><rect width="` + c.Bar + `" height="100%"/></svg>`
	case c.Link != "":
		markup = `<a href="#` + template.HTMLEscapeString(c.Link) + `">` + markup + "</a>"
	}
	return template.HTML(markup) //nolint:gosec // Its text has just been escaped.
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
