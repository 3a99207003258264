package pi

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// A systemPrompt has the size of each piece of the system prompt and of each tool's definition.
type systemPrompt map[string]int

// A piece is a part of a system message that has a line of its own in the context split.
type piece struct {
	name  string
	part  transcript.Part
	label string
	size  int
}

// patchPrompt applies a system message. The first gives the whole prompt and the tools, and a later
// one replaces what it names.
func (p *parser) patchPrompt(m *message) {
	before, flags := systemPrompt{}, transcript.Fixed
	if p.at.Prompt != transcript.None {
		before, flags = p.Prompts[p.at.Prompt], transcript.Fixed|transcript.Changed
	}
	// A session from before pi logged its prompt has been sending it all along.
	belated := p.at.Prompt == transcript.None && p.at.End.Calls > 0

	after := maps.Clone(before)
	for _, piece := range m.pieces() {
		if piece.name != "" {
			after[piece.name] = piece.size
		}
		if !belated {
			growth := format.Size(piece.size - before[piece.name])
			p.AddArrival(transcript.Arrival{Bytes: growth, Ref: p.AddLabel(piece.label), Part: piece.part, Flags: flags})
		}
	}
	// Past a number of versions that no real session has, sizes are amended in place to bound memory.
	const mostVersions = 64
	if len(p.Prompts) == mostVersions {
		p.Prompts = p.Prompts[:mostVersions-1]
	}
	p.Prompts, p.at.Prompt = append(p.Prompts, after), int32(len(p.Prompts))
}

// pieces lists a system message in the order of a prompt: tools, then text.
func (m *message) pieces() []piece {
	var pieces []piece
	for _, tool := range m.ToolsRemoved {
		pieces = append(pieces, piece{"tool " + tool.name, transcript.PartToolDefinitions, format.MCPServer(tool.name), 0})
	}
	for _, tool := range m.ToolsAdded {
		pieces = append(pieces, piece{"tool " + tool.name, transcript.PartToolDefinitions, format.MCPServer(tool.name), tool.size})
	}
	// Plain content is appended, so it has no name by which to replace it.
	if text := m.Content.text(); text != "" {
		pieces = append(pieces, piece{part: transcript.PartSystem, size: len(text)})
	}
	for _, name := range slices.Sorted(maps.Keys(m.Sections)) {
		switch text := m.Sections[name]; name {
		case "project_context":
			pieces = append(pieces, instructionFiles(text)...)
		case "skills":
			pieces = append(pieces, piece{name: name, part: transcript.PartSkills, size: len(text)})
		default:
			pieces = append(pieces, piece{name: name, part: transcript.PartSystem, size: len(text)})
		}
	}
	return pieces
}

// instructionFiles splits the section that holds AGENTS.md and its like into its files.
func instructionFiles(section string) []piece {
	const opening = `<project_instructions path="`
	preamble, files, found := strings.Cut(section, opening)
	if !found {
		return []piece{{name: "project_context", part: transcript.PartInstructions, size: len(section)}}
	}
	pieces := []piece{{name: "project_context", part: transcript.PartSystem, size: len(preamble)}}
	for file := range strings.SplitSeq(files, opening) {
		name, _, _ := strings.Cut(file, `"`)
		name = strings.ReplaceAll(name, `\`, "/")
		pieces = append(pieces, piece{
			name:  fmt.Sprint("file ", transcript.Fingerprint([]byte(name))),
			part:  transcript.PartInstructions,
			label: string(format.Excerpt([]byte(path.Base(name)), format.SummaryLength)),
			size:  len(opening) + len(file),
		})
	}
	return pieces
}
