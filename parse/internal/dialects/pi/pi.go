// Package pi reads the session format of the pi coding agent, which its forks write too.
//
// A session is a file of entries that form a tree. Every branch was billed, so all are read, in the
// order in which they were written, with a rewind wherever an entry does not follow the one before.
//
// The entries and fields that forks have added are read for every agent, since they mean nothing
// else to any. Where agents use the same field differently, a [Variant] has the agent's rule.
package pi

import (
	"bytes"
	"iter"

	"github.com/convo/convo/parse/internal/arguments"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// A Variant is an agent that writes this dialect. A rule that is left out is pi's.
type Variant struct {
	format.Writer
	// SessionOf returns the id of the session that a path names, for a file without a header and for
	// the source of a fork.
	SessionOf func(file string) string
	// ReadPrompt says what the text of a user message is.
	ReadPrompt func(text string) Prompt
	// ReadTool returns the tool that a call really uses, and its arguments.
	ReadTool func(name string, logged []byte) (string, arguments.Arguments)
	// NamesRuns is true if a subagent's file is named after the id of its run.
	NamesRuns bool
}

// A Prompt is what an agent makes of a user message.
type Prompt struct {
	// Text is the message without what the client wrapped around it.
	Text string
	// Schedule is the kind of schedule that sent the message. It is empty for any other message.
	Schedule string
	// IsTask is true for the message that starts a subagent.
	IsTask bool
}

// Format returns the format of the sessions that the agent writes as files.
func (v Variant) Format() format.Format {
	return v.Writes("pi", format.Format{Name: v.Agent, Version: 5, Recognises: recognises, Records: v.records()})
}

func (v Variant) records() format.Records {
	if v.SessionOf == nil {
		v.SessionOf = sessionOf
	}
	if v.ReadPrompt == nil {
		v.ReadPrompt = func(text string) Prompt { return Prompt{Text: text} }
	}
	if v.ReadTool == nil {
		v.ReadTool = func(name string, logged []byte) (string, arguments.Arguments) { return name, arguments.Read(logged) }
	}
	return format.Parse[entry](func(src format.Source, t *transcript.Transcript, saved []byte) (format.Parser[entry], error) {
		return resume(&parser{writer: &v, src: src, out: t}, saved)
	})
}

func recognises(p format.Probe) bool {
	var e struct {
		Type      string `json:"type"`
		ID        string `json:"id"`
		Timestamp string `json:"timestamp"`
	}
	if p.Record == nil || format.Unmarshal(p.Record, &e) != nil {
		return false
	}
	switch {
	case e.Type == "title":
		return format.HasField(p.Record, "pad")
	case e.ID == "" || e.Timestamp == "":
		return false
	case e.Type == "session":
		return format.HasField(p.Record, "cwd")
	}
	return format.HasField(p.Record, "parentId") &&
		format.HasField(p.Record, "message", "modelId", "thinkingLevel", "summary", "usage", "targetId", "customType")
}

// Opening yields the type and the text of each whole entry of the first session in head, which is the
// beginning of a file. An agent looks there for signs that the file is its own.
func Opening(head []byte) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		begun := false
		for start := bytes.IndexByte(head, '{'); start >= 0; start = bytes.IndexByte(head, '{') {
			c := jsonl.NewCursor(head[start:])
			record := c.Raw()
			if c.Err() != nil {
				_, head, _ = bytes.Cut(head[start:], []byte("\n"))
				continue
			}
			kind := format.TextField(record, "type")
			if begun && (kind == "session" || kind == "title") || !yield(kind, record) {
				return
			}
			head, begun = head[start+c.Offset():], kind != "title"
		}
	}
}
