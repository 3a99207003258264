package rollout

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/convo/convo/parse/internal/agents/codex/internal/toolcall"
	"github.com/convo/convo/parse/internal/agents/codex/internal/wire"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// A piece is what one part of a user or developer message is.
type piece struct {
	part  transcript.Part
	label string
	flags transcript.ArrivalFlags
	// lists marks text that may name skills or MCP servers, one to a line.
	lists bool
}

func (p piece) name() string { return cmp.Or(p.label, p.part.String()) }

// appendPieces says what each part of a message is. system is the size of the system prompt.
func appendPieces(pieces []piece, it *item, system int) []piece {
	var kinds [][]byte
	if it.labels != nil {
		c := jsonl.NewCursor(it.labels).Field("content_item_kinds")
		for range c.Items() {
			kinds = append(kinds, c.Word())
		}
	}
	for i := range it.parts {
		var kind []byte
		if i < len(kinds) {
			kind = kinds[i]
		}
		pieces = append(pieces, pieceOf(&it.parts[i], it.role, kind, system))
	}
	return pieces
}

// pieceOf goes by the kind that new files give each part, and else by how the text begins.
func pieceOf(p *wire.Part, from role, kind []byte, system int) piece {
	switch {
	case bytes.HasPrefix(kind, []byte("user.")) || p.Image:
		return piece{part: transcript.PartPrompts}
	case string(kind) == "compaction.summary":
		return piece{part: transcript.PartSummary}
	case string(kind) == "model.base_instructions" || from == roleDeveloper && system > 0 && p.Text.Size == system:
		return piece{part: transcript.PartSystem, flags: transcript.Fixed}
	case string(kind) == "tools.incremental_update" || string(kind) == "tools.removed_definition":
		return piece{part: transcript.PartToolDefinitions, flags: transcript.Changed}
	case string(kind) == "agents_md.instructions" || p.Text.HasPrefix("# AGENTS.md instructions"):
		return agentsFile
	}
	var room [2 * wire.LongestName]byte
	head := p.Text.Append(room[:0], len(room)-8)
	switch tag := leadingTag(head); {
	case tag != nil:
		return pieceOfTag(tag, head)
	case len(kind) > 0 && len(kind) <= wire.LongestName && string(kind) != "unknown":
		return piece{part: transcript.PartInjected, label: string(kind)}
	case from == roleDeveloper:
		return piece{part: transcript.PartInjected, label: "developer"}
	}
	return piece{part: transcript.PartPrompts}
}

var agentsFile = piece{part: transcript.PartInstructions, label: "AGENTS.md", lists: true}

func pieceOfTag(tag, head []byte) piece {
	switch string(tag) {
	case "user_instructions":
		return agentsFile
	case "skills_instructions":
		return piece{part: transcript.PartSkills, lists: true}
	case "skill":
		return piece{part: transcript.PartSkills, label: string(between(head, "<name>", "</name>"))}
	case "tools":
		return piece{part: transcript.PartToolDefinitions, lists: true}
	case "model_switch", "model_instructions":
		return piece{part: transcript.PartSystem, flags: transcript.Changed}
	case "image", "/image":
		return piece{part: transcript.PartPrompts}
	}
	return piece{part: transcript.PartInjected, label: string(tag)}
}

// leadingTag returns the name of the tag that text begins with, or nil.
func leadingTag(text []byte) []byte {
	text, opened := bytes.CutPrefix(bytes.TrimSpace(text), []byte("<"))
	end := bytes.IndexFunc(text, func(r rune) bool { return (r < 'a' || r > 'z') && !strings.ContainsRune("_-/", r) })
	if !opened || end <= 0 || end > wire.LongestName || text[end] != '>' && text[end] != ' ' {
		return nil
	}
	return text[:end]
}

// isTyped tells a prompt from injected text in the oldest files, which have no event for a prompt and
// inject only two things.
func isTyped(it *item) bool {
	return it.role == roleUser && len(it.parts) > 0 &&
		!it.parts[0].Text.HasPrefix("<user_instructions>") && !it.parts[0].Text.HasPrefix("<environment_context>")
}

// editorContext labels what an editor or the desktop app puts before a prompt: open tabs, a
// selection, the files that were mentioned.
const editorContext = "editor_context"

// cutEditorContext splits the text of a prompt into the editor's context, if any, and what was typed.
func cutEditorContext(text jsonl.String) (context, typed jsonl.String) {
	if !text.HasPrefix("# ") && !text.HasPrefix("\n# ") {
		return jsonl.String{}, text
	}
	for _, heading := range [...]string{`\n## My request for Codex:`, `\n## My request:`} {
		if at := wire.LastIndex(text.Raw, heading); at >= 0 {
			rest := bytes.TrimPrefix(bytes.TrimPrefix(text.Raw[at+len(heading):], []byte(`\r`)), []byte(`\n`))
			return escapedString(text.Raw[:len(text.Raw)-len(rest)]), escapedString(rest)
		}
	}
	return jsonl.String{}, text
}

// escapedString returns the string whose JSON spelling, without its quotes, is raw.
func escapedString(raw []byte) jsonl.String {
	return jsonl.NewCursor(slices.Concat([]byte(`"`), raw, []byte(`"`))).String()
}

func isTask(it *item) bool {
	return len(it.parts) > 0 && it.parts[0].Text.HasPrefix("Message Type: NEW_TASK")
}

// between returns what stands between two marks, or nil.
func between(text []byte, before, after string) []byte {
	_, rest, _ := bytes.Cut(text, []byte(before))
	if inner, _, closed := bytes.Cut(rest, []byte(after)); closed {
		return inner
	}
	return nil
}

// splitSkills cuts instructions where the client's list of skills begins.
func splitSkills(text []byte) (own, skills []byte) {
	if at := wire.LastIndex(text, "\n## Skills\n"); at >= 0 {
		for line := range bytes.Lines(text[at:]) {
			if listedName(transcript.PartSkills, line) != "" {
				return text[:at], text[at:]
			}
		}
	}
	return text, nil
}

// listedName returns the skill ("- name: description (file: path)") or the MCP server
// ("- mcp__name: description") that a line of a listing is about, or "".
func listedName(list transcript.Part, line []byte) string {
	entry, listed := bytes.CutPrefix(bytes.TrimRight(line, "\r\n"), []byte("- "))
	name, _, _ := bytes.Cut(entry, []byte(": "))
	switch {
	case !listed || len(name) > wire.LongestName || bytes.ContainsAny(name, " `"):
		return ""
	case list == transcript.PartToolDefinitions:
		return toolcall.ServerOf(string(name), "")
	case bytes.HasSuffix(entry, []byte(")")):
		return string(name)
	}
	return ""
}
