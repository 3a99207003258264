package index

import (
	"encoding/binary"
	"slices"
)

// This file reads rows out of the bytes of a damaged history. SQLite finds a row through the file's
// header, its schema and a tree of pages, and gives up when any of them is damaged. But each leaf page
// describes itself, so trying every page finds each row whose own bytes are sound.
// The layout is that of https://sqlite.org/fileformat2.html.

const (
	// sqlitePageSize is that of every history, so the header is not needed to learn it.
	sqlitePageSize = 16 << 10
	tableLeaf      = 0x0d
	leafHeaderSize = 8
)

// A rawRow is a row of any table whose last column is a blob.
type rawRow struct {
	id      int64
	columns int
	// first is the value of the column after the id, if that is an integer.
	first int64
	data  []byte
}

// rawRows returns the rows that seem to be in a file. Only their checksums can tell which really are.
func rawRows(file []byte) []rawRow {
	var rows []rawRow
	for page := range slices.Chunk(file, sqlitePageSize) {
		if len(page) < leafHeaderSize || page[0] != tableLeaf {
			continue
		}
		cells := min(int(binary.BigEndian.Uint16(page[3:])), (len(page)-leafHeaderSize)/2)
		for i := range cells {
			at := int(binary.BigEndian.Uint16(page[leafHeaderSize+2*i:]))
			if row, ok := rawCell(file, page[min(at, len(page)):]); ok {
				rows = append(rows, row)
			}
		}
	}
	return rows
}

// rawCell reads the row at the start of cell: its size, its id and its record. A long record goes on
// in a chain of other pages of the file.
func rawCell(file, cell []byte) (rawRow, bool) {
	size, cell := sqliteVarint(cell)
	id, cell := sqliteVarint(cell)
	if size < 0 || size > int64(len(file)) || localSize(int(size)) > len(cell) {
		return rawRow{}, false
	}
	local := localSize(int(size))
	record, link := cell[:local:local], cell[local:]
	for len(record) < int(size) {
		if len(link) < 4 {
			return rawRow{}, false
		}
		start := (int64(binary.BigEndian.Uint32(link)) - 1) * sqlitePageSize
		end := start + min(sqlitePageSize, 4+size-int64(len(record)))
		if start < 0 || end > int64(len(file)) {
			return rawRow{}, false
		}
		link = file[start:end]
		record = append(record, link[4:]...)
	}
	return rawRecord(id, record)
}

// localSize is how much of a record of some size SQLite keeps in the leaf page.
func localSize(size int) int {
	const most, least = sqlitePageSize - 35, (sqlitePageSize-12)*32/255 - 23
	if size <= most {
		return size
	}
	if local := least + (size-least)%(sqlitePageSize-4); local <= most {
		return local
	}
	return least
}

// rawRecord reads a record: the size of its header, a type for each column, and then their values.
func rawRecord(id int64, record []byte) (rawRow, bool) {
	const typeOne, typeFirstBlob, typeLastInteger = 9, 12, 6
	headerSize, rest := sqliteVarint(record)
	used := int64(len(record) - len(rest))
	if headerSize < used || headerSize > int64(len(record)) {
		return rawRow{}, false
	}
	row, types, values := rawRow{id: id}, record[used:headerSize], record[headerSize:]
	var kind int64
	for ; len(types) > 0; row.columns++ {
		if kind, types = sqliteVarint(types); kind < 0 {
			return rawRow{}, false
		}
		size := (kind - typeFirstBlob) / 2
		if kind < typeFirstBlob {
			size = [typeFirstBlob]int64{0, 1, 2, 3, 4, 6, 8, 8}[kind]
		}
		if size > int64(len(values)) {
			return rawRow{}, false
		}
		row.data, values = values[:size], values[size:]
		switch {
		case row.columns != 1:
		case kind == typeOne:
			row.first = 1
		case kind <= typeLastInteger:
			for _, b := range row.data {
				row.first = row.first<<8 | int64(b)
			}
		}
	}
	return row, kind >= typeFirstBlob && kind%2 == 0
}

// sqliteVarint reads a number that has seven bits in each byte, highest first. It returns -1 for one
// that is cut short, or longer than any that a history holds.
func sqliteVarint(data []byte) (value int64, rest []byte) {
	for i, b := range data[:min(len(data), 8)] {
		if value = value<<7 | int64(b&0x7f); b < 0x80 {
			return value, data[i+1:]
		}
	}
	return -1, nil
}
