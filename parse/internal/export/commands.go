package export

import (
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// A commit and a launch are what a shell command did. Each is dropped if its tool's record was lost.
type (
	commit struct {
		place
		Tool *int32 `json:"tool"`
		SHA  string `json:"sha"`
	}
	launch struct {
		place
		Tool     *int32 `json:"tool"`
		Agent    string `json:"agent"`
		Detached bool   `json:"detached,omitempty"`
		Ended    moment `json:"ended,omitempty"`
	}
)

func (w *writer) commit(at place, c *transcript.Commit) commit {
	return commit{place: at, Tool: reference(c.Tool), SHA: c.SHA}
}

func (d *commit) decode(record []byte) error { return format.Unmarshal(record, d) }

func (d *commit) addTo(r *reader) {
	t := r.threadOf(d.place)
	if tool := indexInto(t.Tools, d.Tool); tool != transcript.None {
		t.Commits = append(t.Commits, transcript.Commit{Tool: tool, SHA: d.SHA})
	}
}

func (w *writer) launch(at place, l *transcript.Launch) launch {
	return launch{place: at, Tool: reference(l.Tool), Agent: l.Agent, Detached: l.Detached, Ended: moment(l.Ended)}
}

func (d *launch) decode(record []byte) error { return format.Unmarshal(record, d) }

func (d *launch) addTo(r *reader) {
	t := r.threadOf(d.place)
	if tool := indexInto(t.Tools, d.Tool); tool != transcript.None {
		t.Launches = append(t.Launches, transcript.Launch{Tool: tool, Agent: d.Agent, Detached: d.Detached, Ended: transcript.Time(d.Ended)})
	}
}
