package index

import (
	"context"
	"database/sql"
	"encoding/binary"

	"github.com/cespare/xxhash/v2"
)

// Sums is the history's room for one cache of figures that were worked out from its entries. The cache
// may hold excerpts, so it is dropped with the index whenever text is erased. Any goroutine may use it.
type Sums struct {
	db *DB
	// edition and forgets are as they were when the entries were loaded.
	edition int64
	forgets int
}

// Sums returns the room for figures that are worked out from the entries as they are now.
func (db *DB) Sums() Sums { return Sums{db, db.edition, db.forgets} }

// Load returns the cache, or nil if there is none or it cannot be read.
func (s Sums) Load() []byte {
	var data blob
	if err := s.db.hasty.QueryRowContext(context.Background(), "SELECT data FROM sums").Scan(&data); err != nil || !isSealed(data) {
		return nil
	}
	return data[:len(data)-checksumSize]
}

// Store replaces the cache, unless something could not be read or has been erased since the entries
// were loaded. A failure costs only time, so it is not reported.
func (s Sums) Store(data []byte) {
	if s.db.unlocked || s.db.Fault() != nil {
		return
	}
	defer s.db.forgetHasty()
	ctx := context.Background()
	_ = s.db.transact(ctx, nil, func(tx *sql.Tx) error {
		w := &writer{db: s.db, tx: tx, statements: map[string]*sql.Stmt{}}
		edition, err := indexEdition(ctx, tx)
		erasing := w.hasNote(ctx, Note{Kind: NoteErased}) || w.hasNote(ctx, Note{Kind: NoteNoExcerpts})
		if err == nil && edition == s.edition && !erasing && w.number(ctx, "SELECT count(*) FROM forgotten") == int64(s.forgets) {
			w.exec(ctx, "REPLACE INTO sums (id, data) VALUES (1, ?)", seal(data))
		}
		return w.err
	})
}

// Revision returns a number that differs whenever any of some entries does, or 0 if one is not stored.
func Revision(entries []*Entry) uint64 {
	var described []byte
	for _, e := range entries {
		if !e.Stored() {
			return 0
		}
		described = binary.LittleEndian.AppendUint64(binary.AppendVarint(described, e.row), e.bodySum)
	}
	return xxhash.Sum64(described)
}
