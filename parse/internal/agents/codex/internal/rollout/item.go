package rollout

import (
	"github.com/convo/convo/parse/internal/agents/codex/internal/wire"
	"github.com/convo/convo/parse/internal/jsonl"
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
	// text is a tool's arguments or input, or a compaction's encrypted summary.
	text jsonl.String
	// parts are a message's content, a tool's output or the summary of some reasoning.
	parts []wire.Part
	// structure is a list of tool definitions, or arguments that are not written as a string.
	structure []byte
	// labels is an object that says what each part is, in files that are new enough.
	labels []byte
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
			it.callID = c.Word()
		case "name":
			it.name = c.Word()
		case "namespace":
			it.namespace = c.Word()
		case "arguments", "input", "encrypted_content", "action", "tools":
			if c.Peek() == jsonl.KindString {
				it.text = c.String()
			} else if c.Peek() != jsonl.KindNull {
				it.structure = c.Raw()
			}
		case "content", "output", "summary":
			it.parts = wire.AppendParts(it.parts, c)
		case "internal_chat_message_metadata_passthrough":
			it.labels = c.Raw()
		}
	}
}

// size is what the model reads of the item, in bytes.
func (it *item) size() int {
	size := it.text.Size
	for i := range it.parts {
		size += it.parts[i].Size()
	}
	if it.structure != nil {
		size += compactSize(jsonl.NewCursor(it.structure))
	}
	return size
}

func (it *item) toolName() string {
	switch it.kind {
	case itemToolSearch:
		return "tool_search"
	case itemWebSearch:
		return "web_search"
	case itemShellCall:
		return "local_shell"
	}
	if string(it.namespace) == "web" {
		return "web__" + string(it.name)
	}
	return string(it.name)
}

// compactSize consumes a value and returns its size without white space, which is the same however
// the file was reformatted.
func compactSize(c *jsonl.Cursor) int {
	size := len("[]")
	switch c.Peek() {
	case jsonl.KindString:
		size += c.String().Size
	case jsonl.KindArray:
		for range c.Items() {
			size += compactSize(c) + len(",")
		}
	case jsonl.KindObject:
		for key := range c.Fields() {
			size += len(key) + len(`"":,`) + compactSize(c)
		}
	case jsonl.KindNumber:
		// A formatter may respell a number, so each counts the same.
		c.Skip()
	default:
		size = len(c.Raw())
	}
	return size
}
