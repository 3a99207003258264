package index

import (
	"context"
	"database/sql"
	"encoding/binary"
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// The index from key to family lets a new entry find its relatives without a look at any other entry.
//
// A key is given a family when it is first stored, and keeps it. An entry's header lists the families
// of all its keys. So two entries that share a key list the same family, and an entry that lists
// several joins them into one.
//
// There is a key for each call, and a row for each would take longer to write than the transcripts
// take to read. So the index is a log, in a few long rows. A writer puts its own keys in a map and
// goes through the log once, which takes about as long as copying it.

// A shortKey is part of a key. A false match only makes a family larger, which changes no result.
type shortKey uint64

// A familyID is the first key that the family had.
type familyID = shortKey

const (
	shortKeySize = 6
	shortKeyMask = 1<<(8*shortKeySize) - 1
	// A row of the log takes more runs until it has shortLogRow bytes, and is cut soon after longLogRow.
	shortLogRow, longLogRow = 12 << 10, 128 << 10
)

func shorten(key transcript.Key) shortKey { return shortKey(key.Lo & shortKeyMask) }

func appendShortKey(data []byte, key shortKey) []byte {
	return binary.LittleEndian.AppendUint64(data, uint64(key))[:len(data)+shortKeySize]
}

// shortKeyAt reads two bytes beyond the key, for which a row's checksum leaves room.
func shortKeyAt(data []byte, at int) shortKey {
	return shortKey(binary.LittleEndian.Uint64(data[at:]) & shortKeyMask)
}

// keysOf returns the keys of an open entry. One with any thread has at least one.
func keysOf(e *Entry) []shortKey {
	if e.OnlyTitles {
		return []shortKey{shorten(e.Name.File)}
	}
	keys := make([]shortKey, 0, e.Calls+e.Calls/4+8)
	for _, thread := range e.Transcript.Threads {
		keys = append(keys, shorten(transcript.Conversation{Agent: thread.Agent, ID: thread.ID}.Key()))
		thread.EachKey(func(key transcript.Key) {
			if !key.IsZero() {
				keys = append(keys, shorten(key))
			}
		})
	}
	return keys
}

// A linker gives some entries their families.
type linker struct {
	// keys are those of each entry.
	keys [][]shortKey
	// wanted has a bit for each of those keys, which rules out nearly all of the log at once.
	wanted   []uint64
	families map[shortKey]familyID
	// log has a run for each entry with new keys: their family, their number, and the keys.
	log [][]byte
}

func newLinker(entries []*Entry) *linker {
	l, count := &linker{keys: make([][]shortKey, len(entries))}, 0
	for i, e := range entries {
		l.keys[i] = keysOf(e)
		count += len(l.keys[i])
	}
	words := 64
	for words < count {
		words *= 2
	}
	l.wanted, l.families = make([]uint64, words), make(map[shortKey]familyID, count)
	for _, keys := range l.keys {
		for _, key := range keys {
			word, bit := l.bitOf(key)
			*word |= bit
		}
	}
	return l
}

func (l *linker) bitOf(key shortKey) (word *uint64, bit uint64) {
	return &l.wanted[int(key>>6)&(len(l.wanted)-1)], 1 << (key & 63)
}

// readLog learns the families of the wanted keys that are stored. It returns the log's last row.
func (l *linker) readLog(ctx context.Context, tx *sql.Tx) (lastID int64, last []byte, err error) {
	err = eachRow(ctx, tx, func(id int64, row blob) error {
		lastID, last = id, row
		return l.readRow(row)
	}, "SELECT id, data FROM keys")
	return lastID, last, err
}

func (l *linker) readRow(row []byte) error {
	if !isSealed(row) {
		return errChecksum
	}
	for at, end := 0, len(row)-checksumSize; at < end; {
		family := shortKeyAt(row, at)
		count, size := binary.Uvarint(row[at+shortKeySize:])
		if at += shortKeySize + size; size <= 0 || at > end || count > uint64(end-at)/shortKeySize {
			return errMalformed
		}
		for ; count > 0; count, at = count-1, at+shortKeySize {
			key := shortKeyAt(row, at)
			if word, bit := l.bitOf(key); *word&bit != 0 {
				l.families[key] = family
			}
		}
	}
	return nil
}

// link returns the families of the entry at an index. Its new keys join the first of them.
func (l *linker) link(index int) (families []familyID) {
	var fresh []shortKey
	for _, key := range l.keys[index] {
		if family, known := l.families[key]; !known {
			fresh = append(fresh, key)
		} else if len(families) == 0 || families[len(families)-1] != family {
			families = append(families, family)
		}
	}
	if len(fresh) > 0 {
		if families == nil {
			families = []familyID{fresh[0]}
		}
		run := binary.AppendUvarint(appendShortKey(make([]byte, 0, shortKeySize*len(fresh)+24), families[0]), uint64(len(fresh)))
		for _, key := range fresh {
			l.families[key], run = families[0], appendShortKey(run, key)
		}
		l.log = append(l.log, run)
	}
	slices.Sort(families)
	return slices.Compact(families)
}

// index gives open entries, whose bodies are stored, their families and their stored headers.
func (w *writer) index(ctx context.Context, entries []*Entry) {
	if len(entries) == 0 || w.err != nil {
		return
	}
	l := newLinker(entries)
	lastID, last, err := l.readLog(ctx, w.tx)
	w.err = err
	for i, e := range entries {
		e.families = l.link(i)
		w.blob = encode(&e.Header, (*coder).header, w.blob)
		w.exec(ctx, "INSERT INTO headers VALUES (?, ?)", e.row, w.blob)
	}
	var row []byte
	if w.err == nil && len(l.log) > 0 && last != nil && len(last) < shortLogRow {
		row = last[:len(last)-checksumSize]
		w.exec(ctx, "DELETE FROM keys WHERE id = ?", lastID)
	}
	for i, run := range l.log {
		if row = append(row, run...); len(row) >= longLogRow || i == len(l.log)-1 {
			w.exec(ctx, "INSERT INTO keys (data) VALUES (?)", seal(row))
			row = row[:0]
		}
	}
}
