// Package html writes a document as one file that loads nothing from the network. Its only script
// sorts tables, and everything else works without it.
package html

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
	"strings"

	"github.com/convo/convo/parse/mask"
	"github.com/convo/convo/report/internal/doc"
)

var (
	//go:embed page.html
	layout string
	//go:embed page.css
	stylesheet string
	//go:embed sort.js
	sortScript string
)

type page struct {
	Title  string
	Style  template.CSS
	Script template.JS
	// The hashes let the page's policy allow this style and this script, and no other.
	StyleHash, ScriptHash string
	Sections              []section
	Subpages              []subpage
}

type subpage struct {
	Anchor, Title string
	Trail         []cell
	Sections      []section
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

// Write writes a page and its subpages. Every home folder in their text becomes "~".
func Write(w io.Writer, front doc.Page, subpages []doc.Page, style doc.Style) error {
	t, err := template.New("page").Parse(layout)
	if err != nil {
		return err
	}
	s := &setter{locale: style.Locale, home: style.Home}
	css, cssHash := pinned(stylesheet)
	p := page{
		Title: s.text(cmp.Or(front.Title, "convo")), Sections: s.sections(front.Body),
		Style: template.CSS(css), StyleHash: cssHash, //nolint:gosec // It is our own file.
	}
	for _, sub := range subpages {
		p.Subpages = append(p.Subpages, subpage{Anchor: sub.Anchor, Title: s.text(sub.Title), Trail: s.cells(sub.Trail), Sections: s.sections(sub.Body)})
	}
	if s.anySortable {
		script, hash := pinned(sortScript)
		p.Script, p.ScriptHash = template.JS(script), hash //nolint:gosec // It is our own file.
	}
	return t.Execute(w, p)
}

// pinned returns a style or a script with the hash by which a policy names it. A browser takes that
// hash after it has dropped the carriage returns of a Windows checkout.
func pinned(source string) (text, hash string) {
	text = strings.ReplaceAll(source, "\r", "")
	sum := sha256.Sum256([]byte(text))
	return text, base64.StdEncoding.EncodeToString(sum[:])
}

// A setter turns blocks into what the template shows.
type setter struct {
	locale doc.Locale
	home   string
	// anySortable is true once a table has had more than one row.
	anySortable bool
}

// text is the way by which all words reach a page.
func (s *setter) text(text string) string { return doc.Inert(mask.WithoutHomes(text, s.home)) }

func (s *setter) sections(blocks []doc.Block) []section {
	var sections []section
	open := false
	for i := range blocks {
		set, shown := s.block(&blocks[i])
		if heading := blocks[i].Heading; heading != "" || shown && !open {
			sections = append(sections, section{Heading: s.text(heading)})
		}
		if open = shown || blocks[i].Heading != ""; shown {
			last := &sections[len(sections)-1]
			last.Blocks = append(last.Blocks, set)
		}
	}
	return joinLoneHeadings(sections)
}

// joinLoneHeadings gives a heading that a gap follows the blocks after that gap, so that no card is empty.
func joinLoneHeadings(sections []section) (joined []section) {
	for _, next := range sections {
		if last := len(joined) - 1; last >= 0 && joined[last].Blocks == nil && next.Heading == "" {
			joined[last].Blocks = next.Blocks
		} else {
			joined = append(joined, next)
		}
	}
	return joined
}

// block converts one block. It reports false for a heading or a gap, which only divide sections.
func (s *setter) block(b *doc.Block) (set block, shown bool) {
	switch {
	case b.Line != nil:
		set.Line = s.cells(b.Line)
	case b.Quote != nil:
		lines := doc.InertLines(mask.WithoutHomes(b.Quote.Text, s.home))
		set.Quote = &cell{Text: strings.Join(lines, "\n"), Class: toneClass(b.Quote.Tone)}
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
		return set, set.Beside != nil
	default:
		return set, false
	}
	return set, true
}
