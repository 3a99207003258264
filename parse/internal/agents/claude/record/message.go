package record

import (
	"bytes"
	"slices"

	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// A Message is a prompt, some tool results, or some blocks of a reply.
type Message struct {
	ID, Model, Stop []byte
	Key             transcript.Key
	// Reusable is true if a gateway may have given the id to other replies too.
	Reusable bool
	Miss     transcript.MissCause
	Usage    Usage
	Blocks   []Block
	// last is kept from the lines that were decoded into this message before.
	last *lastUsage
}

// A BlockKind is the type of a [Block].
type BlockKind uint8

// The kinds of block. A document counts as an image.
const (
	BlockOther BlockKind = iota
	BlockText
	BlockThinking
	BlockImage
	BlockToolUse
	BlockToolResult
)

// A Block is one part of a message's content.
type Block struct {
	Kind   BlockKind
	Failed bool
	// Text is a text or a thought, the first text of a result, or a tool's main argument.
	Text jsonl.String
	// ID and Key are those of the tool use.
	ID  []byte
	Key transcript.Key
	// Size and Lines measure a result's text. For a tool use, Size measures the arguments.
	Size, Lines int
	// Unwritten is what a result adds to the prompt beside its text, in bytes.
	Unwritten int

	Name                        []byte
	Program, Extension, Subject string
	Target                      uint32
	Pull                        PullCommand
	// Spawns is true for a tool use that asks for a new subagent, and Task is the key of its prompt.
	// For a use that resumes or stops a subagent, Task is the key of its id.
	Spawns bool
	Task   transcript.Key
	// Whole is a result's text or a tool's arguments, when they are to be displayed.
	Whole string
}

func (m *Message) decode(c *jsonl.Cursor, detail bool) {
	for key := range c.Fields() {
		switch string(key) {
		case "id":
			m.ID = text(c)
		case "model":
			m.Model = text(c)
		case "stop_reason":
			m.Stop = token(c)
		case "usage":
			if m.last == nil {
				m.last = new(lastUsage)
			}
			m.Usage = m.last.decode(c)
		case "content":
			m.decodeContent(c, detail)
		case "diagnostics":
			m.Miss = decodeMissCause(c)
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

func (m *Message) decodeContent(c *jsonl.Cursor, detail bool) {
	if c.Peek() == jsonl.KindString {
		m.Blocks = append(m.Blocks, Block{Kind: BlockText, Text: c.String()})
		return
	}
	for range c.Items() {
		m.Blocks = append(m.Blocks, Block{})
		b := &m.Blocks[len(m.Blocks)-1]
		if b.decode(c, detail); b.Kind == BlockOther {
			m.Blocks = m.Blocks[:len(m.Blocks)-1]
		}
	}
}

// finishReply works out the key of an assistant record's call. A gateway may leave out the message id,
// the request id or both.
func (m *Message) finishReply(r *Record) error {
	m.Reusable, r.RequestLink = len(m.ID) > 0 && r.mayBeReused(), LinkOf(r.requestID)
	if len(m.Usage.Region) == 0 && (bytes.HasPrefix(m.ID, []byte("msg_bdrk_")) || bytes.HasPrefix(m.ID, []byte("msg_vrtx_"))) {
		// Bedrock and Vertex AI charge more in a fixed region, and do not say whether they used one.
		m.Usage.Region = []byte("unlogged")
	}
	if len(m.ID) == 0 {
		m.ID = r.requestID
	}
	if len(m.ID) == 0 {
		m.ID = r.UUID
	}
	if len(m.ID) == 0 && m.Usage.Logged {
		return errNoID
	}
	m.Key = transcript.KeyOf(m.ID)
	return m.Usage.err
}

func (b *Block) decode(c *jsonl.Cursor, detail bool) {
	var args arguments
	for key := range c.Fields() {
		switch string(key) {
		case "type":
			b.Kind = blockKindOf(token(c))
		case "text", "thinking":
			b.Text = c.String()
		case "id", "tool_use_id":
			b.ID = text(c)
		case "name":
			b.Name = text(c)
		case "is_error":
			b.Failed = c.Bool()
		case "content":
			b.decodeResult(c, detail)
		case "input":
			if detail {
				raw := c.Raw()
				b.Whole, b.Size = compactJSON(raw), args.decode(jsonl.NewCursor(raw))
			} else {
				b.Size = args.decode(c)
			}
		}
	}
	if len(b.ID) > 0 {
		b.Key = transcript.KeyOf(b.ID)
	}
	if b.Kind == BlockToolUse {
		b.describe(&args)
	}
}

func blockKindOf(name []byte) BlockKind {
	switch string(name) {
	case "text":
		return BlockText
	case "thinking", "redacted_thinking":
		return BlockThinking
	case "image", "document":
		return BlockImage
	case "tool_use":
		return BlockToolUse
	case "tool_result":
		return BlockToolResult
	}
	return BlockOther
}

func (b *Block) decodeResult(c *jsonl.Cursor, detail bool) {
	var whole []byte
	add := func(s jsonl.String) {
		if b.Size == 0 {
			b.Text = s
		} else if detail {
			whole = append(whole, '\n')
		}
		b.Size, b.Lines = b.Size+s.Size, b.Lines+lineCount(s)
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
					b.Unwritten += len(`{"type":"tool_reference","tool_name":""}`)
				case "type":
					if blockKindOf(token(c)) == BlockImage {
						b.Unwritten += transcript.ImageBytes
					}
				}
			}
		}
	}
	b.Whole = string(whole)
}

// mayBeReused is false for an id that Anthropic's own API made.
func (r *Record) mayBeReused() bool {
	tail, standard := bytes.CutPrefix(r.Message.ID, []byte("msg_"))
	counter := !slices.ContainsFunc(tail, func(b byte) bool { return b < '0' || b > '9' })
	return !standard || counter || len(r.requestID) == 0
}
