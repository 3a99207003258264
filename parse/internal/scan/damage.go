package scan

import (
	"bytes"
	"errors"
	"slices"

	"github.com/convo/convo/parse/internal/jsonl"
)

// CutMessage is that of a source which has lost the end of its only record.
const CutMessage = "the JSON document is cut short: it is still being written, or is damaged"

var (
	errNotJSON   = errors.New("not valid JSON: the line does not start a record")
	errNotObject = errors.New("the line holds a JSON value that is not an object")
)

// damaged takes the record at the start of data, in which the cursor has just found a fault of
// grammar. sawAll tells whether the cursor was given the whole of data.
func (f *framer) damaged(data []byte, sawAll, final bool) int {
	fault, reached := f.cursor.Err(), f.cursor.Offset()
	ranOut := sawAll && errors.Is(fault, jsonl.ErrUnfinished)
	n, closed := f.extent(data)
	if !final && (ranOut || !closed) {
		return 0
	}
	if len(trimFiller(data)) <= n {
		f.stump = data[:n]
	}
	indented := opensIndented(data)
	if ranOut && !closed {
		f.torn, f.tornIndented = true, indented
		f.provisional = f.provisional || indented
		return 0
	}
	f.provisional = f.provisional || ranOut || !closed
	f.suspect = max(f.suspect, reached)
	if !indented {
		f.badLine(data[:n], closed)
		return n
	}
	if reached >= n {
		fault = jsonl.ErrUnfinished
	}
	f.warn(fault)
	f.line += bytes.Count(data[:n], []byte{'\n'})
	f.irregular = true
	return n
}

// halfDocument reports whether the source ends inside its only record, an indented one. A torn
// line is how a log looks while it is written, but a document that is cut short has lost everything.
func (f *framer) halfDocument() bool { return f.tornIndented && !f.sawRecord }

// extent judges by layout alone how far the record at the start of data goes: to the end of its
// line or, if it is indented, to the next brace that is no deeper than its own. If data ends
// first, closed is false.
func (f *framer) extent(data []byte) (n int, closed bool) {
	if !opensIndented(data) {
		return lineLength(data)
	}
	for {
		length, more := lineLength(data[n:])
		if n += length; !more {
			return n, false
		}
		next := bytes.TrimLeft(data[n+1:], " \t")
		depth := len(data[n+1:]) - len(next)
		switch {
		case len(next) == 0 || depth > f.indent:
		case next[0] == '{':
			return n, true
		case next[0] == '}':
			return n + 1 + depth + 1, true
		}
		n++
	}
}

func lineLength(data []byte) (n int, closed bool) {
	if n = bytes.IndexByte(data, '\n'); n < 0 {
		return len(data), false
	}
	return n, true
}

// opensIndented reports whether data starts with a brace that stands alone on its line.
func opensIndented(data []byte) bool {
	rest, ok := bytes.CutPrefix(data, []byte{'{'})
	return ok && bytes.HasPrefix(bytes.TrimLeft(rest, " \t\r"), []byte{'\n'})
}

// text takes the rest of a line that does not start as a record does.
func (f *framer) text(data []byte) int {
	n, closed := lineLength(data)
	f.provisional = f.provisional || !closed
	if f.started || !isBanner(data[:n]) {
		f.badLine(data[:n], closed)
	} else {
		f.sawText = true
	}
	return n
}

// badLine warns of a line that is not valid, and saves the whole records at its end: a writer
// that dies in the middle of a line leaves no line feed, so its next record follows on the same line.
func (f *framer) badLine(line []byte, closed bool) {
	line = trimFiller(line)
	c := &f.cursor
	c.Reset(line)
	c.Skip()
	fault, valid := c.Err(), c.Offset()
	switch {
	case line[0] == '{':
	case fault == nil && valid == len(line):
		f.warn(errNotObject)
		return
	default:
		fault = errNotJSON
	}
	// An object at the end of the line may be a field of the damaged record and not a record itself.
	// That is possible if the line is still growing, or if the grammar was valid up to that object's end.
	glued := f.gluedRecords(line, func(end int) bool { return !closed || line[0] != '{' || end <= valid })
	if len(glued) > 0 && line[0] == '{' {
		fault = jsonl.ErrUnfinished
	}
	f.warn(fault)
	for _, record := range glued {
		if err := decode(f.batch, c, record, f.line); err != nil {
			f.warn(err)
			continue
		}
		f.batch.Fold()
		f.started, f.sawRecord = true, true
	}
}

// gluedRecords returns the valid objects with which a line ends. One that ends at a doubtful
// offset must also be recognised as a record.
func (f *framer) gluedRecords(line []byte, doubtful func(end int) bool) (records [][]byte) {
	for {
		start := lastObject(line)
		if start <= 0 {
			break
		}
		record := line[start:]
		f.cursor.Reset(record)
		if len(f.cursor.Raw()) != len(record) {
			break
		}
		// After a colon, comma or bracket, the object may be the last field of a record that is
		// damaged earlier in the line. It then counts only if a format recognises it.
		before := trimFiller(line[:start])
		mayBeNested := len(before) > 0 && bytes.IndexByte([]byte(":,["), before[len(before)-1]) >= 0
		if (mayBeNested || doubtful(len(line))) && !f.isRecord(record) {
			break
		}
		records, line = append(records, record), before
	}
	slices.Reverse(records)
	return records
}

// lastObject returns the offset of the brace that matches the one at the end of line, or -1.
// Reading backwards needs no guess at where the damage ends, and so takes linear time.
func lastObject(line []byte) int {
	if !bytes.HasSuffix(line, []byte{'}'}) {
		return -1
	}
	depth, inString := 0, false
	for i := len(line) - 1; i >= 0; i-- {
		switch b := line[i]; {
		case b == '"':
			backslashes := i - len(bytes.TrimRight(line[:i], `\`))
			inString = inString != (backslashes%2 == 0)
		case inString:
		case b == '}':
			depth++
		case b == '{':
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}

func trimFiller(line []byte) []byte {
	for len(line) > 0 && isFiller(line[len(line)-1]) {
		line = line[:len(line)-1]
	}
	return line
}
