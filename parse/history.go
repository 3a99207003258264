package parse

import (
	"context"
	"path/filepath"

	"github.com/convo/convo/parse/internal/find"
	"github.com/convo/convo/parse/internal/history"
	"github.com/convo/convo/parse/internal/index"
	"github.com/convo/convo/parse/transcript"
)

// HistoryProblem is the kind of the problem that a history raises when it cannot be read or written.
const HistoryProblem = "history"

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
// Families are read from it, and their transcripts fetch excerpts and ids from it, so it must stay
// open while they are used.
type History struct{ file *history.History }

// NewHistory returns the history in a folder, without touching it yet. A history that cannot be
// used never fails [Open], whose result then has a [HistoryProblem].
func NewHistory(opts HistoryOptions) *History {
	return &History{history.New(opts.Dir, opts.NoExcerpts)}
}

// Close closes the file. It returns an error if something that a report needed could not be read from it.
func (h *History) Close() error { return h.file.Close() }

// Rebuild is [Open], but reads every source again and compacts the file. It keeps what has no source.
func (h *History) Rebuild(ctx context.Context, opts Options) (*Corpus, error) {
	opts.History, opts.Paths, opts.FS, opts.Detail = h, nil, nil, false
	t := newTracker(opts)
	t.reread = true
	if err := t.scanAll(ctx); err != nil {
		return nil, err
	}
	if err := t.saver.Compact(ctx); err != nil {
		return nil, err
	}
	return t.corpus(ctx, t.visibleEntries()), nil
}

// A HistoryReport is what a history holds.
type HistoryReport struct {
	Path string
	// Size is that of the file, in bytes, and Version that of its format.
	Size    int64
	Version int
	// Corpus is all that it has, even from folders that are not searched now.
	Corpus *Corpus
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
	held, err := h.file.Inspect(ctx)
	report := HistoryReport{Path: h.file.Path(), Size: held.Size, SetAside: held.SetAside, WriteError: held.WriteError}
	if err != nil {
		return report, err
	}
	t := newTracker(Options{History: h})
	var entries []*index.Entry
	for _, e := range held.Entries {
		if e.Threads > 0 {
			t.classify(e)
			entries = append(entries, e)
		}
	}
	report.Version, report.Forgotten, report.Corpus = index.Version, len(held.Forgotten), newCorpus(ctx, t, held.DB, entries)
	return report, nil
}

// isAt reports whether a source is the history's own file.
func (h *History) isAt(source *find.Source) bool {
	if h == nil || filepath.Base(source.Path) != history.FileName {
		return false
	}
	return isSameFile(h.file.Path(), source.Path)
}

func historyProblems(warnings []string) (problems []transcript.Problem) {
	for _, warning := range warnings {
		problems = append(problems, transcript.Problem{Kind: HistoryProblem, Message: warning, Count: 1})
	}
	return problems
}
