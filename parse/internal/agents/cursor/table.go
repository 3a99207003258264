package cursor

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/convo/convo/parse/transcript"
)

// A column is one that convo reads.
type column int

const (
	columnDate column = iota
	columnModel
	columnCacheWrite
	columnInput
	columnCacheRead
	columnOutput
	// The columns from here on may be absent.
	columnTotal
	columnCost
	columnKind
	columnUser
	columnCloudAgent
	columnCount
)

// headings returns the names that a column has had, the latest first.
func (c column) headings() []string {
	return [columnCount][]string{
		{"Date"}, {"Model"}, {"Input (w/ Cache Write)"}, {"Input (w/o Cache Write)"}, {"Cache Read"}, {"Output Tokens", "Output"},
		{"Total Tokens"}, {"Cost", "Cost ($)"}, {"Kind"}, {"User"}, {"Cloud Agent ID"},
	}[c]
}

func (c column) String() string { return c.headings()[0] }

// A header says how the lines below it are laid out.
type header struct {
	separator rune
	// places has the index of each column, or -1.
	places [columnCount]int
	// width is the number of cells up to the last that has a name, and padded that of all its cells.
	width, padded int
}

// A row is a line below a header.
type row struct {
	line  int
	cells [columnCount]string
}

// lines yields each line that is not empty with its number, whichever system ended the lines.
func lines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		// NFKC gives full-width digits and no-break spaces their plain forms.
		number, text := 0, norm.NFKC.String(text)
		for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)) {
			// Files that were joined have a byte order mark in the middle.
			if number, line = number+1, strings.Trim(line, "\n\ufeff\x00\x1a"); line != "" && !yield(number, line) {
				return
			}
		}
	}
}

// split returns the cells of one line. No value of an export spans lines, so a stray quote can spoil
// only its own. The buffer saves allocating one for each line.
func split(line string, separator rune, buffer *bufio.Reader) ([]string, error) {
	buffer.Reset(strings.NewReader(strings.TrimRight(line, " ")))
	reader := csv.NewReader(buffer)
	reader.Comma, reader.TrimLeadingSpace = separator, separator != '\t'
	cells, err := reader.Read()
	for i := range cells {
		cells[i] = strings.TrimSpace(strings.ToValidUTF8(cells[i], "\ufffd"))
	}
	return cells, err
}

// headerOf tells an export's header by three of its columns.
func headerOf(line string) (h header, found bool) {
	if !strings.Contains(strings.ToLower(line), "w/o") {
		return h, false
	}
	for _, h.separator = range ",;\t|" {
		cells, err := split(line, h.separator, bufio.NewReader(nil))
		if err != nil {
			continue
		}
		for c := range columnCount {
			h.places[c] = slices.IndexFunc(cells, c.isNamed)
		}
		if min(h.places[columnDate], h.places[columnModel], h.places[columnInput]) >= 0 {
			for h.width, h.padded = len(cells), len(cells); cells[h.width-1] == ""; {
				h.width--
			}
			return h, true
		}
	}
	return h, false
}

func (c column) isNamed(heading string) bool {
	heading = strings.Join(strings.Fields(heading), " ")
	return slices.ContainsFunc(c.headings(), func(known string) bool { return strings.EqualFold(known, heading) })
}

var (
	errQuotes   = errors.New("the row has a quote that is stray or is never closed")
	errFewCells = errors.New("the row has fewer cells than the header")
	errSurplus  = errors.New("the row has more cells than the header; a value that holds the separator needs quotes")
)

// readRows returns the rows below each header in a file. Several exports may have been joined.
func readRows(text string, into *transcript.Transcript) (rows []row, err error) {
	var current header
	buffer := bufio.NewReader(nil)
	for number, line := range lines(text) {
		if h, found := headerOf(line); found {
			if missing := slices.Index(h.places[:columnTotal], -1); missing >= 0 {
				return rows, fmt.Errorf("the header on line %d lacks the column %q", number, column(missing))
			}
			current = h
		} else if current.width > 0 {
			if r, err := current.row(line, buffer); err != nil {
				into.Warn(badLine, err.Error(), number)
			} else if r.line = number; r.isEvent() {
				rows = append(rows, r)
			}
		}
	}
	return rows, nil
}

func (h *header) row(line string, buffer *bufio.Reader) (r row, err error) {
	cells, err := split(line, h.separator, buffer)
	switch {
	case strings.Trim(line, " \t"+string(h.separator)) == "":
		return r, nil
	case err != nil:
		return r, errQuotes
	case len(cells) > h.padded && strings.Join(cells[h.padded:], "") != "":
		return r, errSurplus
	// A program may leave off the last cell of a row if it is empty.
	case len(cells) < h.width-1 || len(cells) <= slices.Max(h.places[:columnTotal]):
		return r, errFewCells
	}
	for c, place := range h.places {
		if place >= 0 && place < len(cells) {
			r.cells[c] = cells[place]
		}
	}
	return r, nil
}

// isEvent is false for an empty row, and for one in which a person has summed the others up.
func (r *row) isEvent() bool {
	return strings.ContainsAny(r.cells[columnDate], digits) || r.cells[columnModel] != "" && !isSum(r.cells[columnModel]) && !isSum(r.cells[columnDate])
}

func isSum(label string) bool {
	label = strings.ToLower(label)
	return strings.Contains(label, "total") || strings.HasPrefix(label, "sum")
}
