package execlog

import (
	"github.com/convo/convo/parse/internal/agents/codex/internal/toolcall"
	"github.com/convo/convo/parse/internal/agents/codex/internal/wire"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// noticeSpawn marks the log as incomplete as soon as it shows a subagent, whose usage it leaves out.
func (p *parser) noticeSpawn(item jsonl.Cursor) {
	spawns := item.Field("type").String().Is("collab_tool_call") && item.Field("tool").String().Is(toolcall.Spawn)
	if spawns {
		p.thread.Incomplete = logSpawned
	}
}

// startItem adds a turn's first tool as soon as it starts, without a result. If the log ends there,
// that tool is all that tells a run which was killed from a cut copy of another run's log.
func (p *parser) startItem(item jsonl.Cursor) {
	t, kind := p.thread, item.Field("type").String().String()
	if len(t.Tools) == p.Tools && (kind == "command_execution" || kind == "mcp_tool_call") {
		in, _ := p.readTool(kind, item)
		use := in.Use(t)
		use.Key = derive(p.Digest, in.Summary)
		t.AddTool(use, item.Field("id").Word())
	}
}

// dropStarted removes the tool of startItem, once the log has gone on.
func (p *parser) dropStarted() {
	if t := p.thread; len(t.Tools) > p.Tools && t.Tools[p.Tools].Flags == 0 {
		t.Tools = t.Tools[:p.Tools]
	}
}

// foldItem takes a completed item of a saved log.
func (p *parser) foldItem(item jsonl.Cursor) {
	kind, text := item.Field("type").String().String(), item.Field("text").String()
	p.digest(append([]byte(kind), text.Bytes()...))
	switch kind {
	case "agent_message":
		p.thread.Turn().Reply = p.thread.ExcerptBytes(text.Bytes(), format.PromptLength)
		p.thread.Note(0, transcript.MessageText, "", text.String())
	case "reasoning":
		p.thread.Note(0, transcript.MessageThinking, "", text.String())
	case "command_execution", "file_change", "mcp_tool_call", "collab_tool_call", "web_search", "todo_list":
		p.addTool(kind, item)
	}
}

func (p *parser) addTool(kind string, item jsonl.Cursor) {
	t := p.thread
	in, output := p.readTool(kind, item)
	p.digest(wire.AppendText(append([]byte(nil), in.Summary...), output, -1))
	size, lines := wire.Measure(output)
	p.dropStarted()
	use := in.Use(t)
	use.Key, use.Bytes, use.Lines, use.Flags = p.Digest, format.Size(size), format.Size(lines), transcript.Answered
	switch status := item.Field("status").String(); {
	case status.Is("declined"):
		use.Flags |= transcript.Failed | transcript.Denied
	case status.Is("failed") || item.Field("exit_code").OptionalInt() != 0:
		use.Flags |= transcript.Failed
	}
	index := t.AddTool(use, item.Field("id").Word())
	if t.ExpectCommit(index, in.Summary); t.ExpectsCommit(index) && kind == "command_execution" {
		t.FindCommit(index, wire.AppendText(nil, output, -1))
	}
	if p.thread.Showing() {
		step := transcript.Message{Kind: transcript.MessageToolCall, Name: in.Kind.Name, Text: string(in.Summary), Call: transcript.None, Tool: index}
		t.Show(step)
		step.Kind, step.Text = transcript.MessageToolResult, string(wire.AppendText(nil, output, -1))
		t.Show(step)
	}
}

func (p *parser) readTool(kind string, item jsonl.Cursor) (in toolcall.Invocation, output []wire.Part) {
	in.Kind.Name = kind
	switch kind {
	case "command_execution":
		p.tools.ReadCommand(&in, item.Field("command"))
		output = wire.AppendParts(nil, item.Field("aggregated_output"))
	case "file_change":
		changes := item.Field("changes")
		for range changes.Items() {
			if in.Summary == nil {
				in.SetFile(changes.Field("path").Word())
			}
		}
	case "mcp_tool_call":
		in.Kind.Name, in.Kind.Subject = string(item.Field("tool").Word()), string(item.Field("server").Word())
		in.Summary = []byte(in.Kind.Name)
		output = wire.AppendParts(nil, item.Field("result", "content"))
	case "collab_tool_call":
		in.Kind.Name, in.Summary = string(item.Field("tool").Word()), item.Field("prompt").Word()
	case "web_search":
		in.Summary = item.Field("query").Word()
		if toolcall.IsBilledSearch(item.Field("action")) {
			p.Searches++
		}
	case "todo_list":
		if p.thread.Showing() {
			p.thread.Tasks = toolcall.PlanOfItems(item.Field("items"))
		}
	}
	return in, output
}
