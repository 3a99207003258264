package codex

import (
	"github.com/convo/convo/parse/internal/agents/codex/internal/wire"
	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// A title is one line of session_index.jsonl.
type title struct{ id, name jsonl.String }

func (r *title) decode(c *jsonl.Cursor) {
	*r = title{}
	for key := range c.Fields() {
		switch string(key) {
		case "id":
			r.id = c.String()
		case "thread_name":
			r.name = c.String()
		}
	}
}

func isTitleIndex(probe format.Probe) bool {
	var r title
	r.decode(jsonl.NewCursor(probe.Record))
	return !r.id.IsZero() && r.name.Raw != nil
}

// titles folds the index into a sidecar for each thread. A renamed thread has several lines.
type titles struct{ threads *build.Threads }

func beginTitles(src format.Source, t *transcript.Transcript, _ []byte) (format.Parser[title], error) {
	return titles{build.NewThreads(src, t, wire.Agent)}, nil
}

func (titles) Decode(c *jsonl.Cursor, r *title) error {
	if r.decode(c); r.id.IsZero() {
		return wire.ErrNoThreadID
	}
	return nil
}

func (p titles) Fold(r *title, _ int) {
	t := p.threads.Named(r.id.String())
	t.Title = t.ExcerptJSON(r.name, format.SummaryLength)
	t.Sidecar, t.Named = true, t.Title != 0
}

func (titles) Save() ([]byte, error) { return nil, nil }
