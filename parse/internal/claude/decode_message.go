package claude

import (
	"bytes"
	"strings"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/internal/shell"
	"github.com/convo/convo/parse/transcript"
)

// A message is a prompt, some tool results, or some blocks of a reply.
type message struct {
	id, model, stop []byte
	key             transcript.Key
	usage           usage
	blocks          []block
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
	size, lines, images int

	name                        []byte
	program, extension, subject string
	target                      uint32
	// spawns is true for a tool use that asks for a new subagent, and task is the key of its prompt.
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
			m.stop = text(c)
		case "usage":
			m.usage.decode(c)
		case "content":
			m.decodeContent(c, detail)
		}
	}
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
			b.kind = blockKindOf(text(c))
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
				case "text", "tool_name":
					add(c.String())
				case "type":
					if blockKindOf(text(c)) == blockImage {
						b.images++
					}
				}
			}
		}
	}
	b.whole = string(whole)
}

// arguments are those of a tool's inputs that say what the use was about.
type arguments struct {
	command, file, query, place, description jsonl.String
	subject, prompt, resume                  jsonl.String
}

// decode returns the weight of the inputs.
func (a *arguments) decode(c *jsonl.Cursor) int {
	size := len("{}")
	for key := range c.Fields() {
		size += keyWeight(key)
		if into := a.slot(key); into != nil && c.Peek() == jsonl.KindString {
			*into = c.String()
			size += into.Size + len(`""`)
		} else {
			size += weigh(c)
		}
	}
	return size
}

func (a *arguments) slot(key []byte) *jsonl.String {
	switch string(key) {
	case "command":
		return &a.command
	case "file_path", "notebook_path":
		return &a.file
	case "pattern", "query", "url", "subject":
		return &a.query
	case "path", "task_id", "taskId", "bash_id", "shell_id":
		return &a.place
	case "description":
		return &a.description
	case "skill", "subagent_type", "server":
		return &a.subject
	case "prompt":
		return &a.prompt
	case "resume":
		return &a.resume
	}
	return nil
}

func firstOf(candidates ...jsonl.String) jsonl.String {
	for _, s := range candidates {
		if !s.IsZero() {
			return s
		}
	}
	return jsonl.String{}
}

func (b *block) describe(a *arguments) {
	b.text = firstOf(a.command, a.file, a.query, a.place, a.description, a.subject, a.prompt)
	switch name := string(b.name); bucketOf(name) {
	case transcript.BucketBash:
		command := a.command.Raw
		if len(command) != a.command.Size {
			command = a.command.Append(make([]byte, 0, min(a.command.Size, shell.Reach+8)), shell.Reach)
		}
		b.program = shell.Program(command)
	case transcript.BucketRead, transcript.BucketEdit:
		if path := a.file.Bytes(); len(path) > 0 {
			b.extension, b.target = format.Extension(path), transcript.Fingerprint(path)
		}
	case transcript.BucketSkill:
		name, _, _ := strings.Cut(firstOf(a.subject, a.command).String(), " ")
		b.subject = strings.TrimPrefix(name, "/")
	case transcript.BucketAgent:
		b.subject = a.subject.String()
		if startsSubagent(name) && a.resume.IsZero() {
			b.spawns, b.task = true, transcript.KeyOf(a.prompt.Bytes())
		}
		if startsSubagent(name) && b.subject == "" {
			b.subject = "general-purpose"
		}
	case transcript.BucketMCP:
		if b.subject = serverOf(string(b.name)); b.subject == "" {
			b.subject = a.subject.String()
		}
	default:
	}
}

// A toolOutcome is the little that matters of the client's own copy of a tool result.
type toolOutcome struct {
	agent, status, task []byte
	// stated is the client's count of web searches, and listed the number of their result lists.
	stated, listed int32
}

func (o *toolOutcome) decode(c *jsonl.Cursor) {
	for key := range c.Fields() {
		switch string(key) {
		case "agentId":
			o.agent = text(c)
		case "status":
			o.status = text(c)
		case "task":
			o.task = field(c, "id").Bytes()
		case "searchCount":
			o.stated = clamp(min(number(c), mostSearches))
		case "results":
			for range c.Items() {
				if c.Peek() == jsonl.KindObject && o.listed < mostSearches {
					o.listed++
				}
			}
		}
	}
}

// searches counts the requests behind a WebSearch result. Subagents often keep no copy of their
// own, and there the text has a list of links for each.
func (o *toolOutcome) searches(result *block) int32 {
	switch {
	case o.stated > 0:
		return o.stated
	case o.listed > 0:
		return o.listed
	}
	return clamp(min(bytes.Count(result.text.Raw, []byte("Links: [")), mostSearches))
}
