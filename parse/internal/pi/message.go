package pi

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/convo/convo/parse/internal/arguments"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

func (p *parser) message(e *entry) {
	switch m := &e.Message; m.Role {
	case "user":
		p.prompt(e)
	case "assistant":
		p.answer(e)
	case "toolResult":
		p.result(e)
	case "system":
		p.patchPrompt(m)
	case "bashExecution":
		if !m.Excluded {
			p.inject(e, "shell", content{{Type: "text", Text: m.Command + "\n" + m.Output}})
		}
	case "custom", "hookMessage":
		p.inject(e, m.CustomType, m.Content)
	}
}

func (p *parser) prompt(e *entry) {
	t := p.thread
	if last := p.turn(); last != transcript.None && p.Tree.Turns[last].Outcome == transcript.OutcomeOpen {
		// A prompt may steer a run that is under way, so the turn before it need not have been cut off.
		p.conclude(transcript.OutcomeUnknown)
	}
	whole := e.Message.Content.text()
	skill, typed := cutSkill(whole)
	prompt := typed
	if skill != "" {
		prompt = strings.TrimSpace("/" + skill + " " + typed)
	}
	t.Turns = append(t.Turns, transcript.Turn{
		Key: e.key, Start: e.time, End: e.time, At: t.Here(), Prompt: p.excerpt(prompt, format.PromptLength),
	})
	if t.Subagent && t.Description == 0 {
		t.Description = p.excerpt(strings.TrimPrefix(prompt, taskPrefix), format.SummaryLength)
	}
	p.Tree.Turns = append(p.Tree.Turns, branchTurn{Above: p.at.Turn, Outcome: transcript.OutcomeOpen})
	p.at.Turn, p.Skill, p.Failed = p.turn(), skill, false

	p.show(e, transcript.MessagePrompt, "", prompt, transcript.None, transcript.None)
	if skill != "" {
		body := whole[:len(whole)-len(typed)]
		p.arrive(transcript.PartSkills, t.AddLabel(skill), len(body))
		p.show(e, transcript.MessageInjected, skill, body, transcript.None, transcript.None)
	}
	p.arrive(transcript.PartPrompts, transcript.None, len(typed)+e.Message.Content.imageBytes())
}

// cutSkill undoes the expansion of a typed skill into its whole text.
func cutSkill(prompt string) (skill, typed string) {
	rest, opens := strings.CutPrefix(prompt, `<skill name="`)
	skill, rest, named := strings.Cut(rest, `" location="`)
	_, typed, closes := strings.Cut(rest, "\n</skill>")
	if !opens || !named || !closes {
		return "", prompt
	}
	return skill, strings.TrimLeft(typed, "\n")
}

func (p *parser) inject(e *entry, source string, injected content) {
	text := injected.text()
	p.arrive(transcript.PartInjected, p.thread.AddLabel(source), len(text)+injected.imageBytes())
	p.show(e, transcript.MessageInjected, source, text, transcript.None, transcript.None)
}

func (p *parser) answer(e *entry) {
	t, m := p.thread, &e.Message
	p.noteRetry()
	p.extend(m.began(), false)
	p.extend(e.time, true)
	if !p.at.Chosen {
		p.at.Model = cmp.Or(m.Model, p.at.Model)
	}
	setting := transcript.Setting{Model: cmp.Or(m.ResponseModel, m.Model), Effort: cmp.Or(m.ThinkingLevel, p.at.Effort), Skill: p.Skill}
	call := p.call(e, &m.Usage, setting, transcript.PurposeWork)
	size, thought := p.reply(e, call)
	outcome := outcomeOf(m.StopReason)
	if call != transcript.None {
		c := &t.Calls[call]
		c.ReplyBytes, c.Duration = format.Size(size), m.elapsed(m.began(), e.time)
		if thought || c.Usage.Reasoning > 0 {
			c.Flags |= transcript.Thought
		}
		if outcome == transcript.OutcomeInterrupted {
			c.Flags |= transcript.Interrupted
		}
	} else if size > 0 {
		p.arrive(transcript.PartReplies, transcript.None, size)
	}

	p.conclude(outcome)
	switch outcome {
	case transcript.OutcomeCompleted:
		if t.Subagent {
			t.Replies = append(t.Replies, p.excerpt(m.Content.text(), format.AnswerLength))
		}
	case transcript.OutcomeInterrupted:
		p.show(e, transcript.MessageInterrupt, "", "", transcript.None, transcript.None)
	case transcript.OutcomeFailed:
		cause := format.ErrorOfMessage(m.ErrorMessage)
		t.Errors, p.Failed = append(t.Errors, transcript.APIError{Key: e.key, Time: e.time, Turn: p.turn(), Kind: cause}), true
		p.show(e, transcript.MessageError, cause.String(), m.ErrorMessage, transcript.None, transcript.None)
	}
}

// reply adds the blocks of an answer. It returns their visible size, and whether the model reasoned.
func (p *parser) reply(e *entry, call int32) (size int, thought bool) {
	clear(p.Awaited)
	for i := range e.Message.Content {
		switch b := &e.Message.Content[i]; b.Type {
		case "text":
			size += len(b.Text)
			p.show(e, transcript.MessageText, "", b.Text, call, transcript.None)
		case "thinking":
			thought = true
			p.show(e, transcript.MessageThinking, "", b.Thinking, call, transcript.None)
		case "toolCall":
			size += p.invoke(e, i, call)
		}
	}
	// Text before a tool call is a remark, and not worth keeping if an answer follows.
	if turn, text := p.turn(), e.Message.Content.text(); turn != transcript.None && text != "" {
		if reply := &p.thread.Turns[turn].Reply; *reply == 0 || len(p.Awaited) == 0 {
			*reply = p.excerpt(text, format.PromptLength)
		}
	}
	return size, thought
}

// invoke adds the tool use in a block of an answer, and returns the size of its arguments.
func (p *parser) invoke(e *entry, place int, call int32) int {
	t, b := p.thread, &e.Message.Content[place]
	args := arguments.Read(b.Arguments)
	kind, target := args.Describe(b.Name, bucketOf(b.Name))
	index := int32(len(t.Tools))
	t.Tools = append(t.Tools, transcript.ToolUse{
		// Some providers number their tool calls from zero in every response.
		Key:     transcript.KeyOf(fmt.Append(nil, e.key, place)),
		Time:    e.time,
		ID:      t.IDs.Add([]byte(b.ID)),
		Summary: p.excerpt(args.Summary(), format.SummaryLength),
		Target:  target,
		Kind:    t.AddKind(kind),
		Call:    call,
		Turn:    p.turn(),
	})
	p.Awaited[b.ID] = index
	p.show(e, transcript.MessageToolCall, b.Name, string(b.Arguments), call, index)
	return args.Size
}

func (p *parser) result(e *entry) {
	t, m := p.thread, &e.Message
	p.extend(e.time, true)
	call := int32(transcript.None)
	// The usage of a tool that ran subagents is the sum of theirs. Any other does not name its model.
	if len(m.Details.runs) == 0 {
		call = p.call(e, &m.Usage, transcript.Setting{}, transcript.PurposeOther)
	}
	text, name := m.Content.text(), ""
	index, awaited := p.Awaited[m.ToolCallID]
	if awaited {
		delete(p.Awaited, m.ToolCallID)
		use := &t.Tools[index]
		use.Bytes, use.Lines = format.Measure(text)
		use.Duration, use.Flags, name = m.elapsed(use.Time, e.time), transcript.Answered, t.Kinds[use.Kind].Name
		if m.IsError {
			use.Flags |= transcript.Failed
		}
	} else {
		index = transcript.None
	}
	p.arrive(transcript.PartToolResults, index, len(text)+m.Content.imageBytes())
	p.show(e, transcript.MessageToolResult, name, text, call, index)
	p.addSubagents(e, index)
}

// isFinishedReply reports whether a model wrote the message to its end. That was a call even if the
// provider reported no usage.
func (m *message) isFinishedReply() bool {
	finished := m.StopReason == "toolUse" || outcomeOf(m.StopReason) == transcript.OutcomeCompleted
	return m.Role == "assistant" && finished && len(m.Content) > 0
}

// noteRetry marks the latest request, if it failed, as tried again.
func (p *parser) noteRetry() {
	if failures := p.thread.Errors; p.Failed && len(failures) > 0 {
		failures[len(failures)-1].Retried = true
		p.conclude(transcript.OutcomeOpen)
	}
	p.Failed = false
}

func (p *parser) conclude(outcome transcript.Outcome) {
	if turn := p.turn(); turn != transcript.None {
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
