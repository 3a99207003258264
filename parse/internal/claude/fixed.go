package claude

import (
	"slices"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// A shape is what heads every prompt: the system prompt and the tool definitions by MCP server.
type shape struct {
	system int
	tools  []piece
}

func decodeShape(c *jsonl.Cursor) *shape {
	s := new(shape)
	for key := range c.Fields() {
		switch string(key) {
		case "system", "systemPrompt":
			for range c.Items() {
				if c.Peek() == jsonl.KindString {
					s.system += c.String().Size
				} else {
					s.system += field(c, "text").Size
				}
			}
		case "tools":
			for range c.Items() {
				// A deferred definition enters the prompt where it is loaded, and is logged there.
				if definition, deferred := decodeDefinition(c); !deferred {
					s.tools = addPiece(s.tools, definition)
				}
			}
		}
	}
	return s
}

func decodeDefinition(c *jsonl.Cursor) (definition piece, deferred bool) {
	definition.part = transcript.PartToolDefinitions
	wrapped := 0
	for key := range c.Fields() {
		switch string(key) {
		case "name":
			name := c.String().String()
			definition.label = format.MCPServer(name)
			definition.size += keyWeight(key) + len(name)
		case "defer_loading":
			deferred = c.Bool()
		case "schema":
			// A snapshot has the definition as it was sent here, and repeats parts of it alongside.
			wrapped = weigh(c)
		default:
			definition.size += keyWeight(key) + weigh(c)
		}
	}
	if wrapped > 0 {
		definition.size = wrapped
	}
	return definition, deferred
}

// fixedSizes are the sizes of the shape that was last logged.
type fixedSizes struct {
	System int            `json:"system,omitempty"`
	Tools  map[string]int `json:"tools,omitempty"`
	// Sent is true once the sizes are from a request. A snapshot words things a little differently,
	// so only requests are compared with each other.
	Sent bool `json:"sent,omitempty"`
}

// foldShape takes the shape of a request that was sent, or of a snapshot.
func (c *conversation) foldShape(s *shape, sent bool) {
	known := &c.Fixed
	if sent && len(s.tools) == 0 && len(known.Tools) > 0 {
		return // a side request, such as the one for a title
	}
	compare := sent && known.Sent
	switch system := (piece{part: transcript.PartSystem, size: s.system}); {
	case s.system == 0:
	case known.System == 0:
		c.prepend([]piece{system})
	case compare:
		c.change(system, known.System)
	}
	switch {
	case len(known.Tools) == 0:
		c.prepend(s.tools)
	case compare:
		c.changeTools(s.tools)
	}

	if sent && s.system > 0 || known.System == 0 {
		known.System = s.system
	}
	if sent || len(known.Tools) == 0 {
		known.Tools = make(map[string]int, len(s.tools))
		for _, p := range s.tools {
			known.Tools[p.label] = p.size
		}
	}
	known.Sent = known.Sent || sent
}

func (c *conversation) changeTools(tools []piece) {
	kept := 0
	for _, p := range tools {
		before, existed := c.Fixed.Tools[p.label]
		if existed {
			kept++
		}
		c.change(p, before)
	}
	if kept < len(c.Fixed.Tools) {
		c.arrive(piece{part: transcript.PartToolDefinitions}, transcript.Fixed|transcript.Changed)
	}
}

func (c *conversation) change(now piece, before int) {
	if now.size != before {
		now.size = max(0, now.size-before)
		c.arrive(now, transcript.Fixed|transcript.Changed)
	}
}

// prepend puts pieces at the head of the first prompt. They are logged later than that: after the
// typed text, and in a snapshot after the first reply.
func (c *conversation) prepend(pieces []piece) {
	t := c.thread
	head := make([]transcript.Arrival, len(pieces))
	for i, p := range pieces {
		head[i] = transcript.Arrival{Bytes: clamp(p.size), Ref: t.AddLabel(p.label), Part: p.part, Flags: transcript.Fixed}
	}
	if len(head) == 0 {
		return
	}
	t.Arrivals = slices.Insert(t.Arrivals, 0, head...)
	shift := clamp(len(head))
	if c.Command != nil {
		c.Command.Turn.At.Arrivals += shift
	}
	for i := range t.Turns {
		t.Turns[i].At.Arrivals += shift
	}
	for i := range t.Compactions {
		t.Compactions[i].At.Arrivals += shift
		t.Compactions[i].Keep.Arrivals += shift
	}
	for i := range t.Clearings {
		t.Clearings[i].At.Arrivals += shift
	}
	for i := range t.Rewinds {
		t.Rewinds[i].At.Arrivals += shift
		t.Rewinds[i].To.Arrivals += shift
	}
}
