package index

import (
	"context"
	"database/sql"
	"fmt"
)

// Verify checks the whole of a loaded history, with the bodies, pages and keys that a load leaves unread.
func (db *DB) Verify(ctx context.Context) error {
	return db.view(ctx, func(tx *sql.Tx) error {
		var verdict string
		if err := tx.QueryRowContext(ctx, "PRAGMA integrity_check(1)").Scan(&verdict); err != nil {
			return err
		}
		if verdict != "ok" {
			return fmt.Errorf("%w: SQLite's integrity check fails", ErrDamaged)
		}
		if err := db.verifyBodies(ctx, tx); err != nil || db.edition == 0 {
			return err
		}
		return verifyIndex(ctx, tx)
	})
}

func (db *DB) verifyBodies(ctx context.Context, tx *sql.Tx) error {
	pages := make(map[int64]page)
	err := db.eachBody(ctx, tx, func(e *Entry) error {
		for p := range e.poolPages {
			pages[p.row] = p
		}
		return nil
	})
	if err != nil {
		return err
	}
	return eachRow(ctx, tx, func(row int64, data blob) error {
		if p, used := pages[row]; used && !p.begins(data) {
			return errChecksum
		}
		return nil
	}, "SELECT id, data FROM pages")
}

func verifyIndex(ctx context.Context, tx *sql.Tx) error {
	var unmatched int
	err := tx.QueryRowContext(ctx, "SELECT count(*) FROM entries FULL JOIN headers USING (id) WHERE entries.id IS NULL OR headers.id IS NULL").Scan(&unmatched)
	if err == nil && unmatched > 0 {
		return errMalformed
	}
	if err == nil {
		_, _, err = newLinker(nil).readLog(ctx, tx)
	}
	return err
}
