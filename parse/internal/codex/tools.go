package codex

import (
	"bytes"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// recentTools is how far back a tool is looked for before an index is built.
const recentTools = 32

func (p *rollout) foldToolCall(r *record) {
	t, it := p.thread, &r.item
	p.Task.Busy = p.Task.Logged
	p.beginOutput(r.time)
	in := p.invoker.read(it)
	if in.kind.Name == toolSpawn && in.kind.Subject == "" {
		in.kind.Subject = field(*jsonl.NewCursor(in.arguments), "agent_type").String().String()
	}
	id, key := p.toolKey(it, in.summary)
	use := transcript.ToolUse{
		Key: key, ID: t.IDs.Add(id), Time: r.time, Kind: t.AddKind(in.kind), Target: in.target,
		Summary: format.AddExcerpt(t, in.summary, format.SummaryLength),
		Call:    transcript.None, Turn: p.turnIndex(),
	}
	if it.kind == itemWebSearch {
		// The server ran it, so no output follows.
		use.Flags |= transcript.Answered
	}
	if p.Inheriting {
		use.Flags |= transcript.Inherited
	}
	t.Tools = append(t.Tools, use)
	p.Reply.Bytes += len(it.name) + it.size()
	if !p.Inheriting {
		p.startTool(r, &in)
	}
	p.endOutput()
}

// startTool takes what follows from the last tool use, which is the thread's own.
func (p *rollout) startTool(r *record, in *invocation) {
	index := int32(len(p.thread.Tools) - 1)
	if r.item.kind != itemWebSearch {
		p.Running++
	} else if isBilledSearch(jsonl.NewCursor(in.arguments)) {
		p.Reply.Searches++
	}
	if in.skill != "" {
		p.Reply.Skill = in.skill
	}
	if p.switchesBranch(in.code) {
		p.Switching = append(p.Switching, index)
	}
	if in.kind.Name == toolSpawn {
		p.addSpawn(r, index)
	}
	if !p.Task.Logged {
		p.setOutcome(transcript.OutcomeOpen)
	}
	p.showToolCall(r, in, index)
}

// isBilledSearch tells a web search from opening or reading a page, for which there is no fee.
func isBilledSearch(action *jsonl.Cursor) bool {
	kind := field(*action, "type").String()
	return !kind.Is("open_page") && !kind.Is("find_in_page")
}

func (p *rollout) toolKey(it *item, summary []byte) ([]byte, transcript.Key) {
	id := it.callID
	if len(id) == 0 {
		id = it.id
	}
	if len(id) > 0 && !isNumbered(id) {
		return id, transcript.KeyOf(id)
	}
	// Older files give a web search no id, and a numbered id is shared by many tool uses.
	tools := p.thread.Tools
	p.id = append(append(p.keyStem("tool:"), p.Task.ID...), summary...)
	_, key := p.toolKeys.claim(p.id, len(tools), func(i int) transcript.Key { return tools[i].Key })
	if len(id) > 0 {
		key.Hi = transcript.KeyOf(id).Hi
	}
	return id, key
}

// findTool returns the index of the last tool use with this id, or None. The high half of a tool's
// key comes from its id alone.
func (p *rollout) findTool(id []byte) int32 {
	tools, key := p.thread.Tools, transcript.KeyOf(id).Hi
	for i := len(tools) - 1; i >= max(0, len(tools)-recentTools); i-- {
		if tools[i].Key.Hi == key {
			return int32(i)
		}
	}
	if p.toolByKey == nil {
		p.toolByKey = map[uint64]int32{}
	}
	for ; p.toolsIndexed < len(tools); p.toolsIndexed++ {
		p.toolByKey[tools[p.toolsIndexed].Key.Hi] = int32(p.toolsIndexed)
	}
	if index, ok := p.toolByKey[key]; ok {
		return index
	}
	return transcript.None
}

func (p *rollout) foldToolOutput(r *record) {
	t, it := p.thread, &r.item
	index, seen := p.findTool(it.callID), it.size()
	p.addArrival(transcript.Arrival{Part: transcript.PartToolResults, Ref: index, Bytes: size32(seen)})
	p.extendTurn(r.time)
	p.Billing.Ready, p.Billing.MaySummarise, p.Context.Input = r.time, false, input{}
	if index == transcript.None {
		return
	}
	use := &t.Tools[index]
	size, lines := measure(it.parts)
	if it.structure != nil {
		size, lines = seen, 1
	}
	// A script can report more than once.
	use.Bytes, use.Lines = size32(int(use.Bytes)+size), size32(int(use.Lines)+lines)
	if use.Flags&transcript.Answered == 0 {
		p.Running = max(0, p.Running-1)
	}
	use.Flags |= transcript.Answered | verdict(it.parts)
	if use.Flags&transcript.Inherited != 0 {
		return
	}
	use.Duration = transcript.Between(use.Time, r.time)
	if p.Reply.Open && int(index) >= p.Reply.Tools {
		p.Reply.Answered = true
	}
	p.followSwitch(index, it.parts)
	name := t.Kinds[use.Kind].Name
	if len(t.Spawns) > 0 && len(it.parts) > 0 {
		p.hearOfSubagents(name, index, it.parts[0].text)
	}
	p.showToolResult(r, name, index)
}

// foldToolEnd takes the event that restates a tool's result, which alone marks some failures.
func (p *rollout) foldToolEnd(r *record) {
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
		// The command outlived its call. The poll that reports its exit is the one that failed.
	default:
		use.Flags |= transcript.Failed
	}
}
