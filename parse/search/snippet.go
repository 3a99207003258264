package search

import (
	"strings"
	"unicode"

	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/mask"
	"github.com/convo/convo/parse/transcript"
)

// How many characters a snippet holds before a match, of it, and after it.
const (
	leadLength  = 30
	matchLength = 200
	trailLength = 80
)

// Snippet returns the first match in a message with the words around it, on one line, or "" if there is none.
func (p *Pattern) Snippet(m transcript.Message) string {
	if holdsEscapes(&m) {
		if snippet := p.decodedSnippet(m.Text); snippet != "" {
			return snippet
		}
	}
	return p.snippetOf(m.Text)
}

// decodedSnippet masks JSON before it is decoded as well as after, since a decoded quote could end a credential early.
func (p *Pattern) decodedSnippet(text string) string {
	decoded := jsonl.Unescape(text)
	if _, mayMatch := p.clueIn(decoded); !mayMatch {
		return ""
	}
	if masked := mask.Text(text); masked != text {
		decoded = jsonl.Unescape(masked)
	}
	return p.snippetOf(decoded)
}

// holdsEscapes tells a tool's arguments, and a result that is JSON, where they have a backslash.
func holdsEscapes(m *transcript.Message) bool {
	isJSON := m.Kind == transcript.MessageToolCall ||
		m.Kind == transcript.MessageToolResult && (strings.HasPrefix(m.Text, "{") || strings.HasPrefix(m.Text, "["))
	return isJSON && strings.Contains(m.Text, `\`)
}

// snippetOf masks and searches ever longer beginnings of a text, since a common word is found early.
func (p *Pattern) snippetOf(text string) string {
	clue, mayMatch := p.clueIn(text)
	if !mayMatch {
		return ""
	}
	// margin is what masking needs to see of the rest, to judge a credential that the end cuts.
	const margin = 256
	for length := clue + 2*trailLength; length+margin < len(text); length *= 8 {
		head := string(mask.AppendHead(nil, []byte(text[:length+margin]), length))
		// Close to the cut, an expression could take it for the end of the text.
		if from, to, found := p.Index(head); found && forward(head, to, trailLength+1) < len(head) {
			return around(head, from, to)
		}
	}
	text = mask.Text(text)
	if from, to, found := p.Index(text); found {
		return around(text, from, to)
	}
	return ""
}

// around cuts out a match with its surroundings, between words where it can. It is never empty.
func around(text string, from, to int) string {
	const ellipsis = "…"
	to = min(to, forward(text, from, matchLength))
	start, end := back(text, from, leadLength), forward(text, to, trailLength)
	var before, after string
	if space := strings.IndexFunc(text[start:from], unicode.IsSpace); start > 0 && space >= 0 {
		start += space
	} else {
		start = startOfPath(text, start)
	}
	if start > 0 {
		before = ellipsis
	}
	if end < len(text) {
		if after = ellipsis; strings.ContainsFunc(text[to:end], unicode.IsSpace) {
			end = to + strings.LastIndexFunc(text[to:end], unicode.IsSpace)
		}
	}
	// A single word would be returned as a part of the text, and keep all of that in memory.
	words := strings.Clone(strings.Join(strings.Fields(text[start:end]), " "))
	if words == "" {
		return ellipsis
	}
	return before + words + after
}

// startOfPath moves a cut that falls inside a path back to the path's start. A page hides home
// folders, and would not know the rest of one that was cut.
func startOfPath(text string, cut int) int {
	const longestPath = 300
	reach := max(0, cut-longestPath)
	start := reach + strings.LastIndexAny(text[reach:cut], " \t\n\"'`") + 1
	if start == reach && reach > 0 || !strings.ContainsAny(text[start:cut], `/\`) {
		return cut
	}
	return start
}
