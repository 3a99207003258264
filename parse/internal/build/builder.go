// Package build makes a [transcript.Thread], one record after another. It knows how the facts of a
// thread refer to each other, so that a parser only says what happened.
//
// There are two levels. The methods in steps.go each take one step of a conversation, such as a
// prompt or a tool's result, and record all that follows from it: the fact, its excerpt, what it
// adds to the context, and its whole text for display. Most parsers need little else. The methods
// in facts.go each add a single fact, for a parser that measures texts without decoding them.
//
// A builder keeps nothing that it cannot work out from its thread. So a parser that resumes saves
// only its own state, and calls [New] again on the stored thread.
package build

import (
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// A Builder adds to one thread. What it has no method for is set on the thread directly.
type Builder struct {
	*transcript.Thread
	// NoContext is set for a source that does not show what each call sent. No arrival is then recorded.
	NoContext bool

	src                 format.Source
	scratch             []byte
	calls, tools, turns keyIndex
	taken               [listCount]takenKeys
}

// New returns a builder that carries on from the end of t, which may be empty.
func New(src format.Source, t *transcript.Thread) *Builder { return &Builder{Thread: t, src: src} }

// TurnIndex returns the index of the latest turn, or [transcript.None] before the first.
func (b *Builder) TurnIndex() int32 { return int32(len(b.Turns)) - 1 }

// Turn returns the latest turn, or nil before the first.
func (b *Builder) Turn() *transcript.Turn {
	if len(b.Turns) == 0 {
		return nil
	}
	return &b.Turns[len(b.Turns)-1]
}

// Excerpt keeps the masked beginning of a text, of at most limit bytes, such as [format.PromptLength].
func (b *Builder) Excerpt(text string, limit int) transcript.Text {
	b.scratch = append(b.scratch[:0], format.Head(text, limit)...)
	return b.ExcerptBytes(b.scratch, limit)
}

// ExcerptBytes is [Builder.Excerpt] for bytes.
func (b *Builder) ExcerptBytes(text []byte, limit int) transcript.Text {
	return format.AddExcerpt(b.Thread, text, limit)
}

// ExcerptJSON is [Builder.Excerpt] for a JSON string, of which it decodes only what it needs.
func (b *Builder) ExcerptJSON(text jsonl.String, limit int) transcript.Text {
	b.scratch = text.Append(b.scratch[:0], limit+format.ExcerptMargin)
	return b.ExcerptBytes(b.scratch, limit)
}

// Showing reports whether whole texts are wanted. A parser asks before it decodes one only to show it.
func (b *Builder) Showing() bool { return b.src.Detail }

// Shows is [Builder.Showing] for one kind of message. A search wants only some kinds.
func (b *Builder) Shows(kind transcript.MessageKind) bool { return b.src.Shows(kind) }

// Show keeps a message of the latest turn for display, if its kind is wanted.
func (b *Builder) Show(m transcript.Message) {
	if b.Shows(m.Kind) {
		m.Turn = b.TurnIndex()
		b.Messages = append(b.Messages, b.src.Kept(m))
	}
}

// Note is [Builder.Show] for a message that belongs to no call and no tool use.
func (b *Builder) Note(at transcript.Time, kind transcript.MessageKind, name, text string) {
	b.Show(transcript.Message{Time: at, Kind: kind, Name: name, Text: text, Call: transcript.None, Tool: transcript.None})
}
