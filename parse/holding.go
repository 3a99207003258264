package parse

import (
	"slices"

	"github.com/convo/convo/parse/internal/index"
	"github.com/convo/convo/parse/transcript"
)

// A holding is all that is known of one path: what it says now, and what it no longer says.
type holding struct {
	entries []*index.Entry
	// failure is the outcome of the last read, if that failed. It is never stored, so the next
	// scan tries again.
	failure *transcript.Transcript
	// found is true if the last walk met the path.
	found bool
	// shown are the transcripts that were last handed out.
	shown []*transcript.Transcript
}

// live returns the entry of the file itself, as opposed to its parts and its past, or nil.
func (h *holding) live() *index.Entry {
	for _, e := range h.entries {
		if !e.Transcript.Gone && e.Name.Part.IsZero() {
			return e
		}
	}
	return nil
}

// liveParts returns the entries of a store's parts, by name.
func (h *holding) liveParts() map[index.Name]*index.Entry {
	parts := make(map[index.Name]*index.Entry)
	for _, e := range h.entries {
		if !e.Transcript.Gone && !e.Name.Part.IsZero() {
			parts[e.Name] = e
		}
	}
	return parts
}

func (h *holding) apply(change index.Change) {
	for _, old := range change.Drop {
		if i := slices.Index(h.entries, old); i >= 0 {
			h.entries = slices.Delete(h.entries, i, i+1)
		}
	}
	h.entries = append(h.entries, change.Add...)
}

// fail records a failed read. The same failure again is no news.
func (h *holding) fail(t *transcript.Transcript) {
	if h.failure == nil || len(t.Threads)+len(h.failure.Threads) > 0 || !slices.Equal(t.Problems, h.failure.Problems) {
		h.failure = t
	}
}

// news returns what differs from the last call. The transcripts that share a path, a part and
// Gone are given all together, and an empty one stands in for them if none is left.
func (h *holding) news(visible func(*index.Entry) bool) []*transcript.Transcript {
	var now []*transcript.Transcript
	for _, e := range h.entries {
		if t := e.Transcript; len(t.Threads)+len(t.Problems) > 0 && (h.found || visible(e)) {
			now = append(now, t)
		}
	}
	if h.failure != nil {
		now = append(now, h.failure)
	}
	before := h.shown
	if h.shown = now; len(before) == 0 {
		return now
	}
	if slices.Equal(before, now) {
		return nil
	}
	var news []*transcript.Transcript
	was, is := bySlot(before), bySlot(now)
	for at, group := range is {
		if !slices.Equal(group, was[at]) {
			news = append(news, group...)
		}
	}
	for at := range was {
		if is[at] == nil {
			news = append(news, &transcript.Transcript{Path: at.path, Part: at.part, Gone: at.gone})
		}
	}
	return news
}

type slot struct {
	path, part string
	gone       bool
}

func bySlot(transcripts []*transcript.Transcript) map[slot][]*transcript.Transcript {
	groups := make(map[slot][]*transcript.Transcript, len(transcripts))
	for _, t := range transcripts {
		at := slot{t.Path, t.Part, t.Gone}
		groups[at] = append(groups[at], t)
	}
	return groups
}
