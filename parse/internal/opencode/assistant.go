package opencode

import (
	"cmp"
	"strconv"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// finishTools is the reason to stop of a call that waits for its tools.
const finishTools = "tool-calls"

func (b *builder) assistant(m *message) {
	if m.ranByUser() {
		use := m.Items[0].Tool
		b.arrive(transcript.PartInjected, b.thread.AddLabel("shell"), int(use.Input.Size)+int(use.Result.Size))
		b.show(m.step(transcript.MessageInjected, new(shellItem(use.Summary.body, use.Result.body)), transcript.None))
		return
	}
	if turn := b.turn(); turn != nil {
		turn.Extend(m.Created, false)
		turn.Extend(m.Completed, true)
	}
	for _, step := range m.steps() {
		b.answer(step)
	}
	outcome := m.outcome()
	b.conclude(outcome)
	switch t := b.thread; {
	case outcome == transcript.OutcomeInterrupted:
		b.show(m.step(transcript.MessageInterrupt, &item{}, transcript.None))
	case outcome == transcript.OutcomeCompleted && t.Subagent && m.has(itemText):
		t.Replies = append(t.Replies, b.reply.excerpt(t, format.AnswerLength))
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
func (b *builder) answer(m *message) {
	call := b.call(m, transcript.PurposeWork)
	if call == transcript.None {
		b.arrive(transcript.PartReplies, transcript.None, m.replyBytes())
	} else {
		b.context = b.thread.Calls[call].Usage.Total()
	}
	first := len(b.thread.Tools)
	for i := range m.Items {
		switch it := &m.Items[i]; it.Kind {
		case itemText:
			b.reply = &it.Text
			b.show(m.step(transcript.MessageText, it, call))
		case itemReasoning:
			b.show(m.step(transcript.MessageThinking, it, call))
		case itemTool:
			index := b.addTool(it.Tool, toolKey(m.ID.Value, len(b.thread.Tools)-first), call)
			b.spawn(it.Tool, index)
			b.showTool(it.Tool, index)
		}
	}
	b.errors(m)
}

// toolKey names a tool use by its message and its place there. The provider's own id will not do:
// some number theirs from zero in every response.
func toolKey(messageID string, place int) transcript.Key {
	return keyOf(messageID + "#" + strconv.Itoa(place))
}

// call adds the call that a message was billed for, and returns its index or [transcript.None].
func (b *builder) call(m *message, purpose transcript.Purpose) int32 {
	if m.Bill.isZero() && !m.isFinishedReply() {
		return transcript.None
	}
	t := b.thread
	usage, ambiguous := m.usage(b.session)
	call := transcript.Call{
		Key:        keyOf(m.ID.Value),
		ID:         m.ID.in(t),
		Time:       cmp.Or(m.Created, t.End),
		Usage:      usage,
		Stated:     format.Dollars(m.Bill.Cost),
		Setting:    t.AddSetting(transcript.Setting{Model: m.Model, Effort: m.Effort, Version: b.session.Version, Skill: b.skill}),
		Turn:       b.turnIndex(),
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
	if b.background {
		call.Flags |= transcript.Background
	}
	t.Calls = append(t.Calls, call)
	return int32(len(t.Calls) - 1)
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
func (b *builder) addTool(use *tool, key transcript.Key, call int32) int32 {
	t := b.thread
	index := int32(len(t.Tools))
	t.Tools = append(t.Tools, transcript.ToolUse{
		Key:      key,
		Time:     use.Start,
		ID:       use.CallID.in(t),
		Summary:  use.Summary.excerpt(t, format.SummaryLength),
		Target:   use.Target,
		Kind:     t.AddKind(use.Kind),
		Call:     call,
		Turn:     b.turnIndex(),
		Duration: transcript.Between(use.Start, use.End),
		Bytes:    use.Result.Size,
		Lines:    use.Lines,
		Flags:    use.Flags,
	})
	if use.Flags&transcript.Answered != 0 {
		b.arrive(transcript.PartToolResults, index, int(use.Result.Size)+use.Extra)
	}
	return index
}

func (b *builder) spawn(use *tool, index int32) {
	if use.Child == "" {
		return
	}
	t := b.thread
	t.Spawns = append(t.Spawns, transcript.Spawn{
		Thread:      use.Child,
		Tool:        index,
		Turn:        b.turnIndex(),
		Time:        use.Start,
		Type:        use.Kind.Subject,
		Description: t.Tools[index].Summary,
		Started:     use.Flags == transcript.Answered,
		State:       use.childState(),
	})
}

func (b *builder) showTool(use *tool, index int32) {
	if !b.detail {
		return
	}
	step := transcript.Message{
		Time: use.Start, Kind: transcript.MessageToolCall, Name: use.Kind.Name, Text: use.Input.body,
		Call: b.thread.Tools[index].Call, Tool: index,
	}
	b.show(step)
	if use.Flags&transcript.Answered != 0 {
		step.Time, step.Kind, step.Text, step.Call = use.End, transcript.MessageToolResult, use.Result.body, transcript.None
		b.show(step)
	}
	if use.Kind.Name == "todowrite" && use.Flags == transcript.Answered {
		b.thread.Tasks = tasksOf(use.Input.body)
	}
}

// tasksOf reads the to-do list, which each use of its tool writes whole.
func tasksOf(input string) []transcript.Task {
	var list struct {
		Todos []struct {
			ID      string `json:"id"`
			Content string `json:"content"`
			Status  string `json:"status"`
		} `json:"todos"`
	}
	if format.Unmarshal([]byte(input), &list) != nil {
		return nil
	}
	var tasks []transcript.Task
	for i, todo := range list.Todos {
		if todo.Status != "cancelled" {
			tasks = append(tasks, transcript.Task{ID: cmp.Or(todo.ID, strconv.Itoa(i+1)), Subject: todo.Content, Status: todo.Status})
		}
	}
	return tasks
}

// errors adds the requests of a message that failed.
func (b *builder) errors(m *message) {
	t := b.thread
	for i := range m.Items {
		it := &m.Items[i]
		if it.Kind != itemError && it.Kind != itemRetry {
			continue
		}
		t.Errors = append(t.Errors, transcript.APIError{
			Key: keyOf(m.ID.Value + "!" + it.ID), Time: m.Created, Turn: b.turnIndex(), Kind: it.Cause, Retried: it.Kind == itemRetry,
		})
		step := m.step(transcript.MessageError, it, transcript.None)
		step.Name = it.Cause.String()
		b.show(step)
	}
}
