package parse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/convo/convo/parse/internal/find"
	"github.com/convo/convo/parse/internal/index"
	"github.com/convo/convo/parse/transcript"
)

const (
	historyFile = "history.db"
	// smallHistory is the size up to which checking every page on opening costs next to nothing.
	smallHistory = 2 << 20
)

// HistoryProblem is the kind of the problem that a history raises when it cannot be read or written.
const HistoryProblem = "history"

var errNoDataDir = errors.New("there is no folder to keep it in")

// HistoryOptions say where a history is and what it keeps.
type HistoryOptions struct {
	// Dir is the folder of its file. Both are created on first use.
	Dir string
	// NoExcerpts keeps prompts, replies, titles and commands out of it, and erases those that it has.
	NoExcerpts bool
}

// A History is the lasting record of what has been read. Any number of processes may share its
// file, but one History serves one call at a time.
//
// Transcripts that were loaded with it fetch their excerpts and ids from it, so it must stay open
// while they are used.
type History struct {
	opts HistoryOptions
	path string

	mu sync.Mutex
	db *index.DB
	// damage is why db must be set aside.
	damage     error
	writeError error
	// earlier are files that were replaced, and from which transcripts may still read.
	earlier []*index.DB
}

// NewHistory returns the history in a folder, without touching it yet. A history that cannot be
// used never fails a [Load], whose result then has a [HistoryProblem].
func NewHistory(opts HistoryOptions) *History {
	h := &History{opts: opts}
	if opts.Dir != "" {
		h.path = filepath.Join(opts.Dir, historyFile)
	}
	return h
}

// Close closes the file. It returns an error if some excerpts or ids could not be fetched from it,
// and so read as empty.
func (h *History) Close() error {
	if h.db == nil {
		return nil
	}
	var err error
	if fault := h.db.Fault(); fault != nil {
		err = fmt.Errorf("some excerpts and ids are missing from this answer, so run the command again: %w", fault)
		if errors.Is(fault, index.ErrDamaged) {
			if loaded, _ := h.load(context.Background(), nil); len(loaded.problems) > 0 {
				err = fmt.Errorf("%w; %s", err, loaded.problems[0].Message)
			}
		}
	}
	h.retire()
	for _, db := range h.earlier {
		err = cmp.Or(err, db.Close())
	}
	h.earlier = nil
	return h.explain(err)
}

// Rebuild reads again every source that the options lead to, and keeps what has no source.
func (h *History) Rebuild(ctx context.Context, opts Options) (*Result, error) {
	opts.History, opts.Paths, opts.FS, opts.Detail = h, nil, nil, false
	t := newTracker(opts)
	t.reread = true
	if err := t.scanAll(ctx); err != nil {
		return nil, err
	}
	if err := t.saver.scrub(ctx); err != nil {
		return nil, err
	}
	return t.news(), nil
}

// A HistoryReport is what a history holds.
type HistoryReport struct {
	Path string
	// Size is that of the file, in bytes, and Version that of its format.
	Size    int64
	Version int
	// Transcripts are all that it has, even from folders that are not searched now.
	Transcripts []*transcript.Transcript
	// Forgotten is how many conversations are kept out of it.
	Forgotten int
	// SetAside lists the files of earlier histories that were found damaged.
	SetAside []string
	// WriteError is why this History's last write failed, or nil.
	WriteError error
}

// Inspect checks the whole history and says what it holds. It reads no source. With an error, the
// report still has Path, Size and SetAside.
func (h *History) Inspect(ctx context.Context) (HistoryReport, error) {
	loaded, err := h.load(ctx, nil)
	if err == nil {
		if err = loaded.db.Verify(ctx, loaded.Entries); errors.Is(err, index.ErrDamaged) {
			h.condemn(loaded.db, err)
			loaded, err = h.load(ctx, nil)
		}
	}
	report := HistoryReport{Path: h.path, SetAside: index.SetAsideCopies(h.path), WriteError: h.writeError}
	if info, err := os.Stat(h.path); err == nil {
		report.Size = info.Size()
	}
	if err != nil {
		return report, h.explain(err)
	}
	report.Version, report.Forgotten = index.Version, len(loaded.Forgotten)
	agents := agents()
	for _, e := range loaded.Entries {
		if len(e.Transcript.Threads) > 0 {
			classify(agents, e.Transcript)
			report.Transcripts = append(report.Transcripts, e.Transcript)
		}
	}
	sortTranscripts(report.Transcripts)
	return report, nil
}

func (h *History) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("history %s: %w", h.path, err)
}

func historyProblem(message string) transcript.Problem {
	return transcript.Problem{Kind: HistoryProblem, Message: message, Count: 1}
}

// isAt reports whether a source is the history's own file.
func (h *History) isAt(source *find.Source) bool {
	if h == nil || filepath.Base(source.Path) != historyFile {
		return false
	}
	info, err := os.Stat(h.path)
	return err == nil && os.SameFile(info, source.Info)
}

type loadedHistory struct {
	index.Contents
	db       *index.DB
	problems []transcript.Problem
}

// load reads the history. A damaged one is set aside, and replaced with what can be saved of it.
func (h *History) load(ctx context.Context, known []*index.Entry) (loadedHistory, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	var loaded loadedHistory
	var err error
	if loaded.Contents, err = h.read(ctx, known); errors.Is(err, index.ErrDamaged) {
		if loaded.problems, err = h.replace(ctx, err); err == nil {
			loaded.Contents, err = h.read(ctx, nil)
		}
	}
	if errors.Is(err, index.ErrBusy) {
		loaded.Contents, err = h.readUnlocked(ctx)
	}
	if err == nil && h.opts.NoExcerpts {
		loaded.Contents, err = h.eraseExcerpts(ctx, loaded.Contents)
	}
	loaded.db = h.db
	return loaded, err
}

func (h *History) read(ctx context.Context, known []*index.Entry) (contents index.Contents, err error) {
	if h.db != nil && (h.db.Replaced() || h.db.Unlocked()) {
		h.retire()
	}
	opening := h.db == nil
	switch {
	case h.path == "":
		return contents, errNoDataDir
	case opening:
		if h.db, err = index.New(h.path); err != nil {
			return contents, err
		}
	case h.damage != nil || errors.Is(h.db.Fault(), index.ErrDamaged):
		return contents, cmp.Or(h.damage, h.db.Fault())
	}
	contents, err = h.db.Load(ctx, known)
	if err == nil && opening && h.db.Size() <= smallHistory {
		err = h.db.Verify(ctx, contents.Entries)
	}
	return contents, err
}

// readUnlocked reads past a lock, so that sessions without a file still count.
func (h *History) readUnlocked(ctx context.Context) (contents index.Contents, err error) {
	h.retire()
	if h.db, err = index.NewUnlocked(h.path); err != nil {
		return contents, err
	}
	return h.db.Load(ctx, nil)
}

// condemn has the next load set a file aside.
func (h *History) condemn(db *index.DB, damage error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if db == h.db {
		h.damage = damage
	}
}

func (h *History) retire() {
	if h.db != nil {
		h.earlier = append(h.earlier, h.db)
	}
	h.db, h.damage = nil, nil
}

// replace sets a damaged file aside, and starts a new one with what is sound in it.
func (h *History) replace(ctx context.Context, damage error) ([]transcript.Problem, error) {
	aside, err := h.db.SetAside()
	if err != nil {
		return nil, fmt.Errorf("%w, and cannot be set aside: %w", damage, err)
	}
	h.retire()
	if aside == "" {
		return nil, nil
	}
	problems := []transcript.Problem{historyProblem(fmt.Sprintf(
		"the history was set aside as %s (%v); a new one has what could be saved of it", filepath.Base(aside), damage))}
	if _, err := h.read(ctx, nil); err != nil {
		return problems, err
	}
	return problems, h.db.Salvage(ctx, aside)
}

// eraseExcerpts takes the excerpts out of entries that were stored before they were turned off.
func (h *History) eraseExcerpts(ctx context.Context, contents index.Contents) (index.Contents, error) {
	var changes []index.Change
	for _, e := range contents.Entries {
		if !e.NoExcerpts {
			bare := e.With(e.Transcript)
			bare.NoExcerpts = true
			changes = append(changes, index.Change{Drop: []*index.Entry{e}, Add: []*index.Entry{bare}})
		}
	}
	if len(changes) == 0 {
		return contents, nil
	}
	// What is refused now is erased by the next load.
	if _, err := h.db.Write(ctx, changes); err != nil {
		return contents, err
	}
	if err := h.db.Scrub(ctx); err != nil {
		return contents, err
	}
	return h.db.Load(ctx, nil)
}
