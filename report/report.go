// Package report writes typed tables and documents for a terminal, and as JSON, NDJSON, CSV,
// Markdown and HTML. It only formats figures, and does no arithmetic on a bill.
//
// Text is never trusted: in each format it stays text, and cannot become an escape sequence,
// markup, a mention or a formula.
package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/convo/convo/report/internal/csv"
	"github.com/convo/convo/report/internal/doc"
	"github.com/convo/convo/report/internal/html"
	"github.com/convo/convo/report/internal/json"
	"github.com/convo/convo/report/internal/markdown"
	"github.com/convo/convo/report/internal/table"
)

// schema is the version of the JSON envelope. Adding a field does not change it.
const schema = 1

// Format names a way to write a document.
type Format string

// The formats that [Write] knows.
const (
	Terminal Format = "table"
	JSON     Format = "json"
	NDJSON   Format = "ndjson"
	CSV      Format = "csv"
	Markdown Format = "markdown"
	HTML     Format = "html"
)

// A Document is one answer, with what each kind of reader needs of it.
type Document struct {
	// Fields follow "schema" in the JSON envelope.
	Fields []Field
	// Rows are all that NDJSON and CSV hold.
	Rows Table
	// Body is what people read, in a terminal, as Markdown or on a page. On a page, a heading begins a
	// card and a gap ends it.
	Body []Block
	// Title heads a page.
	Title string
	// InDollars keeps its amounts in US dollars whatever the reader's currency, as in a list of prices.
	InDollars bool
	// Subpages are what the links of a page lead to.
	Subpages []Subpage
}

// Options say how to write a document.
type Options struct {
	// Format is Terminal if it is empty.
	Format Format
	// Width is the terminal's, in columns. It is 80 unless it is positive.
	Width int
	Color bool
	// Unescaped leaves the punctuation of texts as it is in Markdown, for a model, which reads the
	// source and copies names from it. Such Markdown is not safe to render.
	Unescaped bool
	// Zone is the one in which times are written. It is UTC if it is nil.
	Zone *time.Location
	// Currency is the one in which people read amounts. Programs get dollars, and the envelope names it.
	Currency Currency
	// Home is the user's home folder, which a page shows as "~". It does the same for folders such as /home/NAME.
	Home string
}

// apply returns the style in which to write a document, and adds the note on its currency to it.
func (options *Options) apply(d *Document) doc.Style {
	style := doc.Style{Width: cmp.Or(max(options.Width, 0), 80), Color: options.Color, Home: options.Home}
	style.Zone = cmp.Or(options.Zone, time.UTC)
	if note := options.Currency.Note(); note != "" && !d.InDollars {
		style.Currency, d.Body = options.Currency.shown, append(slices.Clip(d.Body), Gap(), Note(note))
	}
	return style
}

// Write writes a document, and stops at the first error that w returns.
func Write(w io.Writer, d Document, options Options) error {
	style := options.apply(&d)
	out := bufio.NewWriterSize(w, 64<<10)
	var err error
	switch options.Format {
	case Terminal, "":
		err = table.Write(out, docBlocks(d.Body), style)
	case Markdown:
		err = markdown.Write(out, docBlocks(d.Body), style.Locale, options.Unescaped)
	case HTML:
		err = html.Write(out, doc.Page{Title: d.Title, Body: docBlocks(d.Body)}, docPages(d.Subpages), style)
	case JSON:
		err = json.Write(out, docFields(slices.Concat([]Field{{"schema", Int(schema)}}, d.Fields, []Field{{"currency", options.Currency.cell()}})), style.Zone)
	case NDJSON:
		err = json.WriteLines(out, &d.Rows.table, style.Zone)
	case CSV:
		err = csv.Write(out, &d.Rows.table, style.Zone)
	default:
		err = fmt.Errorf("unknown format %q", options.Format)
	}
	if err != nil {
		return err
	}
	return out.Flush()
}
