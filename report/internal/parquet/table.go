package parquet

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/parquet-go/parquet-go"
)

// A table reads and writes one file after another, reusing its buffers.
type table[R any] struct {
	folder  Folder
	name    string
	file    bytes.Buffer
	writer  *parquet.GenericWriter[R]
	pending []R
	err     error
}

func newTable[R any](folder Folder, name string) *table[R] {
	const rowsPerBatch = 1024
	t := &table[R]{folder: folder, name: name, pending: make([]R, 0, rowsPerBatch)}
	// Spark 3.3 cannot read the library's default encoding for strings, DELTA_LENGTH_BYTE_ARRAY.
	plainStrings := parquet.DefaultEncodingFor(parquet.ByteArray, &parquet.Plain)
	t.writer = parquet.NewGenericWriter[R](&t.file, parquet.Compression(&parquet.Snappy), plainStrings)
	return t
}

// read returns the rows that are stored for a day, if any are.
func (t *table[R]) read(day string) ([]R, error) {
	data, err := t.folder.Get(t.name, day)
	if data == nil || err != nil {
		return nil, err
	}
	rows, err := parquet.Read[R](bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, fmt.Errorf("%s: the rows in this file cannot be read and would be lost, so nothing was written; restore or delete it: %w",
			t.folder.Path(t.name, day), err)
	}
	return rows, nil
}

// keep adds those of a day's stored rows that are wanted.
func (t *table[R]) keep(day string, wanted func(*R) bool) error {
	rows, err := t.read(day)
	for i := range rows {
		if wanted(&rows[i]) {
			t.add(rows[i])
		}
	}
	return err
}

func (t *table[R]) add(row R) {
	if t.pending = append(t.pending, row); len(t.pending) == cap(t.pending) {
		t.flush()
	}
}

func (t *table[R]) flush() {
	_, err := t.writer.Write(t.pending)
	t.pending, t.err = t.pending[:0], cmp.Or(t.err, err)
}

// finish stores the rows that were added as a day's file.
func (t *table[R]) finish(day string) error {
	t.flush()
	err := cmp.Or(t.err, t.writer.Close())
	if err == nil {
		err = t.folder.Put(t.name, day, t.file.Bytes())
	}
	t.file.Reset()
	t.writer.Reset(&t.file)
	return err
}

func (t *table[R]) remove(day string) { t.folder.Remove(t.name, day) }

// readAll returns the stored rows of every day.
func (t *table[R]) readAll() (map[string][]R, error) {
	days, err := t.folder.Days(t.name)
	if err != nil {
		return nil, err
	}
	byDay := make(map[string][]R, len(days))
	for _, day := range days {
		if byDay[day], err = t.read(day); err != nil {
			return nil, err
		}
	}
	return byDay, nil
}

// replace makes some rows the whole of a day.
func (t *table[R]) replace(day string, rows []R) error {
	if len(rows) == 0 {
		t.remove(day)
		return nil
	}
	for _, row := range rows {
		t.add(row)
	}
	return t.finish(day)
}
