package claude

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// An attachment is context that the client injected, or a note that it kept for itself.
type attachment struct {
	raw  []byte
	kind string
	// rendered is the text as the model saw it, which only newer clients log.
	rendered []jsonl.String
	pieces   []piece
	// guessed is true when nothing is known of the kind, so that the model may not have seen it.
	guessed bool
	// whole is the text, when it is to be displayed.
	whole string

	shape  *shape
	queued *queuedPrompt
	call   *sideCall
}

// A piece is an arrival that has no place in a thread yet.
type piece struct {
	part  transcript.Part
	label string
	size  int
}

// A queuedPrompt came while the agent was at work.
type queuedPrompt struct {
	message message
	typed   bool
}

func (a *attachment) decodeRendered(c *jsonl.Cursor) {
	for range c.Items() {
		a.rendered = append(a.rendered, field(c, "content"))
	}
}

// finish reads the attachment, whose type says what its other fields mean.
func (a *attachment) finish(detail bool) error {
	c := jsonl.NewCursor(a.raw)
	a.kind = field(c, "type").String()
	c.Reset(a.raw)
	switch a.kind {
	case "model_call":
		a.call = decodeSideCall(c)
		return cmp.Or(c.Err(), a.call.usage.err)
	case "prompt_snapshot":
		a.shape = decodeShape(c)
		return nil
	case "queued_command":
		a.queued = decodeQueued(c)
		return nil
	default:
		a.itemise(c)
	}
	a.fitToRendered()
	if detail {
		a.whole = a.display()
	}
	return nil
}

func (a *attachment) itemise(c *jsonl.Cursor) {
	switch a.kind {
	case "instructions", "nested_memory", "relevant_memories":
		a.documents(c, transcript.PartInstructions)
	case "invoked_skills":
		a.documents(c, transcript.PartSkills)
	case "skill_listing":
		a.skillListing(field(c, "content").Bytes())
	case "deferred_tools_delta", "deferred_tools_record":
		a.deferredTools(c)
	case "hook_success", "hook_additional_context", "hook_blocking_error", "hook_stopped_continuation":
		a.hook(c)
	case "hook_system_message", "hook_non_blocking_error", "hook_error_during_execution", "hook_cancelled",
		"hook_permission_decision", "command_permissions", "goal_status", "structured_output", "max_turns_reached":
		// Shown to the person alone.
	default:
		a.guessed = true
		a.add(transcript.PartInjected, a.kind, weigh(c))
	}
}

func (a *attachment) add(part transcript.Part, label string, size int) {
	a.pieces = addPiece(a.pieces, piece{part: part, label: label, size: size})
}

// addPiece joins p to a recent piece of the same label, or else appends it.
func addPiece(pieces []piece, p piece) []piece {
	const reach = 64
	for i := len(pieces) - 1; i >= max(0, len(pieces)-reach); i-- {
		if pieces[i].label == p.label {
			pieces[i].size += p.size
			return pieces
		}
	}
	if p.size == 0 {
		return pieces
	}
	return append(pieces, p)
}

func (a *attachment) renderedSize() (size int) {
	for _, s := range a.rendered {
		size += s.Size
	}
	return size
}

// fitToRendered shares the wording around the pieces among them.
func (a *attachment) fitToRendered() {
	seen, itemised := int64(a.renderedSize()), int64(0)
	for _, p := range a.pieces {
		itemised += int64(p.size)
	}
	switch {
	case seen == 0:
	case itemised == 0:
		a.add(transcript.PartInjected, a.kind, int(seen))
	default:
		for i := range a.pieces {
			size := int64(a.pieces[i].size)
			share := seen * size / itemised
			a.pieces[i].size, seen, itemised = int(share), seen-share, itemised-size
		}
	}
}

func (a *attachment) display() string {
	if len(a.rendered) == 0 {
		return describeAttachment(a.raw)
	}
	texts := make([]string, len(a.rendered))
	for i, s := range a.rendered {
		texts[i] = s.String()
	}
	return strings.Join(texts, "\n")
}

// documents adds a piece for each named text in an object, which is one itself or lists several.
func (a *attachment) documents(c *jsonl.Cursor, part transcript.Part) {
	var name, path string
	size := 0
	for key := range c.Fields() {
		switch string(key) {
		case "files", "memories", "skills":
			for range c.Items() {
				a.documents(c, part)
			}
		case "name":
			name = c.String().String()
		case "path":
			path = c.String().String()
		case "content":
			if c.Peek() == jsonl.KindObject {
				size = field(c, "content").Size
			} else {
				size = c.String().Size
			}
		}
	}
	a.add(part, cmp.Or(name, baseName(path)), size)
}

// baseName is the last element of a path from any system.
func baseName(path string) string { return path[strings.LastIndexAny(path, `/\`)+1:] }

// skillListing splits a list of "- name: description", where a description may have many lines.
func (a *attachment) skillListing(listing []byte) {
	skill := ""
	for line := range bytes.Lines(listing) {
		if entry, ok := bytes.CutPrefix(line, []byte("- ")); ok {
			name, _, _ := bytes.Cut(bytes.TrimSpace(entry), []byte(": "))
			if !bytes.ContainsRune(name, ' ') {
				skill = string(name)
			}
		}
		a.add(transcript.PartSkills, skill, len(line))
	}
}

func (a *attachment) deferredTools(c *jsonl.Cursor) {
	for key := range c.Fields() {
		switch string(key) {
		case "addedNames":
			for range c.Items() {
				name := c.String().String()
				a.add(transcript.PartToolDefinitions, format.MCPServer(name), len(name)+len("\n"))
			}
		case "entries":
			for range c.Items() {
				definition, _ := decodeDefinition(c)
				a.pieces = addPiece(a.pieces, definition)
			}
		}
	}
}

func (a *attachment) hook(c *jsonl.Cursor) {
	var event, name jsonl.String
	size := 0
	for key := range c.Fields() {
		switch string(key) {
		case "hookEvent":
			event = c.String()
		case "hookName":
			name = c.String()
		case "content", "blockingError", "message":
			if c.Peek() == jsonl.KindString {
				size += c.String().Size
			} else if c.Peek() != jsonl.KindNull {
				size += weigh(c) - len("[]")
			}
		}
	}
	if size > 0 {
		a.add(transcript.PartInjected, "hook:"+firstOf(event, name).String(), size)
	}
}

func decodeQueued(c *jsonl.Cursor) *queuedPrompt {
	q := &queuedPrompt{typed: true}
	for key := range c.Fields() {
		switch string(key) {
		case "prompt":
			q.message.decodeContent(c, false)
		case "commandMode":
			q.typed = q.typed && !c.String().Is("task-notification")
		case "origin":
			kind := field(c, "kind")
			q.typed = q.typed && (kind.IsZero() || kind.Is(originHuman))
		case "isMeta":
			q.typed = q.typed && !c.Bool()
		}
	}
	return q
}
