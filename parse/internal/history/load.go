package history

import (
	"cmp"
	"context"
	"errors"

	"github.com/convo/convo/parse/internal/index"
	"github.com/convo/convo/parse/transcript"
)

// smallHistory is the size up to which checking every page on opening costs next to nothing.
const smallHistory = 2 << 20

// Loaded is what a history holds, once any work that an earlier run left unfinished is done.
type Loaded struct {
	index.Contents
	// DB is nil if no file could be opened.
	DB *index.DB
	// Unerased are forgotten conversations that the entries may still hold.
	Unerased []transcript.Key
	// warnings are those that are not stored as notes.
	warnings []string
	// writeError is why the unfinished work could not be stored. The contents are then what they
	// would be if it had been, and nothing more may be written.
	writeError error
}

// load reads the history. Those of the known entries that it still holds are not read again.
func (h *History) load(ctx context.Context, known []*index.Entry) (*Loaded, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	l, err := h.loadOnce(ctx, known)
	// Finishing an erasure reads more of the file than loading does, and so may meet damage of its own.
	if errors.Is(l.writeError, index.ErrDamaged) && h.db != nil {
		h.damage = l.writeError
		l, err = h.loadOnce(ctx, nil)
	}
	l.DB = h.db
	h.writeError = cmp.Or(l.writeError, h.writeError)
	return l, err
}

func (h *History) loadOnce(ctx context.Context, known []*index.Entry) (*Loaded, error) {
	l := new(Loaded)
	if h.path == "" {
		return l, errNoDataDir
	}
	var err error
	if l.Contents, err = h.read(ctx, known); errors.Is(err, index.ErrDamaged) {
		err = h.setAside(ctx, l, err)
	}
	if errors.Is(err, index.ErrBusy) {
		l.Contents, err = h.readUnlocked(ctx)
	}
	unsalvaged := index.Unsalvaged(h.path)
	if err != nil && (len(unsalvaged) == 0 || errors.Is(err, index.ErrNewer)) {
		return l, err
	}
	l.writeError = cmp.Or(l.writeError, err, l.Unindexed)
	for _, aside := range unsalvaged {
		h.salvage(ctx, l, aside)
	}
	h.compareForgotten(l)
	h.agreeOnExcerpts(ctx, l)
	h.redactEntries(ctx, l)
	h.finishErasure(ctx, l)
	return l, ctx.Err()
}

// store writes changes unless that has failed before, and reports whether the history accepted them all.
func (h *History) store(ctx context.Context, l *Loaded, changes ...index.Change) bool {
	if l.writeError != nil {
		return false
	}
	var refused bool
	refused, l.writeError = h.db.Write(ctx, changes)
	return l.writeError == nil && !refused
}

// reload brings l up to date with what was stored, unless some of that failed.
func (h *History) reload(ctx context.Context, l *Loaded) {
	if l.writeError != nil {
		return
	}
	var contents index.Contents
	if contents, l.writeError = h.db.Load(ctx, l.Entries); l.writeError == nil {
		l.Contents, l.writeError = contents, contents.Unindexed
	}
}

// takeWarnings returns the history's warnings. They are given once, unless keep asks that a later
// run give them too.
func (h *History) takeWarnings(ctx context.Context, l *Loaded, keep bool) []string {
	warnings, notes := l.warnings, l.NotesOf(index.NoteWarning)
	for _, note := range notes {
		warnings = append(warnings, note.Text)
	}
	if len(notes) > 0 && !keep {
		h.store(ctx, l, index.Change{Dismiss: notes})
	}
	return warnings
}

func (h *History) read(ctx context.Context, known []*index.Entry) (contents index.Contents, err error) {
	if h.db != nil && (h.db.Replaced() || h.db.Unlocked()) {
		h.reopen()
	}
	opening := h.db == nil
	switch {
	case opening:
		if h.db, err = index.New(h.path); err != nil {
			return contents, err
		}
	case h.damage != nil || errors.Is(h.db.Fault(), index.ErrDamaged):
		return contents, cmp.Or(h.damage, h.db.Fault())
	}
	contents, err = h.db.Load(ctx, known)
	if err == nil && opening && h.db.Size() <= smallHistory {
		err = h.db.Verify(ctx)
	}
	if err != nil {
		return index.Contents{}, err
	}
	return contents, nil
}

// readUnlocked reads past a lock, so that sessions without a file still count.
func (h *History) readUnlocked(ctx context.Context) (contents index.Contents, err error) {
	h.reopen()
	if h.db, err = index.NewUnlocked(h.path); err != nil {
		return contents, err
	}
	return h.db.Load(ctx, nil)
}

// markDamaged has the next load set a file aside.
func (h *History) markDamaged(db *index.DB, damage error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if db == h.db {
		h.damage = damage
	}
}

// reopen has the next read open the file anew. The old handle stays open for transcripts that use it.
func (h *History) reopen() {
	if h.db != nil {
		h.earlier = append(h.earlier, h.db)
	}
	h.db, h.damage = nil, nil
}

func (h *History) closeEarlier() (err error) {
	for _, db := range h.earlier {
		err = cmp.Or(err, db.Close())
	}
	h.earlier = nil
	return err
}
