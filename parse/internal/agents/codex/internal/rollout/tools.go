package rollout

import (
	"bytes"

	"github.com/convo/convo/parse/internal/agents/codex/internal/toolcall"
	"github.com/convo/convo/parse/internal/agents/codex/internal/wire"
	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

func (p *parser) foldToolCall(r *record) {
	t, it := p.thread, &r.item
	p.Task.Busy = p.Task.Logged
	p.beginOutput(r.time)
	in := p.tools.Read(&toolcall.Request{
		Name: it.toolName(), Namespace: string(it.namespace), Freeform: it.kind == itemCustomCall, Text: it.text, Object: it.structure,
	})
	id, key := p.toolKey(it, in.Summary)
	use, size := in.Use(t), it.size()
	use.Key, use.Time, use.ArgumentBytes = key, r.time, format.Size(size)
	if it.kind == itemWebSearch {
		// The server ran it, so no output follows.
		use.Flags |= transcript.Answered
	}
	if p.Inheriting {
		use.Flags |= transcript.Inherited
	}
	t.AddTool(use, id)
	p.Reply.Bytes += len(it.name) + size
	if !p.Inheriting {
		p.startTool(r, &in)
	}
	p.endOutput()
}

// startTool takes what follows from the last tool use, which is the thread's own.
func (p *parser) startTool(r *record, in *toolcall.Invocation) {
	index := int32(len(p.thread.Tools) - 1)
	if r.item.kind != itemWebSearch {
		p.Running++
	} else if toolcall.IsBilledSearch(jsonl.NewCursor(in.Arguments)) {
		p.Reply.Searches++
	}
	if in.Skill != "" {
		p.Reply.Skill = in.Skill
	}
	p.followCommand(index, in)
	if p.switchesBranch(in.Code) {
		p.Switching = append(p.Switching, index)
	}
	if in.Kind.Name == toolcall.Spawn {
		p.addSpawn(r, index)
	}
	if !p.Task.Logged {
		p.setOutcome(transcript.OutcomeOpen)
	}
	p.showToolCall(r, in, index)
}

func (p *parser) toolKey(it *item, summary []byte) ([]byte, transcript.Key) {
	id := it.callID
	if len(id) == 0 {
		id = it.id
	}
	if len(id) > 0 && !isNumbered(id) {
		return id, transcript.KeyOf(id)
	}
	// Older files give a web search no id, and a numbered id is shared by many tool uses.
	p.id = append(append(p.keyStem("tool:"), p.Task.ID...), summary...)
	_, key := p.thread.UniqueKey(build.Tools, p.id)
	if len(id) > 0 {
		key.Hi = transcript.KeyOf(id).Hi
	}
	return id, key
}

// findTool returns the index of the last tool use with this id, or None.
func (p *parser) findTool(id []byte) int32 {
	tools, key := p.thread.Tools, transcript.KeyOf(id)
	if !isNumbered(id) {
		return p.thread.FindTool(key, build.Far)
	}
	// The uses that share a numbered id share only the high half of their keys.
	const reach = 1024
	for i := len(tools) - 1; i >= max(0, len(tools)-reach); i-- {
		if tools[i].Key.Hi == key.Hi {
			return int32(i)
		}
	}
	return transcript.None
}

func (p *parser) foldToolOutput(r *record) {
	t, it := p.thread, &r.item
	index, seen := p.findTool(it.callID), it.size()
	t.ArriveResult(index, seen)
	p.extendTurn(r.time)
	p.Billing.Ready, p.Billing.MaySummarise, p.Context.Input = r.time, false, input{}
	if index == transcript.None {
		return
	}
	use := &t.Tools[index]
	size, lines := wire.Measure(it.parts)
	if it.structure != nil {
		size, lines = seen, 1
	}
	// A script can report more than once.
	use.Bytes, use.Lines = format.Size(int(use.Bytes)+size), format.Size(int(use.Lines)+lines)
	if use.Flags&transcript.Answered == 0 {
		p.Running = max(0, p.Running-1)
	}
	use.Flags |= transcript.Answered | toolcall.Verdict(it.parts)
	if use.Flags&transcript.Inherited != 0 {
		return
	}
	use.Duration = transcript.Between(use.Time, r.time)
	if p.Reply.Open && int(index) >= p.Reply.Tools {
		p.Reply.Answered = true
	}
	p.followSwitch(index, it.parts)
	p.followOutput(index, it.parts)
	name := t.Kinds[use.Kind].Name
	if len(t.Spawns) > 0 && len(it.parts) > 0 {
		p.readSubagentResult(name, index, it.parts[0].Text)
	}
	p.showToolResult(r, name, index)
}

// foldToolEnd takes the event that restates a tool's result, which alone marks some failures.
func (p *parser) foldToolEnd(r *record) {
	e := &r.event
	if bytes.HasPrefix(e.id, []byte("exec-")) {
		p.foldInnerEnd(r)
		return
	}
	if !e.failed && !e.declined {
		return
	}
	index := p.findTool(e.id)
	if index == transcript.None {
		return
	}
	switch use := &p.thread.Tools[index]; {
	case e.declined:
		use.Flags |= transcript.Failed | transcript.Denied
	case e.kind == eventCommandEnd && use.Flags&transcript.Answered != 0:
		// The command ran on after its tool had returned. The failure belongs to the later poll that
		// reports the exit.
	default:
		use.Flags |= transcript.Failed
	}
}
