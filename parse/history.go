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

const historyFile = "history.db"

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
	// noExcerpts is true if the options, or a convo that started later, turned excerpts off.
	noExcerpts   bool
	loadedBefore bool
}

// NewHistory returns the history in a folder, without touching it yet. A history that cannot be
// used never fails a [Load], whose result then has a [HistoryProblem].
func NewHistory(opts HistoryOptions) *History {
	h := &History{opts: opts, noExcerpts: opts.NoExcerpts}
	if opts.Dir != "" {
		h.path = filepath.Join(opts.Dir, historyFile)
	}
	return h
}

// Close closes the file. It returns an error if some excerpts or ids could not be fetched from it,
// and so read as empty.
func (h *History) Close() error {
	var err error
	if h.db != nil && h.db.Fault() != nil {
		err = fmt.Errorf("some excerpts and ids are missing from this answer, so run the command again: %w", h.db.Fault())
	}
	if errors.Is(err, index.ErrDamaged) {
		// The warning is kept for the next run too, since a status line's errors are not seen.
		ctx := context.Background()
		loaded, _ := h.load(ctx, nil)
		if warnings := h.takeWarnings(ctx, loaded, true); len(warnings) > 0 {
			err = fmt.Errorf("%w; %s", err, warnings[0])
		}
	}
	h.retire()
	return h.explain(cmp.Or(err, h.closeEarlier()))
}

// Rebuild reads again every source that the options lead to, and keeps what has no source.
func (h *History) Rebuild(ctx context.Context, opts Options) (*Result, error) {
	opts.History, opts.Paths, opts.FS, opts.Detail = h, nil, nil, false
	t := newTracker(opts)
	t.reread = true
	if err := t.scanAll(ctx); err != nil {
		return nil, err
	}
	if err := t.saver.outcome(ctx); err != nil {
		return nil, err
	}
	if err := t.saver.db.Scrub(ctx); err != nil {
		return nil, h.explain(err)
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
	if err == nil && loaded.db != nil && loaded.writeError == nil {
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
