package record

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// An Attachment is context that the client injected, or a note that it kept for itself.
type Attachment struct {
	raw  []byte
	Kind string
	// Rendered is the text as the model saw it, which only newer clients log.
	Rendered []jsonl.String
	Pieces   []Piece
	// Guessed is true when nothing is known of the kind, so that the model may not have seen it.
	Guessed bool
	// Whole is the text, when it is to be displayed.
	Whole string

	Shape  *Shape
	Queued *QueuedPrompt
	Call   *SideCall
}

// A Piece is an arrival that has no place in a thread yet.
type Piece struct {
	Part  transcript.Part
	Label string
	Size  int
}

// A QueuedPrompt came while the agent was at work.
type QueuedPrompt struct {
	Message Message
	Typed   bool
}

func (a *Attachment) decodeRendered(c *jsonl.Cursor) {
	for range c.Items() {
		a.Rendered = append(a.Rendered, field(c, "content"))
	}
}

// finish reads the attachment, whose type says what its other fields mean.
func (a *Attachment) finish(detail bool) error {
	c := jsonl.NewCursor(a.raw)
	a.Kind = field(c, "type").String()
	c.Reset(a.raw)
	switch a.Kind {
	case "model_call":
		a.Call = decodeSideCall(c)
		return cmp.Or(c.Err(), a.Call.Usage.err)
	case "prompt_snapshot":
		a.Shape = decodeShape(c)
		return nil
	case "queued_command":
		a.Queued = decodeQueued(c)
		return nil
	default:
		a.itemise(c)
	}
	a.fitToRendered()
	if detail {
		a.Whole = a.display()
	}
	return nil
}

func (a *Attachment) itemise(c *jsonl.Cursor) {
	switch a.Kind {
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
		a.Guessed = true
		a.add(transcript.PartInjected, a.Kind, weigh(c))
	}
}

func (a *Attachment) add(part transcript.Part, label string, size int) {
	a.Pieces = addPiece(a.Pieces, Piece{Part: part, Label: label, Size: size})
}

// addPiece joins p to a recent piece of the same label, or else appends it.
func addPiece(pieces []Piece, p Piece) []Piece {
	const reach = 64
	for i := len(pieces) - 1; i >= max(0, len(pieces)-reach); i-- {
		if pieces[i].Label == p.Label {
			pieces[i].Size += p.Size
			return pieces
		}
	}
	if p.Size == 0 {
		return pieces
	}
	return append(pieces, p)
}

// RenderedSize is the size of the text as the model saw it, or 0 if the client did not log it.
func (a *Attachment) RenderedSize() (size int) {
	for _, s := range a.Rendered {
		size += s.Size
	}
	return size
}

// fitToRendered scales the pieces to the size that the model saw. The client wraps them in text of its own,
// and each piece takes a share of that.
func (a *Attachment) fitToRendered() {
	seen, itemised := int64(a.RenderedSize()), int64(0)
	for _, p := range a.Pieces {
		itemised += int64(p.Size)
	}
	switch {
	case seen == 0:
	case itemised == 0:
		a.add(transcript.PartInjected, a.Kind, int(seen))
	default:
		for i := range a.Pieces {
			size := int64(a.Pieces[i].Size)
			share := seen * size / itemised
			a.Pieces[i].Size, seen, itemised = int(share), seen-share, itemised-size
		}
	}
}

func (a *Attachment) display() string {
	if len(a.Rendered) == 0 {
		return describeAttachment(a.raw)
	}
	texts := make([]string, len(a.Rendered))
	for i, s := range a.Rendered {
		texts[i] = s.String()
	}
	return strings.Join(texts, "\n")
}

// documents adds a piece for each named text in an object, which is one itself or lists several.
func (a *Attachment) documents(c *jsonl.Cursor, part transcript.Part) {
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
	a.add(part, cmp.Or(name, BaseName(path)), size)
}

// BaseName is the last element of a path from any system.
func BaseName(path string) string { return path[strings.LastIndexAny(path, `/\`)+1:] }

// skillListing splits a list of "- name: description", where a description may have many lines.
func (a *Attachment) skillListing(listing []byte) {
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

func (a *Attachment) deferredTools(c *jsonl.Cursor) {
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
				a.Pieces = addPiece(a.Pieces, definition)
			}
		}
	}
}

func (a *Attachment) hook(c *jsonl.Cursor) {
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

func decodeQueued(c *jsonl.Cursor) *QueuedPrompt {
	q := &QueuedPrompt{Typed: true}
	for key := range c.Fields() {
		switch string(key) {
		case "prompt":
			q.Message.decodeContent(c, false)
		case "commandMode":
			q.Typed = q.Typed && !c.String().Is("task-notification")
		case "origin":
			kind := field(c, "kind")
			q.Typed = q.Typed && (kind.IsZero() || kind.Is(OriginHuman))
		case "isMeta":
			q.Typed = q.Typed && !c.Bool()
		}
	}
	return q
}
