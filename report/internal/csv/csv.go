// Package csv writes a table as comma-separated values that are safe to open in a spreadsheet.
package csv

import (
	"encoding/csv"
	"io"
	"strings"
	"time"

	"github.com/convo/convo/report/internal/doc"
	"github.com/convo/convo/report/internal/json"
)

// Write writes a header and the rows. An object is spread over a column for each of its keys.
func Write(w io.Writer, table *doc.Table, zone *time.Location) error {
	out, columns := csv.NewWriter(w), table.Named()
	record := header(table, columns)
	if err := out.Write(record); err != nil {
		return err
	}
	for row := range table.Len {
		cellOf := table.Row(row)
		record = record[:0]
		for _, column := range columns {
			cell, keys := cellOf(column), table.Columns[column].Keys
			if keys == nil {
				record = append(record, value(&cell, zone))
			}
			for _, key := range keys {
				member := cell.Member(key)
				record = append(record, value(&member, zone))
			}
		}
		if err := out.Write(record); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

func header(table *doc.Table, columns []int) []string {
	var names []string
	for _, index := range columns {
		column := &table.Columns[index]
		if column.Keys == nil {
			names = append(names, inert(column.Name))
		}
		for _, key := range column.Keys {
			names = append(names, column.Name+"_"+key)
		}
	}
	return names
}

func value(c *doc.Cell, zone *time.Location) string {
	if !c.Valid {
		return ""
	}
	switch c.Kind {
	case doc.KindText, doc.KindCode:
		return inert(c.Text)
	case doc.KindList, doc.KindObject, doc.KindTokens, doc.KindTable:
		return string(json.Append(nil, c, zone))
	default:
		var buffer [40]byte
		return string(doc.AppendExact(buffer[:0], c, zone))
	}
}

// inert puts an apostrophe before text that a spreadsheet would run as a formula.
func inert(text string) string {
	text = doc.Inert(text)
	if strings.IndexAny(strings.TrimSpace(text), "=+-@＝＋－＠") == 0 {
		return "'" + text
	}
	return text
}
