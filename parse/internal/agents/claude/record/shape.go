package record

import (
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// A Shape is what heads every prompt: the system prompt and the tool definitions by MCP server.
type Shape struct {
	System int
	Tools  []Piece
}

func decodeShape(c *jsonl.Cursor) *Shape {
	s := new(Shape)
	for key := range c.Fields() {
		switch string(key) {
		case "system", "systemPrompt":
			for range c.Items() {
				if c.Peek() == jsonl.KindString {
					s.System += c.String().Size
				} else {
					s.System += field(c, "text").Size
				}
			}
		case "tools":
			for range c.Items() {
				// A deferred definition enters the prompt where it is loaded, and is logged there.
				if definition, deferred := decodeDefinition(c); !deferred {
					s.Tools = addPiece(s.Tools, definition)
				}
			}
		}
	}
	return s
}

func decodeDefinition(c *jsonl.Cursor) (definition Piece, deferred bool) {
	definition.Part = transcript.PartToolDefinitions
	wrapped := 0
	for key := range c.Fields() {
		switch string(key) {
		case "name":
			name := c.String().String()
			definition.Label = format.MCPServer(name)
			definition.Size += keyWeight(key) + len(name)
		case "defer_loading":
			deferred = c.Bool()
		case "schema":
			// A snapshot has the definition as it was sent here, and repeats parts of it alongside.
			wrapped = weigh(c)
		default:
			definition.Size += keyWeight(key) + weigh(c)
		}
	}
	if wrapped > 0 {
		definition.Size = wrapped
	}
	return definition, deferred
}
