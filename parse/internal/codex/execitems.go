package codex

import (
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// noticeItem takes what an item of a saved log shows as soon as it starts.
func (p *execLog) noticeItem(item jsonl.Cursor) {
	spawns := field(item, "type").String().Is("collab_tool_call") && field(item, "tool").String().Is(toolSpawn)
	if spawns {
		p.thread.Incomplete = logSpawned
	}
}

// startItem adds a turn's first tool as soon as it starts, without a result. If the log ends there,
// that tool is all that tells a run which was killed from a cut copy of another run's log.
func (p *execLog) startItem(item jsonl.Cursor) {
	t, kind := p.thread, field(item, "type").String().String()
	if len(t.Tools) == p.Tools && (kind == "command_execution" || kind == "mcp_tool_call") {
		in, _ := p.readTool(kind, item)
		t.Tools = append(t.Tools, p.toolUse(&in, item))
	}
}

// dropStarted removes the tool of startItem, once the log has gone on.
func (p *execLog) dropStarted() {
	if t := p.thread; len(t.Tools) > p.Tools && t.Tools[p.Tools].Flags == 0 {
		t.Tools = t.Tools[:p.Tools]
	}
}

func (p *execLog) toolUse(in *invocation, item jsonl.Cursor) transcript.ToolUse {
	t := p.thread
	return transcript.ToolUse{
		Key: derive(p.Digest, in.summary), ID: t.IDs.Add(word(field(item, "id"))), Kind: t.AddKind(in.kind), Target: in.target,
		Summary: format.AddExcerpt(t, in.summary, format.SummaryLength), Call: transcript.None, Turn: p.turnIndex(),
	}
}

// foldItem takes a completed item of a saved log.
func (p *execLog) foldItem(item jsonl.Cursor) {
	kind, text := field(item, "type").String().String(), field(item, "text").String()
	p.digest(append([]byte(kind), text.Bytes()...))
	switch kind {
	case "agent_message":
		p.turn().Reply = format.AddExcerpt(p.thread, text.Bytes(), format.PromptLength)
		p.show(transcript.MessageText, "", text.String(), transcript.None)
	case "reasoning":
		p.show(transcript.MessageThinking, "", text.String(), transcript.None)
	case "command_execution", "file_change", "mcp_tool_call", "collab_tool_call", "web_search", "todo_list":
		p.addTool(kind, item)
	}
}

func (p *execLog) addTool(kind string, item jsonl.Cursor) {
	t := p.thread
	in, output := p.readTool(kind, item)
	p.digest(appendText(append([]byte(nil), in.summary...), output, -1))
	size, lines := measure(output)
	p.dropStarted()
	use := p.toolUse(&in, item)
	use.Key, use.Bytes, use.Lines, use.Flags = p.Digest, size32(size), size32(lines), transcript.Answered
	switch status := field(item, "status").String(); {
	case status.Is("declined"):
		use.Flags |= transcript.Failed | transcript.Denied
	case status.Is("failed") || integer(field(item, "exit_code")) != 0:
		use.Flags |= transcript.Failed
	}
	index := int32(len(t.Tools))
	t.Tools = append(t.Tools, use)
	if p.detail {
		p.show(transcript.MessageToolCall, in.kind.Name, string(in.summary), index)
		p.show(transcript.MessageToolResult, in.kind.Name, string(appendText(nil, output, -1)), index)
	}
}

func (p *execLog) readTool(kind string, item jsonl.Cursor) (in invocation, output []part) {
	in.kind.Name = kind
	switch kind {
	case "command_execution":
		p.invoker.readCommand(&in, field(item, "command"))
		output = appendParts(nil, field(item, "aggregated_output"))
	case "file_change":
		changes := field(item, "changes")
		for range changes.Items() {
			if in.summary == nil {
				in.setFile(word(field(*changes, "path")))
			}
		}
	case "mcp_tool_call":
		in.kind.Name, in.kind.Subject = string(word(field(item, "tool"))), string(word(field(item, "server")))
		in.summary = []byte(in.kind.Name)
		output = appendParts(nil, field(item, "result", "content"))
	case "collab_tool_call":
		in.kind.Name, in.summary = string(word(field(item, "tool"))), word(field(item, "prompt"))
	case "web_search":
		in.summary = word(field(item, "query"))
		if isBilledSearch(field(item, "action")) {
			p.Searches++
		}
	case "todo_list":
		if p.detail {
			p.thread.Tasks = todoList(field(item, "items"))
		}
	}
	return in, output
}

func todoList(c *jsonl.Cursor) []transcript.Task {
	var tasks []transcript.Task
	for range c.Items() {
		status := "pending"
		if field(*c, "completed").Bool() {
			status = "completed"
		}
		tasks = appendTask(tasks, field(*c, "text").String().String(), status)
	}
	return tasks
}

func (p *execLog) show(kind transcript.MessageKind, name, text string, tool int32) {
	if p.detail {
		message := transcript.Message{Kind: kind, Name: name, Text: text, Turn: p.turnIndex(), Call: transcript.None, Tool: tool}
		p.thread.Messages = append(p.thread.Messages, message)
	}
}
