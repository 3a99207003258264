package fold

import (
	"github.com/convo/convo/parse/internal/agents/claude/record"
	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

func (c *conversation) foldToolUse(r *record.Record, b *record.Block, call int32) {
	t := c.thread
	if t.FindTool(b.Key, build.Reach(c.Repeating || c.mayRepeat(r))) != transcript.None {
		return
	}
	c.Repeating = false
	c.retractAnswer()
	c.addReplyBytes(call, len(b.Name)+b.Size)
	use := transcript.ToolUse{
		Key: b.Key, Time: r.Time, Summary: t.ExcerptJSON(b.Text, format.SummaryLength),
		Target: b.Target, Kind: c.kindOf(b), Call: call, ArgumentBytes: format.Size(b.Size),
	}
	index := t.AddTool(use, b.ID)
	switch {
	case c.inheriting():
		t.Tools[index].Flags |= transcript.Inherited
	case b.Spawns:
		t.AddSpawn(index, transcript.Spawn{Task: b.Task, Type: b.Subject})
	case !b.Task.IsZero():
		c.giveOrder(b, index)
	}
	if b.Program != "" && !c.inheriting() {
		t.CommandJSON(index, b.Text)
	}
	if b.Pull != (record.PullCommand{}) {
		c.Pull = &pendingPull{Command: b.Pull, Branch: string(r.Branch), Links: len(t.PullRequests)}
	}
	if t.Shows(transcript.MessageToolCall) {
		t.Show(transcript.Message{Time: r.Time, Kind: transcript.MessageToolCall, Name: string(b.Name), Text: b.Whole, Call: call, Tool: index})
		c.planTasks(b)
	}
}

// kindOf makes no string of a name that the thread has had lately.
func (c *conversation) kindOf(b *record.Block) int32 {
	const lately = 64
	t := c.thread
	for i := len(t.Kinds) - 1; i >= max(0, len(t.Kinds)-lately); i-- {
		if k := &t.Kinds[i]; k.Name == string(b.Name) && k.Program == b.Program && k.Extension == b.Extension && k.Subject == b.Subject {
			return int32(i)
		}
	}
	return t.AddKind(transcript.ToolKind{Name: string(b.Name), Program: b.Program, Extension: b.Extension, Subject: b.Subject})
}

func (p *parser) foldToolResult(c *conversation, r *record.Record, b *record.Block) {
	t := c.thread
	index := t.FindTool(b.Key, build.Far)
	if index != transcript.None && t.Tools[index].Flags&transcript.Answered != 0 {
		return
	}
	t.ArriveResult(index, b.Size+b.Unwritten)
	c.extend(r.Time, true)
	shown := transcript.Message{Time: r.Time, Kind: transcript.MessageToolResult, Text: b.Whole, Call: transcript.None, Tool: index}
	if index != transcript.None {
		shown.Name = t.Kinds[t.Tools[index].Kind].Name
		p.answerTool(c, r, b, index)
	}
	if t.Shows(transcript.MessageToolResult) {
		t.Show(shown)
		c.confirmTask(b, r.Outcome.Task)
	}
}

func (p *parser) answerTool(c *conversation, r *record.Record, b *record.Block, index int32) {
	t := c.thread
	use := &t.Tools[index]
	use.Bytes, use.Lines, use.Duration = format.Size(b.Size), format.Size(b.Lines), transcript.Between(use.Time, r.Time)
	use.Flags |= transcript.Answered
	if b.Failed || exitedNonZero(r, b, &t.Kinds[use.Kind]) {
		use.Flags |= transcript.Failed
	}
	if r.Denied || b.Failed && record.IsRefusal(b) {
		use.Flags |= transcript.Denied
	}
	if r.Outcome.Pull > 0 {
		c.Pull = &pendingPull{Command: record.PullCommand{Pushed: r.Outcome.Pull}, Branch: c.Branch}
	}
	c.followCommand(r, b, index)
	if len(c.Orders) > 0 {
		c.answerOrder(r, b, index)
	}
	switch name := t.Kinds[use.Kind].Name; {
	case name == "WebSearch" && !b.Failed && use.Call != transcript.None:
		call := &t.Calls[use.Call]
		call.Searches = min(call.Searches+r.Outcome.Searches(b), record.MostSearches)
	case record.StartsSubagent(name):
		p.answerSpawn(c, r, index, b.Text.HasPrefix(record.InterruptMark))
	}
}

// followCommand takes what a result says of a shell command. Older clients and subagents keep no
// copy of their own, so there the text must say it.
func (c *conversation) followCommand(r *record.Record, result *record.Block, index int32) {
	const longestSHA = 64
	t := c.thread
	if sha := r.Outcome.Commit; len(sha) > 0 && len(sha) <= longestSHA {
		t.AddCommit(index, string(sha))
	} else if t.ExpectsCommit(index) {
		t.FindCommit(index, result.Text.Bytes())
	}
	if len(t.Launches) > 0 && (r.Outcome.Detached || result.Text.HasPrefix("Command running in background")) {
		t.Detach(index)
	}
}

// exitedNonZero tells a failed command whose result is not marked as an error, such as a grep that found nothing.
func exitedNonZero(r *record.Record, result *record.Block, kind *transcript.ToolKind) bool {
	stated := result.Text.HasPrefix("Exit code ") && !result.Text.HasPrefix("Exit code 0")
	return (r.Outcome.Excused || stated) && record.BucketOf(kind.Name) == transcript.BucketBash
}
