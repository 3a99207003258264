// Package json writes documents as JSON and NDJSON. It appends cells straight to the output,
// since rows come by the hundred thousand and are never held together.
package json

import (
	"bufio"
	"fmt"
	"runtime"
	"strconv"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/convo/convo/report/internal/doc"
)

// Write writes fields as one object, with each field and each row of a table on a line.
func Write(w *bufio.Writer, fields []doc.Field, zone *time.Location) error {
	out := []byte("{")
	for i := range fields {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(appendText(append(out, "\n  "...), fields[i].Name), ": "...)
		table := fields[i].Value.Table
		if table == nil || table.Len == 0 {
			out = Append(out, &fields[i].Value, zone)
			continue
		}
		if _, err := w.Write(append(out, "[\n    "...)); err != nil {
			return err
		}
		if err := newRowWriter(table, zone).write(w, ",\n    "); err != nil {
			return err
		}
		out = []byte("\n  ]")
	}
	_, err := w.Write(append(out, "\n}\n"...))
	return err
}

// WriteLines writes each row as an object on a line of its own.
func WriteLines(w *bufio.Writer, table *doc.Table, zone *time.Location) error {
	if err := newRowWriter(table, zone).write(w, "\n"); err != nil || table.Len == 0 {
		return err
	}
	return w.WriteByte('\n')
}

type rowWriter struct {
	table   *doc.Table
	columns []int
	keys    [][]byte
	zone    *time.Location
}

func newRowWriter(table *doc.Table, zone *time.Location) *rowWriter {
	w := &rowWriter{table: table, columns: table.Named(), zone: zone}
	for i, column := range w.columns {
		w.keys = append(w.keys, appendKey(nil, i, table.Columns[column].Name))
	}
	return w
}

// write writes the rows with a separator between them. Each core builds a batch at a time.
func (w *rowWriter) write(to *bufio.Writer, separator string) error {
	const batchRows, mostCores = 512, 8
	batches := make([][]byte, min(runtime.GOMAXPROCS(0), mostCores))
	for next := 0; next < w.table.Len; next += len(batches) * batchRows {
		var builders sync.WaitGroup
		for i := range batches {
			builders.Go(func() {
				out, first := batches[i][:0], next+i*batchRows
				for row := first; row < min(first+batchRows, w.table.Len); row++ {
					if row > 0 {
						out = append(out, separator...)
					}
					out = w.append(out, row)
				}
				batches[i] = out
			})
		}
		builders.Wait()
		for _, batch := range batches {
			if _, err := to.Write(batch); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *rowWriter) append(out []byte, row int) []byte {
	cellOf := w.table.Row(row)
	out = append(out, '{')
	for i, column := range w.columns {
		cell := cellOf(column)
		out = Append(append(out, w.keys[i]...), &cell, w.zone)
	}
	return append(out, '}')
}

// Append appends a cell as a JSON value.
func Append(out []byte, c *doc.Cell, zone *time.Location) []byte {
	if !c.Valid {
		return append(out, "null"...)
	}
	switch c.Kind {
	case doc.KindText, doc.KindCode:
		return appendText(out, c.Text)
	case doc.KindTime:
		return append(doc.AppendExact(append(out, '"'), c, zone), '"')
	case doc.KindTokens:
		keys := doc.TokenKeys()
		out = append(out, '{')
		for i, count := range c.TokenCounts() {
			if out = appendKey(out, i, keys[i]); count == doc.UnknownCount {
				out = append(out, "null"...)
			} else {
				out = strconv.AppendInt(out, count, 10)
			}
		}
		return append(out, '}')
	case doc.KindObject:
		out = append(out, '{')
		for i := range c.Fields {
			out = Append(appendKey(out, i, c.Fields[i].Name), &c.Fields[i].Value, zone)
		}
		return append(out, '}')
	case doc.KindList:
		out = append(out, '[')
		for i := range c.Fields {
			out = Append(appendComma(out, i), &c.Fields[i].Value, zone)
		}
		return append(out, ']')
	case doc.KindTable:
		out = append(out, '[')
		rows := newRowWriter(c.Table, zone)
		for row := range c.Table.Len {
			out = rows.append(appendComma(out, row), row)
		}
		return append(out, ']')
	default:
		return doc.AppendExact(out, c, zone)
	}
}

func appendComma(out []byte, index int) []byte {
	if index > 0 {
		return append(out, ',')
	}
	return out
}

func appendKey(out []byte, index int, name string) []byte {
	return append(appendText(appendComma(out, index), name), ':')
}

// appendText escapes more than JSON asks: C1 and bidirectional controls too, as JSON is often
// printed in a terminal. The text that a program decodes is unchanged.
func appendText(out []byte, text string) []byte {
	out = append(out, '"')
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			out = append(out, '\\', byte(r))
		case r >= ' ' && r <= '~':
			out = append(out, byte(r))
		case r == '\n':
			out = append(out, `\n`...)
		case doc.Active(r):
			out = fmt.Appendf(out, `\u%04x`, r)
		default:
			out = utf8.AppendRune(out, r)
		}
	}
	return append(out, '"')
}
