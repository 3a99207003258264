package pi

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/convo/convo/parse/internal/arguments"
	"github.com/convo/convo/parse/internal/build"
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
	if last := p.TurnIndex(); last != transcript.None && p.Tree.Turns[last].Outcome == transcript.OutcomeOpen {
		// A prompt may steer a run that is under way, so the turn before it need not have been cut off.
		p.conclude(transcript.OutcomeUnknown)
	}
	whole := e.Message.Content.text()
	skill, typed := cutSkill(whole)
	prompt := typed
	if skill != "" {
		prompt = strings.TrimSpace("/" + skill + " " + typed)
	}
	p.AddTurn(transcript.Turn{Key: e.key, Start: e.time, Prompt: p.Excerpt(prompt, format.PromptLength)})
	if p.Subagent && p.Description == 0 {
		p.Description = p.Excerpt(strings.TrimPrefix(prompt, taskPrefix), format.SummaryLength)
	}
	p.Tree.Turns = append(p.Tree.Turns, branchTurn{Above: p.at.Turn, Outcome: transcript.OutcomeOpen})
	p.at.Turn, p.Skill, p.Failed = p.TurnIndex(), skill, false

	p.Note(e.time, transcript.MessagePrompt, "", prompt)
	if skill != "" {
		body := whole[:len(whole)-len(typed)]
		p.Arrive(transcript.PartSkills, skill, len(body), 0)
		p.Note(e.time, transcript.MessageInjected, skill, body)
	}
	p.Arrive(transcript.PartPrompts, "", len(typed)+e.Message.Content.imageBytes(), 0)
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
	p.Arrive(transcript.PartInjected, source, len(text)+injected.imageBytes(), 0)
	p.Note(e.time, transcript.MessageInjected, source, text)
}

func (p *parser) answer(e *entry) {
	m := &e.Message
	p.noteRetry()
	p.Extend(m.began(), false)
	p.Extend(e.time, true)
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
	for i := range e.Message.Content {
		switch b := &e.Message.Content[i]; b.Type {
		case "text":
			p.Remark(e.time, call, b.Text)
		case "thinking":
			p.Think(e.time, call, b.Thinking)
		case "toolCall":
			p.Awaited[b.ID] = p.Invoke(call, &build.Invocation{
				// The id is no key, since some providers number their tool calls from zero in every response.
				Key: transcript.KeyOf(fmt.Append(nil, e.key, i)), ID: b.ID, Name: b.Name, Time: e.time,
				Bucket: p.writer.BucketOf(b.Name), Arguments: arguments.Read(b.Arguments),
			})
		}
	}
	// Text before a tool call is a remark. It is the turn's reply only until there is a better one.
	if turn, text := p.Turn(), e.Message.Content.text(); turn != nil && text != "" && (turn.Reply == 0 || len(p.Awaited) == 0) {
		turn.Reply = p.Excerpt(text, format.PromptLength)
	}
}

func (p *parser) result(e *entry) {
	m := &e.Message
	p.Extend(e.time, true)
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
	} else {
		tool = transcript.None
	}
	if p.Answer(tool, result); p.Showing() {
		p.Messages[len(p.Messages)-1].Call = call
	}
	p.addSubagents(e, tool)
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
	if turn := p.TurnIndex(); turn != transcript.None {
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
