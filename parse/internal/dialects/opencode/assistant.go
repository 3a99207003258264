package opencode

import (
	"cmp"
	"strconv"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// finishTools is the reason to stop of a call that waits for its tools.
const finishTools = "tool-calls"

func (a *assembler) assistant(m *message) {
	if m.ranByUser() {
		use := m.Items[0].Tool
		a.Arrive(transcript.PartInjected, "shell", int(use.Input.Size)+int(use.Result.Size), 0)
		a.show(m.step(transcript.MessageInjected, new(shellItem(use.Summary.body, use.Result.body)), transcript.None))
		return
	}
	a.Extend(m.Created, false)
	a.Extend(m.Completed, true)
	for _, step := range m.steps() {
		a.answer(step)
	}
	outcome := m.outcome()
	a.SetOutcome(outcome)
	switch {
	case outcome == transcript.OutcomeInterrupted:
		a.show(m.step(transcript.MessageInterrupt, &item{}, transcript.None))
	case outcome == transcript.OutcomeCompleted && a.Subagent && m.has(itemText):
		a.Replies = append(a.Replies, a.reply.excerpt(a.Thread, format.AnswerLength))
	}
}

// outcome says how a turn stands after this message.
func (m *message) outcome() transcript.Outcome {
	switch {
	case m.Outcome != transcript.OutcomeUnknown:
		return m.Outcome
	case m.Finish == "error":
		return transcript.OutcomeFailed
	case m.Finish == finishTools || m.Finish == "unknown" || m.Finish == "" && m.Completed == 0:
		return transcript.OutcomeOpen
	default:
		return transcript.OutcomeCompleted
	}
}

// answer adds one call with its tool uses and their results.
func (a *assembler) answer(m *message) {
	call := a.call(m, transcript.PurposeWork)
	if call == transcript.None {
		a.Arrive(transcript.PartReplies, "", m.replyBytes(), 0)
	} else {
		a.context = a.Calls[call].Usage.Total()
	}
	first := len(a.Tools)
	for i := range m.Items {
		switch it := &m.Items[i]; it.Kind {
		case itemText:
			a.reply = &it.Text
			a.show(m.step(transcript.MessageText, it, call))
		case itemReasoning:
			a.show(m.step(transcript.MessageThinking, it, call))
		case itemTool:
			index := a.addTool(it.Tool, toolKey(m.ID.Value, len(a.Tools)-first), call)
			a.spawn(it.Tool, index)
			a.showTool(it.Tool, index)
		}
	}
	a.errors(m)
}

// toolKey names a tool use by its message and its place there. The provider's own id will not do:
// some number theirs from zero in every response.
func toolKey(messageID string, place int) transcript.Key {
	return keyOf(messageID + "#" + strconv.Itoa(place))
}

// call adds the call that a message was billed for, and returns its index or [transcript.None].
func (a *assembler) call(m *message, purpose transcript.Purpose) int32 {
	if m.Bill.isZero() && !m.isFinishedReply() {
		return transcript.None
	}
	usage, ambiguous := m.usage(a.session)
	call := transcript.Call{
		Key:        keyOf(m.ID.Value),
		ID:         m.ID.in(a.Thread),
		Time:       cmp.Or(m.Created, a.End),
		Usage:      usage,
		Stated:     format.Dollars(m.Bill.Cost),
		Duration:   transcript.Between(m.Created, m.answered()),
		ReplyBytes: format.Size(m.replyBytes()),
		Purpose:    purpose,
	}
	if m.Outcome == transcript.OutcomeInterrupted {
		call.Flags |= transcript.Interrupted
	}
	if call.Usage.Reasoning > 0 || m.has(itemReasoning) {
		call.Flags |= transcript.Thought
	}
	if ambiguous {
		call.Flags |= transcript.Ambiguous
	}
	if a.background {
		call.Flags |= transcript.Background
	}
	return a.AddCall(call, nil, transcript.Setting{Model: m.Model, Effort: m.Effort, Version: a.session.Version, Skill: a.skill})
}

// isFinishedReply reports whether a model wrote the message to its end. That was a call even if the
// provider reported no usage. opencode also makes up messages to hold a tool, and those have no step.
func (m *message) isFinishedReply() bool {
	finished := m.Finish == "stop" || m.Finish == "length" || m.Finish == finishTools
	return m.Role == roleAssistant && finished && (m.has(itemText) || m.Stepped && m.has(itemTool))
}

// answered returns when the model finished. A message is completed only when its tools are, so
// failing a better record, the start of the last tool stands in.
func (m *message) answered() transcript.Time {
	var invoked transcript.Time
	for i := range m.Items {
		if use := m.Items[i].Tool; use != nil {
			invoked = max(invoked, use.Start)
		}
	}
	return cmp.Or(m.Answered, invoked, m.Completed)
}

func (m *message) replyBytes() int {
	size := 0
	for i := range m.Items {
		switch it := &m.Items[i]; it.Kind {
		case itemText:
			size += int(it.Text.Size)
		case itemTool:
			size += int(it.Tool.Input.Size)
		}
	}
	return size
}

// addTool adds a tool use and the arrival of its result, and returns its index.
func (a *assembler) addTool(use *tool, key transcript.Key, call int32) int32 {
	index := a.AddTool(transcript.ToolUse{
		Key:           key,
		Time:          use.Start,
		ID:            use.CallID.in(a.Thread),
		Summary:       use.Summary.excerpt(a.Thread, format.SummaryLength),
		Target:        use.Target,
		Kind:          a.AddKind(use.Kind),
		Call:          call,
		Duration:      transcript.Between(use.Start, use.End),
		Bytes:         use.Result.Size,
		Lines:         use.Lines,
		ArgumentBytes: use.Input.Size,
		Flags:         use.Flags,
	}, nil)
	if use.Kind.Program != "" {
		// Of a message that has shed its texts, only the start of the command is left.
		a.Command(index, []byte(cmp.Or(use.Summary.body, a.Texts.Get(use.Summary.Ref))))
		a.AddCommit(index, use.Commit)
	}
	if use.Flags&transcript.Answered != 0 {
		a.ArriveResult(index, int(use.Result.Size)+use.Extra)
	}
	return index
}

func (a *assembler) spawn(use *tool, index int32) {
	if use.Child != "" {
		a.AddSpawn(index, transcript.Spawn{Thread: use.Child, Type: use.Kind.Subject, Started: use.Flags == transcript.Answered, State: use.childState()})
	}
}

func (a *assembler) showTool(use *tool, index int32) {
	if !a.Showing() {
		return
	}
	step := transcript.Message{
		Time: use.Start, Kind: transcript.MessageToolCall, Name: use.Kind.Name, Text: use.Input.body,
		Call: a.Tools[index].Call, Tool: index,
	}
	a.show(step)
	if use.Flags&transcript.Answered != 0 {
		step.Time, step.Kind, step.Text, step.Call = use.End, transcript.MessageToolResult, use.Result.body, transcript.None
		a.show(step)
	}
	if use.Kind.Name == "todowrite" && use.Flags == transcript.Answered {
		a.SetTodos([]byte(use.Input.body))
	}
}

// errors adds the requests of a message that failed.
func (a *assembler) errors(m *message) {
	for i := range m.Items {
		it := &m.Items[i]
		if it.Kind != itemError && it.Kind != itemRetry {
			continue
		}
		a.AddError(transcript.APIError{Key: keyOf(m.ID.Value + "!" + it.ID), Time: m.Created, Kind: it.Cause, Retried: it.Kind == itemRetry})
		step := m.step(transcript.MessageError, it, transcript.None)
		step.Name = it.Cause.String()
		a.show(step)
	}
}
