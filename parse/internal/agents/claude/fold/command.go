package fold

import (
	"bytes"

	"github.com/convo/convo/parse/internal/agents/claude/record"
	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// A pendingCommand is a built-in command that was just typed. Most, such as /model, stay in the client.
// Some, such as /goal, set the model to work and so start a turn. Only a call that follows tells which.
type pendingCommand struct {
	Turn transcript.Turn `json:"turn"`
	// Message is its place in Thread.Messages.
	Message int `json:"message,omitempty"`
	// Follows is the record before it, and Instructed is true once it has added text for the model.
	Follows    record.Link `json:"follows,omitempty"`
	Instructed bool        `json:"instructed,omitempty"`
}

// noteCommand takes a record of a built-in command: the command itself, its output or the caveat before it.
func (c *conversation) noteCommand(r *record.Record, text jsonl.String) {
	t := c.thread
	c.Local = true
	if !record.IsCommand(text) {
		c.addAside(r)
		return
	}
	typed := record.TypedCommand(text.Bytes())
	if name, _, _ := bytes.Cut(typed, []byte(" ")); string(name) == "/clear" && len(t.Turns) > 0 {
		// It starts a new chain of records, but undoes nothing.
		c.Asides, c.Command = nil, nil
		return
	}
	c.Command = nil
	if !t.Subagent && !r.Event && t.FindTurn(r.Key, build.Reach(c.mayRepeat(r))) == transcript.None {
		c.Command = &pendingCommand{Message: len(t.Messages), Follows: c.Last, Turn: transcript.Turn{
			Key: r.Key, Start: r.Time, End: r.Time, At: t.Here(), Position: c.forkPoint(r),
			Prompt: t.ExcerptBytes(typed, format.PromptLength),
		}}
	}
	c.addAside(r)
}

// noteInstruction takes text that the client sent to the model after a command. If it comes much
// later it is not the command's, but a scheduled prompt.
func (c *conversation) noteInstruction(r *record.Record) {
	const soon = 60_000
	if command := c.Command; command != nil && r.Time-command.Turn.Start > soon {
		c.Command = nil
	} else if command != nil {
		command.Instructed = true
	}
}

// startCommandTurn makes a turn of the pending command, since a call is about to begin.
func (c *conversation) startCommandTurn() {
	t, command := c.thread, c.Command
	// A command can be typed while the model works, which then goes on with the same turn.
	if c.Command = nil; command == nil || c.working() && !c.Answering && !command.Instructed {
		return
	}
	c.endTurn()
	turn := command.Turn
	c.rewind(turn.Position, turn.At, command.Follows)
	c.TypedSkill, c.TurnSkill = "", ""
	c.beginTurn(turn, jsonl.String{})
	t.Turn().At = turn.At
	if first := int(turn.At.Arrivals); first < len(t.Arrivals) {
		t.Arrivals[first].Part, t.Arrivals[first].Ref = transcript.PartPrompts, transcript.None
	}
	since := t.Messages[min(command.Message, len(t.Messages)):]
	for i := range since {
		since[i].Turn = t.TurnIndex()
	}
	if len(since) > 0 {
		since[0].Kind, since[0].Name = transcript.MessagePrompt, ""
	}
}
