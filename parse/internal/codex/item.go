package codex

import (
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// An item is something that the model saw or said.
type item struct {
	kind itemKind
	role role
	// commentary marks an assistant's remark on the way to its answer.
	commentary bool
	id         []byte
	callID     []byte
	name       []byte
	namespace  []byte
	// text is a tool's arguments or input, or a compaction's sealed summary.
	text jsonl.String
	// parts are a message's content, a tool's output or the summary of some reasoning.
	parts []part
	// structure is a list of tool definitions, or arguments that are not written as a string.
	structure []byte
	// labels is an object that says what each part is, in files that are new enough.
	labels []byte
}

// A part is one piece of text, or one image.
type part struct {
	text  jsonl.String
	image bool
}

func (p *part) size() int {
	if p.image {
		return transcript.ImageBytes
	}
	return p.text.Size
}

type itemKind uint8

const (
	itemOther itemKind = iota
	itemMessage
	itemReasoning
	itemFunctionCall
	itemCustomCall
	itemShellCall
	itemToolSearch
	itemWebSearch
	itemOutput
	itemAgentMessage
	itemDefinitions
	itemConfiguration
	itemCompaction
)

func itemKindOf(name []byte) itemKind {
	switch string(name) {
	case "message":
		return itemMessage
	case "reasoning":
		return itemReasoning
	case "function_call":
		return itemFunctionCall
	case "custom_tool_call":
		return itemCustomCall
	case "local_shell_call":
		return itemShellCall
	case "tool_search_call":
		return itemToolSearch
	case "web_search_call":
		return itemWebSearch
	case "function_call_output", "custom_tool_call_output", "local_shell_call_output", "tool_search_output":
		return itemOutput
	case "agent_message":
		return itemAgentMessage
	case "additional_tools":
		return itemDefinitions
	case "configuration_update":
		return itemConfiguration
	case "compaction", "compaction_summary":
		return itemCompaction
	}
	return itemOther
}

type role uint8

const (
	roleDeveloper role = iota
	roleUser
	roleAssistant
)

func (it *item) decode(c *jsonl.Cursor) {
	*it = item{parts: it.parts[:0]}
	for key := range c.Fields() {
		switch string(key) {
		case "type":
			it.kind = itemKindOf(keyword(c))
		case "role":
			switch string(keyword(c)) {
			case "user":
				it.role = roleUser
			case "assistant":
				it.role = roleAssistant
			}
		case "phase":
			it.commentary = c.String().Is("commentary")
		case "id":
			it.id = c.String().Raw
		case "call_id":
			it.callID = word(c)
		case "name":
			it.name = word(c)
		case "namespace":
			it.namespace = word(c)
		case "arguments", "input", "encrypted_content", "action", "tools":
			if c.Peek() == jsonl.KindString {
				it.text = c.String()
			} else if c.Peek() != jsonl.KindNull {
				it.structure = c.Raw()
			}
		case "content", "output", "summary":
			it.parts = appendParts(it.parts, c)
		case "internal_chat_message_metadata_passthrough":
			it.labels = c.Raw()
		}
	}
}

// appendParts reads content in any of its shapes: a string, a part, or a list of them.
func appendParts(parts []part, c *jsonl.Cursor) []part {
	switch c.Peek() {
	case jsonl.KindString:
		parts = append(parts, part{text: c.String()})
	case jsonl.KindArray:
		for range c.Items() {
			parts = appendParts(parts, c)
		}
	case jsonl.KindObject:
		var p part
		for key := range c.Fields() {
			switch string(key) {
			case "text", "encrypted_content", "content":
				if text := c.String(); !text.IsZero() {
					p.text = text
				}
			case "image_url":
				p.image = true
			}
		}
		parts = append(parts, p)
	}
	return parts
}

// size is what the model reads of the item, in bytes.
func (it *item) size() int {
	size := it.text.Size
	for i := range it.parts {
		size += it.parts[i].size()
	}
	if it.structure != nil {
		size += compactSize(jsonl.NewCursor(it.structure))
	}
	return size
}

// appendText adds the text of parts, a line apart. A limit works as in [jsonl.String.Append].
func appendText(dst []byte, parts []part, limit int) []byte {
	start := len(dst)
	for i := range parts {
		if limit >= 0 && len(dst)-start > limit {
			break
		}
		if parts[i].text.IsZero() {
			continue
		}
		if len(dst) > start && dst[len(dst)-1] != '\n' {
			dst = append(dst, '\n')
		}
		dst = parts[i].text.Append(dst, limit)
	}
	return dst
}
