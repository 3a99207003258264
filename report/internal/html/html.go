// Package html writes a document as one page, which runs no script and loads nothing from the network.
package html

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
	"strings"

	"github.com/convo/convo/report/internal/doc"
)

var (
	//go:embed page.html
	layout string
	//go:embed page.css
	stylesheet string
)

type page struct {
	Title string
	Style template.CSS
	// StyleHash lets the page's policy allow this style and no other.
	StyleHash string
	Sections  []section
}

// A section is a run of blocks. One with a heading is drawn as a card.
type section struct {
	Heading string
	Blocks  []block
}

// A block is a [doc.Block] with its text and sizes worked out for the template. One of its fields is set.
type block struct {
	Line   []cell
	Quote  *cell
	Table  *table
	Chart  *chart
	Fold   *fold
	Beside []section
}

type fold struct {
	Summary  []cell
	Sections []section
}

// Write writes the page.
func Write(w io.Writer, title string, blocks []doc.Block, locale doc.Locale) error {
	t, err := template.New("page").Parse(layout)
	if err != nil {
		return err
	}
	// A browser hashes the style after it has dropped the carriage returns of a Windows checkout.
	style := strings.ReplaceAll(stylesheet, "\r", "")
	hash := sha256.Sum256([]byte(style))
	return t.Execute(w, page{
		Title: doc.Inert(cmp.Or(title, "convo")), Sections: setter{locale}.sections(blocks),
		Style:     template.CSS(style), //nolint:gosec // It is our own file.
		StyleHash: base64.StdEncoding.EncodeToString(hash[:]),
	})
}

// A setter turns blocks into what the template shows.
type setter struct{ locale doc.Locale }

func (s setter) sections(blocks []doc.Block) []section {
	var sections []section
	open := false
	for i := range blocks {
		set, shown := s.block(&blocks[i])
		if heading := blocks[i].Heading; heading != "" || shown && !open {
			sections = append(sections, section{Heading: doc.Inert(heading)})
		}
		if open = shown || blocks[i].Heading != ""; shown {
			last := &sections[len(sections)-1]
			last.Blocks = append(last.Blocks, set)
		}
	}
	return sections
}

// block converts one block. It reports false for a heading or a gap, which only divide sections.
func (s setter) block(b *doc.Block) (set block, shown bool) {
	switch {
	case b.Line != nil:
		set.Line = s.cells(b.Line)
	case b.Quote != nil:
		set.Quote = &cell{Text: strings.Join(doc.InertLines(b.Quote.Text), "\n"), Class: toneClass(b.Quote.Tone)}
	case b.Table != nil:
		set.Table = s.table(b.Table)
	case b.Chart != nil:
		set.Chart = s.chart(b.Chart)
	case b.Fold != nil:
		set.Fold = &fold{s.cells(b.Fold.Summary), s.sections(b.Fold.Body)}
	case b.Beside != nil:
		for _, pane := range b.Beside {
			set.Beside = append(set.Beside, s.sections(pane)...)
		}
	default:
		return set, false
	}
	return set, true
}
