// Package history keeps the history's file usable, whatever has happened to it, and writes to it
// while sources are being read.
//
// Each load first finishes what an earlier run left undone: it salvages a damaged file, and erases
// text that may not be kept. If that cannot be stored, as on a full disk, it is done in memory and
// tried again by the next run. A history that fails never stops a report.
package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/convo/convo/parse/internal/index"
)

// FileName is that of the history. The files beside it have names that begin with it.
const FileName = "history.db"

// Attempts is how often a change is tried while other convos keep getting in first.
const Attempts = 5

var (
	errNoDataDir = errors.New("there is no folder to keep it in")
	errContended = errors.New("other convos kept changing the history; try again")
)

// A History is one run's hold on the file.
type History struct {
	path string
	// wantsNoExcerpts is the run's own setting.
	wantsNoExcerpts bool

	mu sync.Mutex
	db *index.DB
	// damage is why db must be set aside.
	damage     error
	writeError error
	// earlier are files that were replaced, and from which transcripts may still read.
	earlier []*index.DB
	// noExcerpts is true if this run, or a convo that started later, turned excerpts off.
	noExcerpts   bool
	loadedBefore bool
}

// New returns the history in a folder, without touching it yet.
func New(dir string, noExcerpts bool) *History {
	h := &History{wantsNoExcerpts: noExcerpts, noExcerpts: noExcerpts}
	if dir != "" {
		h.path = filepath.Join(dir, FileName)
	}
	return h
}

// Path returns that of the file, or "" if there is no folder for it.
func (h *History) Path() string { return h.path }

// Close closes the file. It returns an error if something could not be fetched from it.
func (h *History) Close() error {
	var err error
	if h.db != nil && h.db.Fault() != nil {
		err = fmt.Errorf("part of it could not be read for this answer, so run the command again: %w", h.db.Fault())
	}
	if errors.Is(err, index.ErrDamaged) {
		// The warning is kept for the next run too, since a status line's errors are not seen.
		ctx := context.Background()
		loaded, _ := h.load(ctx, nil)
		if warnings := h.takeWarnings(ctx, loaded, true); len(warnings) > 0 {
			err = fmt.Errorf("%w; %s", err, warnings[0])
		}
	}
	h.reopen()
	return h.explain(cmp.Or(err, h.closeEarlier()))
}

// A Report is what a history holds.
type Report struct {
	// Size is that of the file, in bytes.
	Size int64
	// SetAside lists the files of earlier histories that were found damaged.
	SetAside []string
	// WriteError is why this run's last write failed, or nil.
	WriteError error
	*Loaded
}

// Inspect checks the whole history and says what it holds. With an error, Loaded is nil.
func (h *History) Inspect(ctx context.Context) (Report, error) {
	loaded, err := h.load(ctx, nil)
	if err == nil && loaded.DB != nil && loaded.writeError == nil {
		if err = loaded.DB.Verify(ctx); errors.Is(err, index.ErrDamaged) {
			h.markDamaged(loaded.DB, err)
			loaded, err = h.load(ctx, nil)
		}
	}
	report := Report{SetAside: index.SetAsideCopies(h.path), WriteError: h.writeError}
	if info, err := os.Stat(h.path); err == nil {
		report.Size = info.Size()
	}
	if err == nil {
		report.Loaded = loaded
	}
	return report, h.explain(err)
}

func (h *History) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("history %s: %w", h.path, err)
}
