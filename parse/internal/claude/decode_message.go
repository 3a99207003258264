package claude

import (
	"bytes"

	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// A message is a prompt, some tool results, or some blocks of a reply.
type message struct {
	id, model, stop []byte
	key             transcript.Key
	// reusable is true if a gateway may have given the id to other replies too.
	reusable bool
	miss     transcript.MissCause
	usage    usage
	blocks   []block
	// last is kept from the lines that were decoded into this message before.
	last *lastUsage
}

type blockKind uint8

const (
	blockOther blockKind = iota
	blockText
	blockThinking
	blockImage
	blockToolUse
	blockToolResult
)

type block struct {
	kind   blockKind
	failed bool
	// text is a text or a thought, the first text of a result, or a tool's main argument.
	text jsonl.String
	// id and key are those of the tool use.
	id  []byte
	key transcript.Key
	// size and lines measure a result's text; size is also that of a tool's arguments.
	size, lines int
	// unwritten is what a result adds to the prompt beside its text, in bytes.
	unwritten int

	name                        []byte
	program, extension, subject string
	target                      uint32
	pull                        pullCommand
	// spawns is true for a tool use that asks for a new subagent, and task is the key of its prompt.
	// For a use that resumes or stops a subagent, task is the key of its id.
	spawns bool
	task   transcript.Key
	// whole is a result's text or a tool's arguments, when they are to be displayed.
	whole string
}

func (m *message) decode(c *jsonl.Cursor, detail bool) {
	for key := range c.Fields() {
		switch string(key) {
		case "id":
			m.id = text(c)
		case "model":
			m.model = text(c)
		case "stop_reason":
			m.stop = token(c)
		case "usage":
			if m.last == nil {
				m.last = new(lastUsage)
			}
			m.usage = m.last.decode(c)
		case "content":
			m.decodeContent(c, detail)
		case "diagnostics":
			m.miss = decodeMissCause(c)
		}
	}
}

// decodeMissCause passes over "previous_message_not_found" and "unavailable", which name no cause.
func decodeMissCause(c *jsonl.Cursor) (cause transcript.MissCause) {
	for key := range c.Fields() {
		if string(key) != "cache_miss_reason" {
			continue
		}
		switch string(field(c, "type").Bytes()) {
		case "tools_changed", "system_changed", "messages_changed":
			cause = transcript.MissContextChanged
		case "model_changed":
			cause = transcript.MissModelChanged
		}
	}
	return cause
}

func (m *message) decodeContent(c *jsonl.Cursor, detail bool) {
	if c.Peek() == jsonl.KindString {
		m.blocks = append(m.blocks, block{kind: blockText, text: c.String()})
		return
	}
	for range c.Items() {
		m.blocks = append(m.blocks, block{})
		b := &m.blocks[len(m.blocks)-1]
		if b.decode(c, detail); b.kind == blockOther {
			m.blocks = m.blocks[:len(m.blocks)-1]
		}
	}
}

// finishReply settles the key of an assistant record's call. Gateways may leave out either id.
func (m *message) finishReply(r *record) error {
	m.reusable, r.requestLink = len(m.id) > 0 && r.mayBeReused(), linkOf(r.requestID)
	if len(m.usage.region) == 0 && (bytes.HasPrefix(m.id, []byte("msg_bdrk_")) || bytes.HasPrefix(m.id, []byte("msg_vrtx_"))) {
		// Bedrock and Vertex AI charge more in a fixed region, and do not say whether they used one.
		m.usage.region = []byte("unlogged")
	}
	if len(m.id) == 0 {
		m.id = r.requestID
	}
	if len(m.id) == 0 {
		m.id = r.uuid
	}
	if len(m.id) == 0 && m.usage.logged {
		return errNoID
	}
	m.key = transcript.KeyOf(m.id)
	return m.usage.err
}

func (b *block) decode(c *jsonl.Cursor, detail bool) {
	var args arguments
	for key := range c.Fields() {
		switch string(key) {
		case "type":
			b.kind = blockKindOf(token(c))
		case "text", "thinking":
			b.text = c.String()
		case "id", "tool_use_id":
			b.id = text(c)
		case "name":
			b.name = text(c)
		case "is_error":
			b.failed = c.Bool()
		case "content":
			b.decodeResult(c, detail)
		case "input":
			if detail {
				raw := c.Raw()
				b.whole, b.size = compactJSON(raw), args.decode(jsonl.NewCursor(raw))
			} else {
				b.size = args.decode(c)
			}
		}
	}
	if len(b.id) > 0 {
		b.key = transcript.KeyOf(b.id)
	}
	if b.kind == blockToolUse {
		b.describe(&args)
	}
}

func blockKindOf(name []byte) blockKind {
	switch string(name) {
	case "text":
		return blockText
	case "thinking", "redacted_thinking":
		return blockThinking
	case "image", "document":
		return blockImage
	case "tool_use":
		return blockToolUse
	case "tool_result":
		return blockToolResult
	}
	return blockOther
}

func (b *block) decodeResult(c *jsonl.Cursor, detail bool) {
	var whole []byte
	add := func(s jsonl.String) {
		if b.size == 0 {
			b.text = s
		} else if detail {
			whole = append(whole, '\n')
		}
		b.size, b.lines = b.size+s.Size, b.lines+lineCount(s)
		if detail {
			whole = s.Append(whole, -1)
		}
	}
	if c.Peek() == jsonl.KindString {
		add(c.String())
	} else {
		for range c.Items() {
			for key := range c.Fields() {
				switch string(key) {
				case "text":
					add(c.String())
				case "tool_name":
					add(c.String())
					b.unwritten += len(`{"type":"tool_reference","tool_name":""}`)
				case "type":
					if blockKindOf(token(c)) == blockImage {
						b.unwritten += transcript.ImageBytes
					}
				}
			}
		}
	}
	b.whole = string(whole)
}
