package rollout

import (
	"bytes"
	"slices"

	"github.com/convo/convo/parse/internal/agents/codex/internal/toolcall"
	"github.com/convo/convo/parse/internal/agents/codex/internal/wire"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// contextState is what the parser remembers of the prompt that calls send.
type contextState struct {
	// System is the size of the system prompt, which some models are sent again as a message.
	System         int
	HasDefinitions bool
	Input          input
}

// input is the last user-role message. Only the event that follows it tells whether it was typed.
type input struct {
	// From and To are its place in Thread.Arrivals, and Shown where it begins in Thread.Messages.
	From, To, Shown int
	// Typed is true when it already looked like a prompt.
	Typed bool
}

// addSystem takes the system prompt, each time that it is logged.
func (p *parser) addSystem(size int) {
	switch known := p.Context.System; {
	case known == 0:
		p.thread.Arrive(transcript.PartSystem, "", size, transcript.Fixed)
	case size != known:
		p.thread.Arrive(transcript.PartSystem, "", max(0, size-known), transcript.Fixed|transcript.Changed)
	}
	p.Context.System = size
}

// addDefinitions adds a list of tool definitions. The first heads every prompt. A later one is an
// update, which is sent as well.
func (p *parser) addDefinitions(tools []byte) {
	flags := transcript.Fixed
	if p.Context.HasDefinitions {
		flags = transcript.Changed
	}
	p.Context.HasDefinitions = true
	builtIn := 0
	c := jsonl.NewCursor(tools)
	for range c.Items() {
		name := c.Field("name").String().String()
		if server, size := toolcall.ServerOf(name, name), compactSize(c); server != "" {
			p.thread.Arrive(transcript.PartToolDefinitions, server, size, flags)
		} else {
			builtIn += size
		}
	}
	p.thread.Arrive(transcript.PartToolDefinitions, "", builtIn, flags)
}

// foldInput takes a user or developer message.
func (p *parser) foldInput(r *record) {
	t, it := p.thread, &r.item
	if !p.Task.Logged && it.role == roleUser {
		// Nothing else marks the end of a turn in these files.
		p.dropReply()
	}
	in := input{From: len(t.Arrivals), Shown: len(t.Messages)}
	for i, piece := range p.addMessage(it, 0) {
		if piece.part == transcript.PartPrompts {
			in.Typed = true
		} else if piece.part != transcript.PartSystem || piece.flags != transcript.Fixed {
			p.showInjected(r, piece.name(), it.parts[i].Text)
		}
		p.noticeInjected(piece, it.parts[i].Text)
	}
	p.Billing.Ready = r.time
	if it.role != roleUser {
		return
	}
	in.To = len(t.Arrivals)
	p.Context.Input = in
	switch {
	case r.bare && isTyped(it):
		p.addPrompt(r, it.parts, p.confirmPrompt(it.parts))
	case in.Typed && t.Type == approvalReviewer && p.Task.Prompted:
		// No user_message event follows a reviewer's task, so this message is its prompt.
		p.notePrompt(r, it.parts)
	}
}

// noticeInjected picks up what only injected text states: a skill that was loaded, or the working
// directory of the oldest files.
func (p *parser) noticeInjected(piece piece, text jsonl.String) {
	switch {
	case piece.part == transcript.PartSkills && piece.label != "" && !p.Inheriting:
		p.Setting.Skill = piece.label
	case piece.label == "environment_context" && p.thread.CWD == "":
		p.thread.CWD = string(between(text.Bytes(), "<cwd>", "</cwd>"))
	}
}

// addMessage adds the parts of a user or developer message to the prompt, and says what each was.
// A part whose size is summary is a compaction's summary.
func (p *parser) addMessage(it *item, summary int) []piece {
	p.pieces = appendPieces(p.pieces[:0], it, p.Context.System)
	for i, piece := range p.pieces {
		part := &it.parts[i]
		switch {
		case summary > 0 && part.Size() == summary:
			p.thread.Arrive(transcript.PartSummary, "", summary, 0)
		case piece.flags == transcript.Fixed:
			p.addSystem(part.Size())
		case piece.lists:
			p.scratch = part.Text.Append(p.scratch[:0], -1)
			p.addListing(piece, p.scratch)
		case piece.part == transcript.PartPrompts:
			context, _ := cutEditorContext(part.Text)
			p.thread.Arrive(transcript.PartInjected, editorContext, context.Size, 0)
			p.thread.Arrive(piece.part, piece.label, part.Size()-context.Size, piece.flags)
		default:
			p.thread.Arrive(piece.part, piece.label, part.Size(), piece.flags)
		}
	}
	return p.pieces
}

// addListing splits a list of skills or deferred tools among the skills and servers that it names.
func (p *parser) addListing(piece piece, text []byte) {
	if piece.part == transcript.PartInstructions {
		// Version 0.100 lists the skills at the end of AGENTS.md.
		own, skills := splitSkills(text)
		p.thread.Arrive(piece.part, piece.label, len(own), 0)
		piece.part, text = transcript.PartSkills, skills
	}
	rest := len(text)
	for line := range bytes.Lines(text) {
		if name := listedName(piece.part, line); name != "" {
			p.thread.Arrive(piece.part, name, len(line), 0)
			rest -= len(line)
		}
	}
	p.thread.Arrive(piece.part, "", rest, 0)
}

// confirmPrompt returns the point at which a prompt entered the context. A prompt that begins with a tag
// looks like injected text until its event comes, so its arrivals are relabelled here.
func (p *parser) confirmPrompt(prompt []wire.Part) transcript.Mark {
	t, in := p.thread, p.Context.Input
	p.Context.Input = input{}
	if in.From == in.To {
		return t.Here()
	}
	arrivals := t.Arrivals[in.From:in.To]
	if !in.Typed {
		size := 0
		for i := range prompt {
			size += prompt[i].Text.Size
		}
		for _, a := range arrivals {
			size -= int(a.Bytes)
		}
		if size != 0 {
			return t.Here()
		}
		for i := range arrivals {
			arrivals[i].Part, arrivals[i].Ref, arrivals[i].Flags = transcript.PartPrompts, transcript.None, 0
		}
		t.Messages = t.Messages[:in.Shown]
	}
	return p.markAt(in.From)
}

// markAt returns the point just before an arrival.
func (p *parser) markAt(arrival int) transcript.Mark {
	if arrival == len(p.thread.Arrivals) {
		return p.thread.Here()
	}
	return transcript.Mark{Calls: p.thread.Arrivals[arrival].Calls, Arrivals: int32(arrival)}
}

// foldAgentMessage takes a message from another agent: a task for this one, or news of a subagent.
func (p *parser) foldAgentMessage(r *record) {
	it := &r.item
	p.Billing.Ready = r.time
	if !isTask(it) {
		p.thread.Arrive(transcript.PartInjected, "agent_message", it.size(), 0)
		p.showParts(r, transcript.MessageInjected, "agent_message", it.parts)
		return
	}
	p.thread.Arrive(transcript.PartPrompts, "", it.size(), 0)
	if p.thread.Subagent && p.Task.Prompted {
		// The first part is a header that names the task. The task itself may be encrypted.
		text := it.parts[len(it.parts)-1:]
		if wire.IsEncrypted(text[0].Text) {
			text = []wire.Part{{Text: r.payload.Field("recipient").String()}}
		}
		p.notePrompt(r, text)
	}
}

// forgetInherited drops copied context from an arrival on, where the copy shows that the parent
// compacted or rolled it back.
func (p *parser) forgetInherited(from int) {
	t := p.thread
	kept := slices.DeleteFunc(t.Arrivals[from:], func(a transcript.Arrival) bool { return a.Flags&transcript.Fixed == 0 })
	t.Arrivals = t.Arrivals[:from+len(kept)]
	p.InheritedTurns = slices.DeleteFunc(p.InheritedTurns, func(at int32) bool { return int(at) >= from })
	p.Context.Input = input{}
}
