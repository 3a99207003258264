package claude

import (
	"bytes"
	"slices"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

func (p *parser) foldToolUse(c *conversation, r *record, b *block, call int32) {
	t := c.thread
	if c.findTool(b.key, c.Repeating || c.mayRepeat(r)) != transcript.None {
		return
	}
	c.Repeating = false
	c.retractAnswer()
	c.addReplyBytes(call, len(b.name)+b.size)
	use := transcript.ToolUse{
		Key: b.key, Time: r.time, ID: t.IDs.Add(b.id), Summary: p.excerptOf(t, b.text, format.SummaryLength),
		Target: b.target, Kind: c.kindOf(b), Call: call, Turn: c.turnIndex(),
	}
	index := clamp(len(t.Tools))
	switch {
	case c.inheriting():
		use.Flags |= transcript.Inherited
	case b.spawns:
		t.Spawns = append(t.Spawns, transcript.Spawn{
			Task: b.task, Tool: index, Turn: use.Turn, Time: r.time, Type: b.subject, Description: use.Summary,
		})
	case !b.task.IsZero():
		c.giveOrder(b, index)
	}
	t.Tools = append(t.Tools, use)
	if b.pull != (pullCommand{}) {
		c.Pull = &pendingPull{pullCommand: b.pull, Branch: string(r.branch), Links: len(t.PullRequests)}
	}
	if p.detail {
		c.display(r, transcript.Message{Kind: transcript.MessageToolCall, Name: string(b.name), Text: b.whole, Call: call, Tool: index})
		c.planTasks(b)
	}
}

// kindOf makes no string of a name that the thread has had lately.
func (c *conversation) kindOf(b *block) int32 {
	const lately = 64
	t := c.thread
	for i := len(t.Kinds) - 1; i >= max(0, len(t.Kinds)-lately); i-- {
		if k := &t.Kinds[i]; k.Name == string(b.name) && k.Program == b.program && k.Extension == b.extension && k.Subject == b.subject {
			return clamp(i)
		}
	}
	return t.AddKind(transcript.ToolKind{Name: string(b.name), Program: b.program, Extension: b.extension, Subject: b.subject})
}

func (p *parser) foldToolResult(c *conversation, r *record, b *block) {
	t := c.thread
	index := c.findTool(b.key, true)
	if index != transcript.None && t.Tools[index].Flags&transcript.Answered != 0 {
		return
	}
	t.Arrivals = append(t.Arrivals, transcript.Arrival{
		Calls: clamp(len(t.Calls)), Bytes: clamp(b.size + b.unwritten), Ref: index, Part: transcript.PartToolResults,
	})
	c.extend(r.time, true)
	shown := transcript.Message{Kind: transcript.MessageToolResult, Text: b.whole, Call: transcript.None, Tool: index}
	if index != transcript.None {
		shown.Name = t.Kinds[t.Tools[index].Kind].Name
		p.answerTool(c, r, b, index)
	}
	if p.detail {
		c.display(r, shown)
		c.confirmTask(b, r.outcome.task)
	}
}

func (p *parser) answerTool(c *conversation, r *record, b *block, index int32) {
	t := c.thread
	use := &t.Tools[index]
	use.Bytes, use.Lines, use.Duration = clamp(b.size), clamp(b.lines), transcript.Between(use.Time, r.time)
	use.Flags |= transcript.Answered
	if b.failed || exitedNonZero(r, b, &t.Kinds[use.Kind]) {
		use.Flags |= transcript.Failed
	}
	if r.denied || b.failed && isRefusal(b) {
		use.Flags |= transcript.Denied
	}
	if r.outcome.pull > 0 {
		c.Pull = &pendingPull{pullCommand: pullCommand{Pushed: r.outcome.pull}, Branch: c.Branch}
	}
	if len(c.Orders) > 0 {
		c.answerOrder(r, b, index)
	}
	switch name := t.Kinds[use.Kind].Name; {
	case name == "WebSearch" && !b.failed && use.Call != transcript.None:
		call := &t.Calls[use.Call]
		call.Searches = min(call.Searches+r.outcome.searches(b), mostSearches)
	case startsSubagent(name):
		p.answerSpawn(c, r, index, b.text.HasPrefix(interruptMark))
	}
}

// exitedNonZero tells a failed command whose result is not marked as an error, such as a grep that found nothing.
func exitedNonZero(r *record, result *block, kind *transcript.ToolKind) bool {
	stated := result.text.HasPrefix("Exit code ") && !result.text.HasPrefix("Exit code 0")
	return (r.outcome.excused || stated) && bucketOf(kind.Name) == transcript.BucketBash
}

// isRefusal tells a denied tool use by its wording, which is all that older clients log.
func isRefusal(result *block) bool {
	return slices.ContainsFunc([]string{
		"The user doesn't want to ", "Permission to use ", "Permission for this ", "Claude requested permissions to ",
	}, result.text.HasPrefix)
}

func (p *parser) answerSpawn(c *conversation, r *record, tool int32, interrupted bool) {
	t := c.thread
	spawn := c.findSpawn(func(s *transcript.Spawn) bool { return s.Tool == tool })
	if spawn == nil {
		return
	}
	if id := string(r.outcome.agent); id != "" {
		if first := c.findSpawn(func(s *transcript.Spawn) bool { return s.Thread == id && s.Tool < tool }); first != nil {
			// The tool resumed a subagent that was started before.
			first.State = r.outcome.state()
			t.Spawns = slices.DeleteFunc(t.Spawns, func(s transcript.Spawn) bool { return s.Tool == tool })
			return
		}
		spawn.Thread, spawn.Started = id, true
	}
	switch flags := t.Tools[tool].Flags; {
	case flags&transcript.Denied != 0 || interrupted:
		spawn.State = transcript.StateStopped
	case flags&transcript.Failed != 0:
		spawn.State = transcript.StateFailed
	case len(r.outcome.status) == 0:
		spawn.Started, spawn.State = true, transcript.StateFinished
	case spawn.State <= transcript.StateRunning:
		spawn.Started, spawn.State = true, stateOf(r.outcome.status)
	}
	if child, ok := p.bySpawn[t.Tools[tool].Key]; ok {
		p.settleSubagent(child, spawn)
	}
}

// settleSubagent tells a partial copy of a subagent what its parent has heard.
func (p *parser) settleSubagent(child *conversation, spawn *transcript.Spawn) {
	child.thread.State = spawn.State
	if child.Unnamed && spawn.Thread != "" {
		delete(p.byName, name{child.thread.ID, child.Role})
		child.thread.ID, child.Unnamed = spawn.Thread, false
		p.register(child)
	}
}

func stateOf(status []byte) transcript.State {
	switch string(status) {
	case "completed":
		return transcript.StateFinished
	case "failed", "error":
		return transcript.StateFailed
	case "killed", "stopped", "cancelled":
		return transcript.StateStopped
	}
	return transcript.StateRunning
}

// hearOf takes a background task's end from the text of its notification.
func (c *conversation) hearOf(notification []byte) {
	id, status := tagged(notification, "task-id"), tagged(notification, "status")
	if len(id) == 0 || len(status) == 0 {
		return
	}
	if spawn := c.findSpawn(func(s *transcript.Spawn) bool { return s.Thread == string(id) }); spawn != nil {
		spawn.State = stateOf(status)
	}
}

// tagged returns what stands between <tag> and </tag>.
func tagged(text []byte, tag string) []byte {
	_, rest, _ := bytes.Cut(text, []byte("<"+tag+">"))
	inside, _, _ := bytes.Cut(rest, []byte("</"+tag+">"))
	return bytes.TrimSpace(inside)
}
