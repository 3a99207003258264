package gemini

import (
	"cmp"
	"slices"
	"strings"

	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/transcript"
)

// user reads a message that went to the model: a prompt, tools' results, or text of the client's.
func (p *parser) user(m *message, key transcript.Key, at transcript.Time) {
	text := m.Content.Text()
	switch {
	case slices.ContainsFunc(m.Content, func(part Part) bool { return part.Response != nil }):
		p.responses(m.Content, at)
	case strings.HasPrefix(text, "<session_context>"):
		// It is sent again after each compression, under the same id.
		p.Arrive(transcript.PartInjected, "session_context", len(text), transcript.Fixed)
		p.Note(at, transcript.MessageInjected, "session_context", text)
		p.CWD = cmp.Or(p.CWD, listedDirectory(text))
	case strings.HasPrefix(text, "<hook_context>"):
		p.Inject(at, "hook", text)
	case strings.HasPrefix(strings.TrimPrefix(text, "System: "), "Please continue."):
		p.Inject(at, "continuation", text)
	case strings.Contains(text, "<state_snapshot>") && strings.Contains(text, "</state_snapshot>"):
		p.Compact(transcript.Compaction{Key: key, Time: at, Keep: p.Here(), Place: transcript.PlaceLocal}, transcript.None, text)
		p.Restating = true
	default:
		typed := cmp.Or(m.Display.Text(), text)
		p.Touch(at)
		p.Prompt(key, at, typed)
		p.Arrive(transcript.PartPrompts, "", len(text)-len(typed)+m.Content.ImageBytes(), 0)
	}
}

// reply reads a message of the model, which is written again each time that its tools progress.
func (p *parser) reply(m *message, key transcript.Key, at transcript.Time) {
	if m.Model == "" && m.Tokens == nil && len(m.ToolCalls) == 0 {
		if p.FindCall(key, build.Far) == transcript.None && p.isNew(key) {
			p.madeUpReply(m, at)
		}
		return
	}
	_, told := p.Seen[key.Lo]
	call := p.FindCall(key, build.Far)
	told = told || call != transcript.None
	if m.Tokens != nil {
		call = p.bill(m, key, call)
	}
	if !told {
		if call == transcript.None {
			p.Seen[key.Lo] = p.Here()
		}
		p.tell(m, call, at)
	}
	p.useTools(m, call, at)
}

// bill adds the message's call, or completes the one that an earlier copy made.
func (p *parser) bill(m *message, key transcript.Key, call int32) int32 {
	if err := m.Tokens.Check(); err != nil {
		p.out.Warn("bad_line", err.Error(), p.line)
		return call
	}
	usage := m.Tokens.Usage()
	if call == transcript.None {
		p.Restating = false
		return p.AddCall(transcript.Call{Key: key, Time: m.Timestamp.Time(), Usage: usage}, []byte(m.ID), transcript.Setting{Model: m.Model})
	}
	if usage.Total() > p.Calls[call].Usage.Total() {
		p.Calls[call].Usage = usage
	}
	return call
}

func (p *parser) tell(m *message, call int32, at transcript.Time) {
	p.Touch(at)
	p.Extend(at, false)
	for _, t := range m.Thoughts {
		p.Think(at, call, strings.TrimSpace(t.Subject+"\n"+t.Description))
	}
	text := m.Content.Text()
	if text == "" {
		p.SetOutcome(transcript.OutcomeOpen)
		return
	}
	p.Say(at, call, text)
	// The turn opens again if tools turn out to follow.
	p.Conclude(text)
}

// madeUpReply reads a reply that the client wrote. Most are copies, after a compression or from a checkpoint.
func (p *parser) madeUpReply(m *message, at transcript.Time) {
	p.dropCopiedTurns(at)
	p.Arrive(transcript.PartReplies, "", len(m.Content.Text()), 0)
	for _, part := range m.Content {
		if part.Call != nil {
			p.Arrive(transcript.PartReplies, "", len(part.Call.Arguments), 0)
		}
	}
}

// dropCopiedTurns takes back the prompts that were written together with a made-up reply. They stay in the context.
func (p *parser) dropCopiedTurns(at transcript.Time) {
	const together = 1000
	for turn := p.Turn(); turn != nil; turn = p.Turn() {
		untouched := int(turn.At.Calls) == len(p.Calls) && turn.Reply == 0 && !p.refersTo(p.TurnIndex())
		if !untouched || at-turn.Start > together {
			p.SetOutcome(turn.Outcome)
			return
		}
		for last := len(p.Messages) - 1; last >= 0 && p.Messages[last].Turn == p.TurnIndex(); last-- {
			p.Messages = p.Messages[:last]
		}
		p.Turns = p.Turns[:len(p.Turns)-1]
	}
}

// refersTo reports whether a tool use, an error or a compaction belongs to the latest turn.
func (p *parser) refersTo(turn int32) bool {
	return len(p.Tools) > 0 && p.Tools[len(p.Tools)-1].Turn == turn ||
		len(p.Errors) > 0 && p.Errors[len(p.Errors)-1].Turn == turn ||
		len(p.Compactions) > 0 && p.Compactions[len(p.Compactions)-1].Turn == turn
}
