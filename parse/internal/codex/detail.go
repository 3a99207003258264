package codex

import (
	"bytes"
	"cmp"
	"strconv"
	"strings"

	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// showing reports whether whole texts are wanted. Inherited ones are shown with their own thread.
func (p *rollout) showing() bool { return p.src.Detail && !p.Inheriting }

func (p *rollout) addShown(r *record, m transcript.Message) {
	m.Time, m.Turn = r.time, p.turnIndex()
	p.thread.Messages = append(p.thread.Messages, p.src.Kept(m))
}

func (p *rollout) show(r *record, kind transcript.MessageKind, name string, text jsonl.String) {
	if p.showing() {
		p.addShown(r, transcript.Message{Kind: kind, Name: name, Text: text.String(), Call: transcript.None, Tool: transcript.None})
	}
}

// showInjected words a subagent's notification, which is JSON inside a tag. Other text is shown as it is.
func (p *rollout) showInjected(r *record, name string, text jsonl.String) {
	if !p.showing() {
		return
	}
	shown := text.String()
	notice := *jsonl.NewCursor(between([]byte(shown), "<subagent_notification>", "</subagent_notification>"))
	if status := variant(field(notice, "status")); status != "" {
		subagent := cmp.Or(field(notice, "agent_path").String().String(), field(notice, "agent_id").String().String())
		shown = strings.TrimSpace("Subagent " + subagent + " " + status + "\n" + field(notice, "status", status).String().String())
	}
	p.addShown(r, transcript.Message{Kind: transcript.MessageInjected, Name: name, Text: shown, Call: transcript.None, Tool: transcript.None})
}

func (p *rollout) showParts(r *record, kind transcript.MessageKind, name string, parts []part) {
	if p.showing() {
		text := string(appendText(nil, parts, -1))
		p.addShown(r, transcript.Message{Kind: kind, Name: name, Text: text, Call: transcript.None, Tool: transcript.None})
	}
}

func (p *rollout) showToolCall(r *record, in *invocation, tool int32) {
	if !p.showing() {
		return
	}
	text := r.item.text.String() + string(r.item.structure)
	p.addShown(r, transcript.Message{Kind: transcript.MessageToolCall, Name: in.kind.Name, Text: text, Call: transcript.None, Tool: tool})
	switch {
	case in.kind.Name == toolPlan:
		p.thread.Tasks = planOfArguments(in.arguments)
	case in.kind.Inner != "":
		if _, call, found := bytes.Cut([]byte(text), []byte("tools."+toolPlan+"(")); found {
			p.thread.Tasks = p.invoker.planOfScript(call)
		}
	}
}

func (p *rollout) showToolResult(r *record, name string, tool int32) {
	if p.showing() {
		text := string(appendText(nil, r.item.parts, -1)) + string(r.item.structure)
		p.addShown(r, transcript.Message{Kind: transcript.MessageToolResult, Name: name, Text: text, Call: p.thread.Tools[tool].Call, Tool: tool})
	}
}

func saidByModel(kind transcript.MessageKind) bool {
	return kind == transcript.MessageText || kind == transcript.MessageThinking || kind == transcript.MessageToolCall
}

func appendTask(tasks []transcript.Task, subject, status string) []transcript.Task {
	return append(tasks, transcript.Task{ID: strconv.Itoa(len(tasks) + 1), Subject: subject, Status: status})
}

// planOfArguments reads {"plan": [{"step", "status"}]}. Each call restates the whole plan.
func planOfArguments(arguments []byte) []transcript.Task {
	var tasks []transcript.Task
	c := field(*jsonl.NewCursor(arguments), "plan")
	for range c.Items() {
		tasks = appendTask(tasks, field(*c, "step").String().String(), field(*c, "status").String().String())
	}
	return tasks
}

// planOfScript reads the same plan where a script spells it out in JavaScript.
func (v *invoker) planOfScript(call []byte) []transcript.Task {
	var tasks []transcript.Task
	call, _, _ = bytes.Cut(call, []byte("})"))
	for entry := range bytes.SplitSeq(call, []byte("}")) {
		if step := string(v.property(entry, "step")); step != "" {
			tasks = appendTask(tasks, step, string(v.property(entry, "status")))
		}
	}
	return tasks
}
