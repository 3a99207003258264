package codex

import (
	"errors"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

var errNoThreadID = errors.New("the record names no thread")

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
type titles struct{ threadIndex }

func beginTitles(_ format.Source, t *transcript.Transcript, _ []byte) (format.Parser[title], error) {
	return titles{indexThreads(t)}, nil
}

func (titles) Decode(c *jsonl.Cursor, r *title) error {
	if r.decode(c); r.id.IsZero() {
		return errNoThreadID
	}
	return nil
}

func (p titles) Fold(r *title, _ int) {
	t := p.threadNamed(r.id.String())
	t.Title = format.AddExcerpt(t, r.name.Bytes(), format.SummaryLength)
	t.Sidecar, t.Named = true, t.Title != 0
}

func (titles) Save() ([]byte, error) { return nil, nil }

// A threadIndex finds the threads of a source that holds many.
type threadIndex struct {
	transcript *transcript.Transcript
	byID       map[string]*transcript.Thread
}

func indexThreads(t *transcript.Transcript) threadIndex {
	index := threadIndex{transcript: t, byID: map[string]*transcript.Thread{}}
	for _, thread := range t.Threads {
		index.byID[thread.ID] = thread
	}
	return index
}

// threadNamed returns the thread with this id, adding it if it is new.
func (x threadIndex) threadNamed(id string) *transcript.Thread {
	t := x.byID[id]
	if t == nil {
		t = &transcript.Thread{Agent: agentName, ID: id}
		x.byID[id], x.transcript.Threads = t, append(x.transcript.Threads, t)
	}
	return t
}
