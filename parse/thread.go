package parse

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/convo/convo/parse/internal/find"
	"github.com/convo/convo/parse/transcript"
)

// Thread reads the sources of some loaded transcripts again, with their whole texts, and returns
// one transcript for each. Of the options, those with which they were loaded, only FS, Workers, Kinds and Shorten count.
//
// A transcript whose source is missing or unreadable comes back with the same facts and Gone set.
// One from standard input or a pipe comes back as it is.
func Thread(ctx context.Context, opts Options, loaded []*transcript.Transcript) ([]*transcript.Transcript, error) {
	var names []SourceName
	for _, old := range loaded {
		if !old.Gone {
			names = append(names, SourceName{old.Path, old.Part})
		}
	}
	t := newDetailedTracker(opts)
	rereadable, err := t.readNamed(ctx, names)
	if err != nil {
		return nil, err
	}

	read := bySlot(t.visibleEntries())
	detailed := slices.Clone(loaded)
	for i, old := range loaded {
		if old.Gone || !rereadable[old.Path] || len(old.Threads) == 0 {
			continue
		}
		if now := read[slot{path: old.Path, part: old.Part}]; len(now) > 0 && now[0].Threads > 0 {
			detailed[i] = now[0].Transcript
		} else {
			detailed[i] = &transcript.Transcript{Path: old.Path, Part: old.Part, Gone: true, Threads: old.Threads}
		}
	}
	return detailed, nil
}

// A SourceName names a transcript: its path and, in a store, its part.
type SourceName struct{ Path, Part string }

// EachThread reads sources again as [Thread] does, but keeps none: each is given to take, on any
// goroutine, and then let go. It passes over those that are missing or can be read only once.
func EachThread(ctx context.Context, opts Options, names []SourceName, take func(*transcript.Transcript)) error {
	t := newDetailedTracker(opts)
	t.opts.Progress, t.take = opts.Progress, take
	_, err := t.readNamed(ctx, names)
	return err
}

func newDetailedTracker(opts Options) *tracker {
	return newTracker(Options{FS: opts.FS, Workers: opts.Workers, Detail: true, Kinds: opts.Kinds, Shorten: opts.Shorten})
}

// readNamed reads the named sources, and returns the paths that are no streams.
func (t *tracker) readNamed(ctx context.Context, names []SourceName) (rereadable map[string]bool, err error) {
	t.parts, rereadable = make(map[string]bool), make(map[string]bool)
	var sources []find.Source
	for _, name := range names {
		t.parts[name.Part] = true
		if _, met := rereadable[name.Path]; met || name.Path == find.Stdin {
			continue
		}
		found, err := find.Sources(ctx, find.Query{Agents: t.query.Agents, Paths: []string{name.Path}, FS: t.opts.FS})
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if rereadable[name.Path] = !slices.ContainsFunc(found.Sources, isStream); rereadable[name.Path] {
			sources = append(sources, found.Sources...)
		}
	}
	return rereadable, t.update(ctx, sources)
}

// isStream reports whether a source can be read only once.
func isStream(source find.Source) bool {
	return source.Info != nil && source.Info.Mode&(fs.ModeNamedPipe|fs.ModeDevice|fs.ModeSocket) != 0
}
