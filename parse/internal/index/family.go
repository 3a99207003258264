package index

import (
	"context"
	"database/sql"
	"slices"
)

// Families sorts entries into groups that share no key, and leaves out those without threads. The
// groups, and the entries in each, keep the order that they are given in. Entries that are not
// stored are looked up in db, which may be nil if none is.
func Families(ctx context.Context, db *DB, entries []*Entry) [][]*Entry {
	entries = slices.DeleteFunc(slices.Clone(entries), func(e *Entry) bool { return e.Threads == 0 })
	familiesOf, err := linkUnindexed(ctx, db, entries)
	if err != nil {
		// One family for all costs memory, but counts no call twice.
		return [][]*Entry{entries}
	}
	// Each entry points to an earlier one of its group, or to itself if it is the first.
	leaders, firstWith := make([]int32, len(entries)), make(map[familyID]int32, len(entries))
	firstOf := func(i int32) int32 {
		for ; leaders[i] != i; i = leaders[i] {
			leaders[i] = leaders[leaders[i]]
		}
		return i
	}
	for i := range int32(len(entries)) {
		leaders[i] = i
		for _, family := range familiesOf(entries[i]) {
			if other, met := firstWith[family]; met {
				a, b := firstOf(i), firstOf(other)
				leaders[max(a, b)] = min(a, b)
			} else {
				firstWith[family] = i
			}
		}
	}
	groups := make([][]*Entry, len(entries))
	for i, e := range entries {
		first := firstOf(int32(i))
		groups[first] = append(groups[first], e)
	}
	return slices.DeleteFunc(groups, func(group []*Entry) bool { return group == nil })
}

// linkUnindexed returns the families of any of the entries. For one that is not indexed, they are
// those that it would be stored with.
func linkUnindexed(ctx context.Context, db *DB, entries []*Entry) (func(*Entry) []familyID, error) {
	unindexed := slices.DeleteFunc(slices.Clone(entries), func(e *Entry) bool { return e.families != nil })
	l := newLinker(unindexed)
	if len(unindexed) > 0 && len(unindexed) < len(entries) {
		if db == nil {
			return nil, ErrReplaced
		}
		err := db.view(ctx, func(tx *sql.Tx) error {
			_, _, err := l.readLog(ctx, tx)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	linked := make(map[*Entry][]familyID, len(unindexed))
	for i, e := range unindexed {
		linked[e], l.log = l.link(i), nil
	}
	return func(e *Entry) []familyID {
		if e.families != nil {
			return e.families
		}
		return linked[e]
	}, nil
}

// Successors returns the entries that have taken the place of some that were replaced: all that the
// history has by now in their families, but for those that the caller has.
func Successors(ctx context.Context, replaced, had []*Entry) (successors []*Entry, err error) {
	db, families, names, rows := replaced[0].db, make(map[familyID]bool), make(map[Name]bool), make(map[int64]bool)
	oldest := replaced[0].row
	for _, e := range replaced {
		oldest, names[e.Name] = min(oldest, e.row), true
		for _, family := range e.families {
			families[family] = true
		}
	}
	for _, e := range had {
		rows[e.row] = true
	}
	err = db.view(ctx, func(tx *sql.Tx) error {
		successors, err = db.decodeHeaders(ctx, tx, "SELECT id, data FROM headers WHERE id > ?", oldest)
		return err
	})
	return slices.DeleteFunc(successors, func(e *Entry) bool {
		related := names[e.Name] || slices.ContainsFunc(e.families, func(family familyID) bool { return families[family] })
		return !related || rows[e.row] || e.Threads == 0
	}), err
}
