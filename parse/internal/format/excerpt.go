package format

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/convo/convo/parse/mask"
	"github.com/convo/convo/parse/transcript"
)

// The longest excerpts that a transcript keeps, in bytes.
const (
	// SummaryLength is for a tool's argument, a title and a subagent's description.
	SummaryLength = 120
	// PromptLength is for a prompt and for a turn's reply.
	PromptLength = 240
	// AnswerLength is for a subagent's final answer.
	AnswerLength = 2000
)

// Excerpt returns a copy of text without surrounding space, with its credentials masked, and cut
// between characters to at most limit bytes. A cut excerpt ends in an ellipsis.
//
// A caller that has only the beginning of a text must give [ExcerptMargin] bytes more than limit.
func Excerpt(text []byte, limit int) []byte { return appendExcerpt(nil, text, limit) }

// ExcerptMargin is how much is needed beyond an excerpt's end, to make up for leading space and to
// tell a credential that the end cuts.
const ExcerptMargin = 64

// Head returns as much of a text as its excerpt depends on.
func Head(text string, limit int) string {
	text = strings.TrimSpace(text)
	return text[:min(len(text), limit+ExcerptMargin)]
}

// AddExcerpt keeps the [Excerpt] of text among a thread's texts.
func AddExcerpt(t *transcript.Thread, text []byte, limit int) transcript.Text {
	var room [PromptLength]byte
	return t.Texts.Add(appendExcerpt(room[:0], text, limit))
}

func appendExcerpt(dst, text []byte, limit int) []byte {
	const ellipsis = "…"
	text = bytes.TrimSpace(text)
	if len(text) <= limit {
		return mask.AppendHead(dst, text, len(text))
	}
	end := limit - len(ellipsis)
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return append(mask.AppendHead(dst, text, end), ellipsis...)
}
