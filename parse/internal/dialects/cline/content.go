package cline

import (
	"strings"

	json "github.com/goccy/go-json"

	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// A Block is a part of a message, in the style of Anthropic's API.
type Block struct {
	// Type is "text", "thinking", "image", "tool_use" or "tool_result".
	Type string
	// Text is the text, or the reasoning.
	Text string
	// ID is that of a tool use, also in its result.
	ID, Name string
	// Input is a tool's arguments, and Result what it returned, as JSON.
	Input, Result json.RawMessage
	IsError       bool
}

// Content is the blocks of a message. A plain string is one block of text.
type Content []Block

// UnmarshalJSON passes over values of the wrong type, since models and providers have a hand in them.
func (content *Content) UnmarshalJSON(value []byte) error {
	c := jsonl.NewCursor(value)
	if *content = nil; c.Peek() == jsonl.KindString {
		*content = Content{{Type: "text", Text: c.String().String()}}
		return nil
	}
	for range c.Items() {
		var b Block
		for key := range c.Fields() {
			b.read(string(key), c)
		}
		*content = append(*content, b)
	}
	return nil
}

func (b *Block) read(field string, c *jsonl.Cursor) {
	switch field {
	case "type":
		b.Type = c.String().String()
	case "text", "thinking":
		b.Text = c.String().String()
	case "id", "tool_use_id":
		b.ID = c.String().String()
	case "name":
		b.Name = c.String().String()
	case "input":
		b.Input = append(b.Input, c.Raw()...)
	case "content":
		b.Result = append(b.Result, c.Raw()...)
	case "is_error":
		b.IsError = string(c.Raw()) == "true"
	}
}

// Flatten returns the text of the blocks, and what their images weigh.
func (content Content) Flatten() (text string, imageBytes int) {
	var texts []string
	for i := range content {
		switch b := &content[i]; b.Type {
		case "text":
			texts = append(texts, b.Text)
		case "image":
			imageBytes += transcript.ImageBytes
		}
	}
	return strings.Join(texts, "\n"), imageBytes
}

// ResultContent returns the blocks of a tool's result.
func (b *Block) ResultContent() (content Content) {
	_ = content.UnmarshalJSON(b.Result) // It never fails.
	return content
}

// Between returns the text after the first opening, up to the closing that follows it or else the end.
func Between(text, opening, closing string) string {
	_, text, _ = strings.Cut(text, opening)
	text, _, _ = strings.Cut(text, closing)
	return strings.TrimSpace(text)
}
