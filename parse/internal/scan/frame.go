package scan

import (
	"bytes"
	"errors"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

const (
	byteOrderMark  = "\ufeff"
	badTimeMessage = "a timestamp is not like 2026-12-24T09:30:00Z, from 2000 to 2199; its record counts, without that time"
)

// A framer finds the records in a source, and hands each to a parser. Records are JSON objects
// that follow one another, on their own or in an array, however they are laid out in lines.
//
// It has no separate pass to find where a record ends: the parser's cursor finds that.
type framer struct {
	batch      format.Batch
	transcript *transcript.Transcript
	// isRecord tells a record from an object that was nested in one.
	isRecord func([]byte) bool
	// satisfied, if set, stops the framing early.
	satisfied func() bool
	cursor    jsonl.Cursor

	// line is the current line, and indent the space that was passed on it.
	line, indent int
	// suspect is how many of the coming bytes the cursor has already read as a part of a damaged record.
	suspect int
	// started is set by the first record, whole or not. Text above it is a banner.
	started bool
	// sawText and sawRecord tell whether there was a banner, and a whole record.
	sawText, sawRecord bool
	inArray            bool
	// inEvents is set by the first record that came as a server-sent event.
	inEvents bool
	// irregular is set once the source is known to be more than one record after another in lines.
	irregular bool

	// These describe the source's end. torn is set if it ends inside a record, and tornIndented if
	// that record is pretty-printed. provisional is set if the last bytes were judged to be damaged
	// but might be judged otherwise once the source has grown.
	torn, tornIndented, provisional bool
	// stump holds the bytes of a damaged record at the source's end. It points into the window.
	stump []byte
}

// isRegular reports whether a fresh framer could take over from here.
func (f *framer) isRegular() bool { return f.sawRecord && !f.irregular && f.suspect == 0 }

// frame takes what it can of data, and returns how much that was. Unless it is final, data ends
// with a line feed, and what is left must be offered again with more.
func (f *framer) frame(data []byte, final bool) int {
	if final {
		// A file system may show padding where bytes are about to be written.
		data = bytes.TrimRight(data, "\x00")
	}
	rest := data
	for len(rest) > 0 && (f.satisfied == nil || !f.satisfied()) {
		n := f.step(rest, final)
		if n == 0 {
			break
		}
		rest, f.suspect = rest[n:], max(0, f.suspect-n)
	}
	return len(data) - len(rest)
}

// step takes one thing from the start of data and returns its length, or 0 if it needs more.
func (f *framer) step(data []byte, final bool) int {
	switch b := data[0]; {
	case b == '{':
		f.started = true
		return f.record(data, final)
	case isFiller(b):
		return f.filler(data)
	case b == '[' && !f.inArray:
		return f.array(data, final)
	case f.inArray && (b == ',' || b == ']'):
		f.inArray = b == ','
		return 1
	case bytes.HasPrefix(data, []byte(byteOrderMark)):
		// Files that were joined have one in the middle.
		return len(byteOrderMark)
	default:
		return f.event(data)
	}
}

// event passes over what wraps the records of a captured stream of server-sent events.
func (f *framer) event(data []byte) int {
	name, value, isField := bytes.Cut(data[:min(len(data), len("retry: {"))], []byte{':'})
	switch field := string(name); {
	case isField && field == "data" && bytes.HasPrefix(bytes.TrimLeft(value, " "), []byte{'{'}):
		f.inEvents, f.irregular = true, true
		return len("data:")
	case isField && f.inEvents && (field == "" || field == "event" || field == "id" || field == "retry"):
		n, _ := lineLength(data)
		return n
	}
	return f.text(data)
}

// isFiller tells what may stand between records: space, padding, the end-of-file mark of DOS and
// the separator of RFC 7464.
func isFiller(b byte) bool {
	return b == '\n' || b == ' ' || b == '\r' || b == '\t' || b == 0 || b == 0x1a || b == 0x1e
}

func (f *framer) filler(data []byte) (n int) {
	for ; n < len(data) && isFiller(data[n]); n++ {
		f.indent++
		if data[n] == '\n' {
			f.line, f.indent = f.line+1, 0
		}
	}
	return n
}

// array enters a list of records. A bracket that opens anything else, as in "[INFO]", is text.
func (f *framer) array(data []byte, final bool) int {
	inside := bytes.TrimLeft(data[1:], " \t\r\n")
	switch {
	case len(inside) == 0:
		f.torn = final
		return 0
	case inside[0] != '{' && inside[0] != ']':
		return f.text(data)
	}
	f.inArray, f.irregular = true, true
	return 1
}

func (f *framer) record(data []byte, final bool) int {
	room := data
	if f.suspect > 0 {
		// A cut line makes the cursor read on into the lines after it. Doing so again for each of
		// many cut lines would take quadratic time, so this record is read only to its own end.
		if n, _ := f.extent(data); n > 0 {
			room = data[:n]
		}
	}
	c := &f.cursor
	err := decode(f.batch, c, room, f.line)
	if err == nil {
		f.batch.Fold()
		if c.BadTime() {
			f.transcript.Warn(kindBadTime, badTimeMessage, f.line)
		}
		return f.passRecord()
	}
	// The parser may have refused a record of sound grammar, or stopped short of the damage.
	if !errors.Is(err, jsonl.ErrUnfinished) {
		c.Reset(room)
		c.Skip()
	}
	if c.Err() == nil {
		f.warn(err)
		return f.passRecord()
	}
	return f.damaged(data, len(room) == len(data), final)
}

func (f *framer) passRecord() int {
	f.sawRecord = true
	if breaks := f.cursor.LineBreaks(); breaks > 0 {
		f.line += breaks
		f.irregular = true
	}
	return f.cursor.Offset()
}

// decode adds the record at the start of data to a batch, and leaves the cursor after it.
func decode(batch format.Batch, c *jsonl.Cursor, data []byte, line int) error {
	c.Reset(data)
	if err := batch.Decode(c, line); err != nil || c.Offset() > 0 {
		return err
	}
	// The parser did not read the record, so its grammar is checked here.
	if c.Skip(); c.Err() != nil {
		batch.Drop()
	}
	return c.Err()
}

func (f *framer) warn(err error) { f.transcript.Warn(kindBadLine, err.Error(), f.line) }

// skipLongRecord drops the record that fills the window.
func (f *framer) skipLongRecord(win *window) {
	f.warn(errLongRecord)
	f.irregular = true
	if opensIndented(win.data) {
		// The record is pretty-printed and its end is beyond the window. Its inner lines would be
		// mistaken for records, so reading stops here.
		win.consume(len(win.data))
		win.err = errLongRecord
		return
	}
	win.skipLine()
	f.line, f.indent, f.suspect = f.line+1, 0, 0
}
