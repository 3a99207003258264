package sheet

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/pelletier/go-toml/v2"
)

// A Book is a sheet in its stored form: TOML with one model a line, under a header with a checksum.
// Opening one only finds the lines, so a run decodes no more than the few models that it meets.
type Book struct {
	Edition
	lines map[string][]byte
}

// An Edition says how fresh a book is.
type Edition struct {
	// Date is when the prices were published or fetched.
	Date time.Time
	// Over is the date of the embedded table that the writer had.
	Over time.Time
}

// NextDay returns the first day that the edition's prices do not vouch for.
func (e Edition) NextDay() Day {
	year, month, day := e.Date.AddDate(0, 0, 1).Date()
	return Day{Year: year, Month: int(month), Day: day}
}

const (
	bookHeader  = "# convo prices, format %d, checksum %x\n"
	bookEdition = "# date %s over %s\n"
	bookFormat  = 1
)

var errDamaged = errors.New("the file is damaged")

// Write returns the stored form of a sheet, with notes as comments.
func (s Sheet) Write(e Edition, notes ...string) ([]byte, error) {
	var body bytes.Buffer
	fmt.Fprintf(&body, bookEdition, e.Date.UTC().Format(time.DateOnly), e.Over.Format(time.DateOnly))
	for _, note := range notes {
		fmt.Fprintf(&body, "# %s\n", note)
	}
	for _, id := range slices.Sorted(maps.Keys(s)) {
		// An id that needs escaping is in no transcript, and would not be found again.
		if strconv.Quote(id) != `"`+id+`"` {
			continue
		}
		m := s[id]
		m.Card, m.Cards = Card{}, m.allCards()
		var line bytes.Buffer
		if err := toml.NewEncoder(&line).SetTablesInline(true).Encode(Sheet{"m": m}); err != nil {
			return nil, err
		}
		fmt.Fprintf(&body, "%q%s", id, line.Bytes()[len("m"):])
	}
	return append(fmt.Appendf(nil, bookHeader, bookFormat, checksum(body.Bytes())), body.Bytes()...), nil
}

// checksum ignores the line endings, which Git and editors may change.
func checksum(body []byte) uint32 {
	var sum uint32
	for line := range bytes.Lines(body) {
		sum = crc32.Update(sum, crc32.IEEETable, bytes.TrimRight(line, "\r\n"))
	}
	return sum
}

// OpenBook checks and indexes what [Sheet.Write] wrote.
func OpenBook(data []byte) (*Book, error) {
	header, body, _ := bytes.Cut(data, []byte("\n"))
	var format int
	var sum uint32
	_, err := fmt.Sscanf(string(header)+"\n", bookHeader, &format, &sum)
	if format > bookFormat {
		return nil, errors.New("a newer convo wrote the file")
	}
	if err != nil || sum != checksum(body) {
		return nil, errDamaged
	}
	b := &Book{lines: make(map[string][]byte, bytes.Count(body, []byte("\n")))}
	edition, _, _ := bytes.Cut(body, []byte("\n"))
	var date, over Day
	if words := bytes.Fields(edition); len(words) != 5 || date.UnmarshalText(words[2]) != nil || over.UnmarshalText(words[4]) != nil {
		return nil, errDamaged
	}
	b.Edition = Edition{date.AsTime(time.UTC), over.AsTime(time.UTC)}
	for line := range bytes.Lines(body) {
		if line[0] == '"' {
			b.lines[Key(idOn(line))] = line
		}
	}
	return b, nil
}

func idOn(line []byte) string {
	id, _, _ := bytes.Cut(line[1:], []byte(`"`))
	return string(id)
}

// Find returns the id and model that are stored under a key. A nil Book holds nothing.
func (b *Book) Find(key string) (id string, m Model, found bool) {
	if b == nil || b.lines[key] == nil {
		return "", Model{}, false
	}
	id = idOn(b.lines[key])
	var s Sheet
	if toml.Unmarshal(b.lines[key], &s) != nil {
		return "", Model{}, false
	}
	m = s[id]
	return id, m, m.check() == nil
}

// IDs returns the id of every model, in order.
func (b *Book) IDs() []string {
	if b == nil {
		return nil
	}
	ids := make([]string, 0, len(b.lines))
	for _, line := range b.lines {
		ids = append(ids, idOn(line))
	}
	slices.Sort(ids)
	return ids
}
