package pi

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

func (p *parser) message(e *entry) {
	switch m := &e.Message; m.Role {
	case "user":
		p.user(e)
	case "assistant":
		// A client may log what it delivered as a reply from a provider of its own name. No model wrote it.
		if string(m.Provider) != p.writer.Agent || m.Usage != (usage{}) {
			p.answer(e)
		}
	case "toolResult":
		p.result(e)
	case "system":
		p.patchPrompt(m)
	case "bashExecution":
		if !m.Excluded {
			p.inject(e, "shell", content{{Type: "text", Text: m.Command + "\n" + m.Output}})
		}
	case "custom", "hookMessage", "developer":
		if !m.Excluded {
			p.inject(e, cmp.Or(m.CustomType, m.Role), m.Content)
		}
	}
}

func (p *parser) answer(e *entry) {
	m := &e.Message
	// A subagent's report may set off a run with no message before it.
	if strings.HasPrefix(string(m.Run.ID), "announce:") && !p.Background {
		p.wake()
	}
	p.noteRetry()
	p.extend(m.began(), false)
	p.extend(e.time, true)
	if !p.at.Chosen {
		p.at.Model = cmp.Or(m.Model, p.at.Model)
	}
	setting := transcript.Setting{Model: cmp.Or(m.ResponseModel, m.Model), Effort: cmp.Or(m.ThinkingLevel, p.at.Effort), Skill: p.Skill}
	call := p.call(e, &m.Usage, setting, transcript.PurposeWork)
	p.reply(e, call)
	outcome := outcomeOf(m.StopReason)
	if call != transcript.None {
		c := &p.Calls[call]
		c.Duration = m.elapsed(m.began(), e.time)
		if c.Usage.Reasoning > 0 {
			c.Flags |= transcript.Thought
		}
		if outcome == transcript.OutcomeInterrupted {
			c.Flags |= transcript.Interrupted
		}
	}

	p.conclude(outcome)
	switch outcome {
	case transcript.OutcomeCompleted:
		if p.Subagent {
			p.Replies = append(p.Replies, p.Excerpt(m.Content.text(), format.AnswerLength))
		}
	case transcript.OutcomeInterrupted:
		p.Interrupt(e.time)
	case transcript.OutcomeFailed:
		p.Fail(transcript.APIError{Key: e.key, Time: e.time}, m.ErrorMessage)
		p.Failed = true
	}
}

// reply adds the blocks of an answer.
func (p *parser) reply(e *entry, call int32) {
	clear(p.Awaited)
	clear(p.Requests)
	for i := range e.Message.Content {
		switch b := &e.Message.Content[i]; b.Type {
		case "text":
			p.Remark(e.time, call, b.Text)
		case "thinking":
			p.Think(e.time, call, b.Thinking)
		case "toolCall":
			p.Awaited[b.ID] = p.invoke(e, i, call)
		}
	}
	// Text before a tool call is a remark. It is the turn's reply only until there is a better one.
	if turn, text := p.Turn(), e.Message.Content.text(); turn != nil && text != "" && !p.Background && (turn.Reply == 0 || len(p.Awaited) == 0) {
		turn.Reply = p.Excerpt(text, format.PromptLength)
	}
}

// invoke adds the tool use at a place in an answer, and returns its index.
func (p *parser) invoke(e *entry, place int, call int32) int32 {
	b := &e.Message.Content[place]
	name, args := p.writer.ReadTool(b.Name, b.Arguments)
	bucket := p.writer.BucketOf(name)
	// The id is no key, since some providers number their tool calls from zero in every response.
	key := transcript.KeyOf(fmt.Append(nil, e.key, place))
	tool := p.Invoke(call, &build.Invocation{Key: key, ID: b.ID, Name: name, Time: e.time, Bucket: bucket, Arguments: args})
	switch {
	case bucket == transcript.BucketAgent:
		p.Requests[tool] = taskKey(format.TextField(args.JSON, "task"))
	case name == answerTool && p.Subagent:
		p.keepAnswer(args.JSON)
	}
	return tool
}

func (p *parser) result(e *entry) {
	m := &e.Message
	p.extend(e.time, true)
	call := int32(transcript.None)
	// The usage of a tool that ran subagents is the sum of theirs. Any other does not name its model.
	if len(m.Details.runs) == 0 {
		call = p.call(e, &m.Usage, transcript.Setting{}, transcript.PurposeOther)
	}
	result := build.Result{Time: e.time, Text: m.Content.text(), ImageBytes: m.Content.imageBytes(), Failed: m.IsError}
	tool, awaited := p.Awaited[m.ToolCallID]
	if awaited {
		delete(p.Awaited, m.ToolCallID)
		result.Duration = m.elapsed(p.Tools[tool].Time, e.time)
		name := p.Kinds[p.Tools[tool].Kind].Name
		result.Failed = result.Failed || m.Details.exitedBadly && p.writer.BucketOf(name) == transcript.BucketBash
		if name == answerTool && p.Subagent && !result.Failed {
			p.conclude(transcript.OutcomeCompleted)
		}
	} else {
		tool = transcript.None
	}
	if p.Answer(tool, result); p.Shows(transcript.MessageToolResult) {
		p.Messages[len(p.Messages)-1].Call = call
	}
	p.addSubagents(e, tool)
	p.addKeyedSubagent(m.Details.childKey, tool)
}

// isFinishedReply reports whether a model wrote the message to its end. That was a call even if the
// provider reported no usage.
func (m *message) isFinishedReply() bool {
	finished := m.StopReason == "toolUse" || outcomeOf(m.StopReason) == transcript.OutcomeCompleted
	return m.Role == "assistant" && finished && len(m.Content) > 0
}

// noteRetry marks the latest request, if it failed, as tried again.
func (p *parser) noteRetry() {
	if failures := p.Errors; p.Failed && len(failures) > 0 {
		failures[len(failures)-1].Retried = true
		p.conclude(transcript.OutcomeOpen)
	}
	p.Failed = false
}

func (p *parser) conclude(outcome transcript.Outcome) {
	if turn := p.TurnIndex(); turn != transcript.None && !p.Background {
		p.Tree.Turns[turn].Outcome = outcome
	}
}

func outcomeOf(stopReason string) transcript.Outcome {
	switch stopReason {
	case "stop", "length":
		return transcript.OutcomeCompleted
	case "error":
		return transcript.OutcomeFailed
	case "aborted":
		return transcript.OutcomeInterrupted
	default:
		return transcript.OutcomeOpen
	}
}
