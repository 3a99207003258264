package openswarm

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/convo/convo/parse/internal/claude"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

const incomplete = "OpenSwarm keeps only the cost that it last stated, and the session's Claude Code transcript was not found"

var (
	errNoSession    = errors.New("the record is no OpenSwarm session")
	errNegativeCost = errors.New("the stated cost is negative")
)

// A builder turns one document into a thread.
type builder struct {
	*transcript.Thread
	doc    *document
	detail bool
	// own are the messages that were not copied from another session, and uses holds, by their
	// index, the tool call that each makes or answers.
	own  []message
	uses []*use
	// answer is the latest reply to the current prompt.
	answer string
}

func read(src format.Source, data []byte) (format.Document, error) {
	var doc document
	if err := format.Unmarshal(data, &doc); err != nil {
		return format.Document{}, err
	}
	if doc.ID == "" || doc.Messages == nil && !isSession(data) {
		return format.Document{}, errNoSession
	}
	copied := doc.copied()
	b := builder{Thread: describe(&doc), doc: &doc, detail: src.Detail, own: doc.Messages[copied:]}
	b.Forked = copied > 0
	b.uses = pairTools(b.own, doc.Approvals)

	abandoned := doc.abandoned()
	for i := range b.own {
		b.add(i, abandoned(copied+i))
	}
	b.endTurn(b.State)
	if err := b.bill(); err != nil {
		return format.Document{}, err
	}
	return format.Document{Threads: []*transcript.Thread{b.Thread}, BadTime: doc.hasBadTime()}, nil
}

// describe returns a thread with what the document says of the session as a whole.
func describe(doc *document) *transcript.Thread {
	t := &transcript.Thread{
		Agent: name, ID: doc.ID, State: doc.state(), Origin: "interactive",
		CWD: doc.CWD, Repository: doc.repository(), Window: max(0, doc.Window),
	}
	t.Touch(doc.CreatedAt.time())
	t.Title = excerpt(t, doc.Name, format.SummaryLength)
	if doc.WorkflowRun != "" {
		t.Origin = "headless"
	}
	if doc.Parent != "" {
		t.Subagent, t.Parent, t.Type, t.Description = true, doc.Parent, doc.Mode, t.Title
	}
	if doc.SDKSession != "" {
		t.Drives = transcript.Conversation{Agent: claude.Agent().Name, ID: doc.SDKSession}
	}
	for _, a := range doc.Approvals {
		t.Approvals = append(t.Approvals, transcript.Approval{Tool: a.Tool, Denied: a.denied(), Waited: elapsed(a.Millis)})
	}
	return t
}

func excerpt(t *transcript.Thread, text string, limit int) transcript.Text {
	return format.AddExcerpt(t, []byte(text), limit)
}

func keyOf(parts ...string) transcript.Key {
	return transcript.KeyOf([]byte(name + "/" + strings.Join(parts, "/")))
}

func (b *builder) keyOfMessage(m *message) transcript.Key {
	return keyOf(b.ID, m.Role, cmp.Or(m.ID, string(m.Time)+string(m.Content)))
}

// turn is the index of the current turn, or None before the first.
func (b *builder) turn() int32 { return int32(len(b.Turns)) - 1 }

func (b *builder) add(index int, abandoned bool) {
	m := &b.own[index]
	at := m.Time.time()
	b.Touch(at)
	switch m.Role {
	case "user":
		b.addPrompt(m, at, abandoned)
	case "assistant":
		b.answer = textOf(m.Content)
		b.settle(transcript.OutcomeCompleted)
		b.show(transcript.Message{Time: at, Kind: transcript.MessageText, Text: b.answer})
	case "thinking":
		b.show(transcript.Message{Time: at, Kind: transcript.MessageThinking, Text: textOf(m.Content)})
	case "tool_call":
		b.settle(transcript.OutcomeOpen)
		b.addToolCall(b.uses[index], m, at)
	case "tool_result":
		b.addToolResult(b.uses[index], at)
	case "system":
		b.addNotice(m, at)
	}
	if turn := b.turn(); turn != transcript.None {
		b.Turns[turn].Extend(at, m.Role == "tool_result")
	}
}

func (b *builder) addPrompt(m *message, at transcript.Time, abandoned bool) {
	text := textOf(m.Content)
	if m.Hidden {
		b.show(transcript.Message{Time: at, Kind: transcript.MessageInjected, Name: "continuation", Text: text})
		return
	}
	if len(b.Turns) == 0 && b.Subagent {
		b.Task = keyOf(b.Parent, "task", text)
	}
	b.endTurn(transcript.StateUnknown)
	turn := transcript.Turn{Key: b.keyOfMessage(m), Start: at, Prompt: excerpt(b.Thread, text, format.PromptLength), Outcome: transcript.OutcomeOpen}
	if abandoned {
		turn.Outcome = transcript.OutcomeReverted
	}
	b.Turns = append(b.Turns, turn)
	b.show(transcript.Message{Time: at, Kind: transcript.MessagePrompt, Text: text})
}

// addNotice takes a system message, which is an error only if it says so.
func (b *builder) addNotice(m *message, at transcript.Time) {
	text := textOf(m.Content)
	if !strings.HasPrefix(text, "Error") {
		b.show(transcript.Message{Time: at, Kind: transcript.MessageInjected, Name: "notice", Text: text})
		return
	}
	kind := format.ErrorOfMessage(text)
	b.Errors = append(b.Errors, transcript.APIError{Key: b.keyOfMessage(m), Time: at, Turn: b.turn(), Kind: kind})
	b.settle(transcript.OutcomeFailed)
	b.show(transcript.Message{Time: at, Kind: transcript.MessageError, Name: kind.String(), Text: text})
}

// settle records how the current turn stands. An edited prompt stays reverted whatever came of it.
func (b *builder) settle(outcome transcript.Outcome) {
	if turn := b.turn(); turn != transcript.None && b.Turns[turn].Outcome != transcript.OutcomeReverted {
		b.Turns[turn].Outcome = outcome
	}
}

// endTurn closes the current turn. The session's state speaks only for its last turn.
func (b *builder) endTurn(state transcript.State) {
	answer := b.answer
	b.answer = ""
	if len(b.Turns) == 0 {
		return
	}
	turn := &b.Turns[b.turn()]
	turn.Reply = excerpt(b.Thread, answer, format.PromptLength)
	unanswered := turn.Outcome == transcript.OutcomeOpen
	switch {
	case state == transcript.StateRunning:
		b.settle(transcript.OutcomeOpen)
	case state == transcript.StateFailed:
		b.settle(transcript.OutcomeFailed)
	case unanswered && state == transcript.StateStopped:
		b.settle(transcript.OutcomeInterrupted)
	case unanswered && state == transcript.StateFinished:
		b.settle(transcript.OutcomeCompleted)
	case unanswered:
		b.settle(transcript.OutcomeUnknown)
	}
	if b.Subagent && answer != "" && turn.Outcome == transcript.OutcomeCompleted {
		b.Replies = append(b.Replies, excerpt(b.Thread, answer, format.AnswerLength))
	}
}

// show keeps a message that is about no tool, for display.
func (b *builder) show(m transcript.Message) { b.showTool(m, transcript.None) }

func (b *builder) showTool(m transcript.Message, tool int32) {
	if b.detail {
		m.Turn, m.Call, m.Tool = b.turn(), transcript.None, tool
		b.Messages = append(b.Messages, m)
	}
}

// bill adds what little is known of the session's usage. Only a browser agent's tokens are a sum:
// any other session's describe its last turn, and are left out.
func (b *builder) bill() error {
	if b.doc.Cost < 0 {
		return errNegativeCost
	}
	// The figure starts again with each transcript that the session drives.
	id := path.Join("usage", b.doc.SDKSession)
	call := transcript.Call{
		Key: keyOf(b.ID, id), Time: b.End, Stated: b.doc.Cost, Turn: transcript.None,
		Grain: transcript.GrainSession, Flags: transcript.Undivided,
	}
	if t := b.doc.Tokens; b.doc.Mode == "browser-agent" && t != (tokens{}) {
		fresh := min(max(0, cmp.Or(t.Fresh, t.Input)), t.Input)
		call.Usage, call.Flags = transcript.Usage{Input: fresh, CacheRead: t.Input - fresh, Output: t.Output}, 0
		if err := format.CheckUsage(&call.Usage); err != nil {
			return err
		}
	}
	prompted := slices.ContainsFunc(b.own, func(m message) bool { return m.Role != "system" })
	if prompted || call.Stated > 0 || call.Usage.Total() > 0 {
		call.ID = b.IDs.Add([]byte(b.ID + "/" + id))
		call.Setting = b.AddSetting(transcript.Setting{Model: b.doc.modelID(), Branch: b.doc.GitBranch})
		b.Calls, b.Incomplete = append(b.Calls, call), incomplete
	}
	return nil
}
