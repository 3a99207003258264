package rollout

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/convo/convo/parse/internal/agents/codex/internal/toolcall"
	"github.com/convo/convo/parse/internal/agents/codex/internal/wire"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// shows reports whether the texts of a kind are wanted. Inherited ones are shown with their own thread.
func (p *parser) shows(kind transcript.MessageKind) bool {
	return p.thread.Shows(kind) && !p.Inheriting
}

func (p *parser) show(r *record, kind transcript.MessageKind, name string, text jsonl.String) {
	if p.shows(kind) {
		p.thread.Note(r.time, kind, name, text.String())
	}
}

// showInjected words a subagent's notification, which is JSON inside a tag. Other text is shown as it is.
func (p *parser) showInjected(r *record, name string, text jsonl.String) {
	if !p.shows(transcript.MessageInjected) {
		return
	}
	shown := text.String()
	notice := *jsonl.NewCursor(between([]byte(shown), "<subagent_notification>", "</subagent_notification>"))
	if status := wire.Variant(notice.Field("status")); status != "" {
		subagent := cmp.Or(notice.Field("agent_path").String().String(), notice.Field("agent_id").String().String())
		shown = strings.TrimSpace("Subagent " + subagent + " " + status + "\n" + notice.Field("status", status).String().String())
	}
	p.thread.Note(r.time, transcript.MessageInjected, name, shown)
}

func (p *parser) showParts(r *record, kind transcript.MessageKind, name string, parts []wire.Part) {
	if p.shows(kind) {
		text := string(wire.AppendText(nil, parts, -1))
		p.thread.Note(r.time, kind, name, text)
	}
}

func (p *parser) showToolCall(r *record, in *toolcall.Invocation, tool int32) {
	if !p.shows(transcript.MessageToolCall) {
		return
	}
	text := r.item.text.String() + string(r.item.structure)
	p.thread.Show(transcript.Message{Time: r.time, Kind: transcript.MessageToolCall, Name: in.Kind.Name, Text: text, Call: transcript.None, Tool: tool})
	switch {
	case in.Kind.Name == toolcall.Plan:
		p.thread.Tasks = toolcall.PlanOfArguments(in.Arguments)
	case in.Kind.Inner != "":
		if _, call, found := bytes.Cut([]byte(text), []byte("tools."+toolcall.Plan+"(")); found {
			p.thread.Tasks = p.tools.PlanOfScript(call)
		}
	}
}

func (p *parser) showToolResult(r *record, name string, tool int32) {
	if p.shows(transcript.MessageToolResult) {
		text := string(wire.AppendText(nil, r.item.parts, -1)) + string(r.item.structure)
		p.thread.Show(transcript.Message{Time: r.time, Kind: transcript.MessageToolResult, Name: name, Text: text, Call: p.thread.Tools[tool].Call, Tool: tool})
	}
}

func saidByModel(kind transcript.MessageKind) bool {
	return kind == transcript.MessageText || kind == transcript.MessageThinking || kind == transcript.MessageToolCall
}
