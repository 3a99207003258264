package parse

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/convo/convo/parse/internal/find"
	"github.com/convo/convo/parse/internal/history"
	"github.com/convo/convo/parse/internal/index"
	"github.com/convo/convo/parse/internal/reconcile"
	"github.com/convo/convo/parse/transcript"
)

// A familyReader fetches one family's transcripts from the history, whenever they are asked for.
//
// It holds no lock between two reads, so another convo may replace an entry meanwhile: typically a
// status line does, for the session that is running. The reader then takes the family as it is by now.
type familyReader struct {
	corpus  *Corpus
	entries []*index.Entry

	mu sync.Mutex
	// keeps is true for a family that is likely to be replaced, or has been. Its first reading is
	// kept, so that all parts of a report see the same calls.
	keeps bool
	kept  []*transcript.Transcript
}

func (r *familyReader) read() []*transcript.Transcript {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.kept != nil {
		return r.kept
	}
	opened, closed, err := r.corpus.tracker.openAll(r.entries)
	if err != nil {
		r.corpus.recovered.Store(true)
		r.keeps, opened = true, r.recover(opened, closed, err)
	}
	transcripts := make([]*transcript.Transcript, len(opened))
	for i, e := range opened {
		transcripts[i] = reconcile.Transcript(e)
	}
	if r.keeps {
		sortTranscripts(transcripts)
		r.kept = transcripts
	}
	return transcripts
}

// recover adds to the entries that could be opened whatever can stand in for those that could not.
// Reading has no context, since it happens wherever a report needs a family.
func (r *familyReader) recover(opened, closed []*index.Entry, err error) []*index.Entry {
	ctx, t := context.Background(), r.corpus.tracker
	for attempt := 1; attempt < history.Attempts && errors.Is(err, index.ErrReplaced); attempt++ {
		var successors []*index.Entry
		if successors, err = index.Successors(ctx, closed, opened); err == nil {
			successors, closed, err = t.openAll(successors)
			opened = append(opened, successors...)
		}
	}
	if err == nil {
		return opened
	}
	r.corpus.warn(fmt.Sprintf("part of the history could not be read (%v), so sessions without a file may be missing", err))
	return append(opened, t.readAgain(ctx, closed)...)
}

// readAgain reads the sources of entries that the history cannot give, as far as they exist.
func (t *tracker) readAgain(ctx context.Context, entries []*index.Entry) []*index.Entry {
	paths, wanted := make([]string, len(entries)), make(map[index.Name]bool, len(entries))
	for i, e := range entries {
		paths[i], wanted[e.Name] = e.Path, !e.Gone || wanted[e.Name]
	}
	// Both fail only if the context ends.
	found, _ := find.Sources(ctx, find.Query{Agents: t.query.Agents, Roots: paths})
	read, _ := t.readUnstored(ctx, found.Sources)
	return slices.DeleteFunc(read, func(e *index.Entry) bool { return !wanted[e.Name] || e.Threads == 0 })
}

// A modifiedSince picks the live entries whose files were written at or after a time, in nanoseconds.
type modifiedSince int64

func (m modifiedSince) includes(e *index.Entry) bool {
	return !e.Gone && e.Body == nil && e.Stat.Modified >= int64(m) && e.Stat.Modified != 0
}

// busySince picks the few files that were written last, which are those that may still be growing.
func busySince(entries []*index.Entry) modifiedSince {
	const busiest = 16
	// latest is sorted, and has the times of the busiest files so far.
	latest := make([]int64, busiest+1)
	for _, e := range entries {
		if !e.Gone && e.Stat.Modified > latest[0] {
			latest[0] = e.Stat.Modified
			slices.Sort(latest)
		}
	}
	// Taking only later ones leaves out files that all have one time, as after unpacking an archive.
	return modifiedSince(latest[0] + 1)
}
