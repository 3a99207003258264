package parse

import (
	"slices"

	"github.com/convo/convo/parse/internal/index"
	"github.com/convo/convo/parse/transcript"
)

// A trackedFile is all that is known of one path: what it says now, and what it no longer says.
type trackedFile struct {
	entries []*index.Entry
	// failure is the outcome of the last read, if that failed. It is never stored, so the next
	// scan tries again.
	failure *index.Entry
	// found is true if the last walk met the path, and place is where it came among the sources.
	found bool
	place int32
	// shown are the entries whose transcripts a [Follower] last handed out.
	shown []*index.Entry
}

func fileKey(path string) transcript.Key { return index.NameOf(path, "").File }

// live returns the entry of the file itself, as opposed to its parts and its past, or nil.
func (f *trackedFile) live() *index.Entry {
	for _, e := range f.entries {
		if !e.Gone && e.Name.Part.IsZero() {
			return e
		}
	}
	return nil
}

// liveParts returns the entries of a store's parts, by name.
func (f *trackedFile) liveParts() map[index.Name]*index.Entry {
	parts := make(map[index.Name]*index.Entry)
	for _, e := range f.entries {
		if !e.Gone && !e.Name.Part.IsZero() {
			parts[e.Name] = e
		}
	}
	return parts
}

func (f *trackedFile) apply(change index.Change) {
	for _, old := range change.Drop {
		if i := slices.Index(f.entries, old.Original()); i >= 0 {
			f.entries = slices.Delete(f.entries, i, i+1)
		}
	}
	f.entries = append(f.entries, change.Add...)
}

// fail records a failed read. The same failure again is no change.
func (f *trackedFile) fail(t *transcript.Transcript) {
	if f.failure == nil || len(t.Threads)+f.failure.Threads > 0 || !slices.Equal(t.Problems, f.failure.Problems) {
		f.failure = index.NewEntry(index.Source{Name: index.NameOf(t.Path, t.Part)}, t)
	}
}

// appendVisible adds the entries that reports should have.
func (f *trackedFile) appendVisible(entries []*index.Entry, scope *scope) []*index.Entry {
	for _, e := range f.entries {
		if e.Threads+len(e.Problems) > 0 && (f.found || scope.includes(e)) {
			entries = append(entries, e)
		}
	}
	if f.failure != nil {
		entries = append(entries, f.failure)
	}
	return entries
}
