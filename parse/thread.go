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
// one transcript for each. Of the options, those with which they were loaded, only FS, Workers and Shorten count.
//
// A transcript whose source is missing or unreadable comes back with the same facts and Gone set.
// One from standard input or a pipe comes back as it is.
func Thread(ctx context.Context, opts Options, loaded []*transcript.Transcript) ([]*transcript.Transcript, error) {
	t := newTracker(Options{FS: opts.FS, Workers: opts.Workers, Detail: true, Shorten: opts.Shorten})
	t.parts = make(map[string]bool)
	var sources []find.Source
	rereadable := make(map[string]bool)
	for _, old := range loaded {
		t.parts[old.Part] = true
		if _, met := rereadable[old.Path]; met || old.Gone || old.Path == find.Stdin {
			continue
		}
		found, err := find.Sources(ctx, find.Query{Agents: t.query.Agents, Paths: []string{old.Path}, FS: opts.FS})
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if rereadable[old.Path] = !slices.ContainsFunc(found.Sources, isStream); rereadable[old.Path] {
			sources = append(sources, found.Sources...)
		}
	}
	if err := t.update(ctx, sources); err != nil {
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

// isStream reports whether a source can be read only once.
func isStream(source find.Source) bool {
	return source.Info != nil && source.Info.Mode&(fs.ModeNamedPipe|fs.ModeDevice|fs.ModeSocket) != 0
}
