// Package pi reads the session format of the pi coding agent, which its forks write too.
//
// A session is a file of entries that form a tree. Every branch was billed, so all are read, in the
// order in which they were written, with a rewind wherever an entry does not follow the one before.
package pi

import (
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// Format returns the format of the sessions that an agent writes in this dialect.
func Format(w format.Writer) format.Format {
	begin := func(src format.Source, t *transcript.Transcript, saved []byte) (format.Parser[entry], error) {
		return resume(&parser{writer: w, src: src, out: t}, saved)
	}
	return w.Writes("pi", format.Format{Name: w.Agent, Version: 3, Recognises: recognises, Records: format.Parse[entry](begin)})
}

func recognises(p format.Probe) bool {
	var e struct {
		Type      string `json:"type"`
		ID        string `json:"id"`
		Timestamp string `json:"timestamp"`
	}
	if p.Record == nil || format.Unmarshal(p.Record, &e) != nil || e.Timestamp == "" {
		return false
	}
	if e.Type == "session" {
		return e.ID != "" && format.HasField(p.Record, "cwd")
	}
	return e.ID != "" && format.HasField(p.Record, "parentId") &&
		format.HasField(p.Record, "message", "modelId", "thinkingLevel", "summary", "usage", "targetId", "customType")
}
