package openswarm

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/convo/convo/parse/internal/agents/claude"
	"github.com/convo/convo/parse/internal/build"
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
	*build.Builder
	doc *document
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
	b := builder{Builder: build.New(src, new(transcript.Thread)), doc: &doc, own: doc.Messages[copied:]}
	b.describe()
	b.Forked, b.NoContext = copied > 0, true
	b.uses = pairTools(b.own, doc.Approvals)

	abandoned := doc.abandoned()
	for i := range b.own {
		b.add(i, abandoned(copied+i))
	}
	b.endTurn(doc.state())
	b.State = doc.state()
	if err := b.bill(); err != nil {
		return format.Document{}, err
	}
	return format.Document{Threads: []*transcript.Thread{b.Thread}, BadTime: doc.hasBadTime()}, nil
}

// describe fills in what the document says of the session as a whole.
func (b *builder) describe() {
	t, doc := b.Thread, b.doc
	t.Agent, t.ID, t.Origin = name, doc.ID, "interactive"
	t.CWD, t.Repository, t.Window = doc.CWD, doc.repository(), max(0, doc.Window)
	t.Touch(doc.CreatedAt.time())
	t.Title = b.Excerpt(doc.Name, format.SummaryLength)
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
		t.Approvals = append(t.Approvals, transcript.Approval{Tool: a.Tool, Denied: a.denied(), Waited: format.ElapsedMillis(a.Millis)})
	}
}

func keyOf(parts ...string) transcript.Key {
	return transcript.KeyOf([]byte(name + "/" + strings.Join(parts, "/")))
}

func (b *builder) keyOfMessage(m *message) transcript.Key {
	return keyOf(b.ID, m.Role, cmp.Or(m.ID, string(m.Time)+string(m.Content)))
}

func (b *builder) add(index int, abandoned bool) {
	m := &b.own[index]
	at := m.Time.time()
	b.Touch(at)
	switch m.Role {
	case "user":
		b.addPrompt(m, at, abandoned)
	case "assistant":
		b.answer = textOf(m.Content)
		b.SetOutcome(transcript.OutcomeCompleted)
		b.Remark(at, transcript.None, b.answer)
	case "thinking":
		b.Think(at, transcript.None, textOf(m.Content))
	case "tool_call":
		b.SetOutcome(transcript.OutcomeOpen)
		b.addToolCall(b.uses[index], m, at)
	case "tool_result":
		b.addToolResult(b.uses[index], at)
	case "system":
		b.addNotice(m, at)
	}
	b.Extend(at, m.Role == "tool_result")
}

func (b *builder) addPrompt(m *message, at transcript.Time, abandoned bool) {
	text := textOf(m.Content)
	if m.Hidden {
		b.Inject(at, "continuation", text)
		return
	}
	if len(b.Turns) == 0 && b.Subagent {
		b.Task = keyOf(b.Parent, "task", text)
	}
	b.endTurn(transcript.StateUnknown)
	if b.Prompt(b.keyOfMessage(m), at, text); abandoned {
		b.SetOutcome(transcript.OutcomeReverted)
	}
}

// addNotice takes a system message, which is an error only if it says so.
func (b *builder) addNotice(m *message, at transcript.Time) {
	text := textOf(m.Content)
	if !strings.HasPrefix(text, "Error") {
		b.Inject(at, "notice", text)
		return
	}
	b.Fail(transcript.APIError{Key: b.keyOfMessage(m), Time: at}, text)
}

// endTurn closes the current turn. The session's state speaks only for its last turn.
func (b *builder) endTurn(state transcript.State) {
	answer := b.answer
	b.answer = ""
	turn := b.Turn()
	if turn == nil {
		return
	}
	turn.Reply = b.Excerpt(answer, format.PromptLength)
	unanswered := turn.Outcome == transcript.OutcomeOpen
	switch {
	case state == transcript.StateRunning:
		b.SetOutcome(transcript.OutcomeOpen)
	case state == transcript.StateFailed:
		b.SetOutcome(transcript.OutcomeFailed)
	case unanswered && state == transcript.StateStopped:
		b.SetOutcome(transcript.OutcomeInterrupted)
	case unanswered && state == transcript.StateFinished:
		b.SetOutcome(transcript.OutcomeCompleted)
	case unanswered:
		b.SetOutcome(transcript.OutcomeUnknown)
	}
	if b.Subagent && answer != "" && turn.Outcome == transcript.OutcomeCompleted {
		b.Replies = append(b.Replies, b.Excerpt(answer, format.AnswerLength))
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
		Key: keyOf(b.ID, id), Time: b.End, Stated: b.doc.Cost,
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
		b.AddCall(call, []byte(b.ID+"/"+id), transcript.Setting{Model: b.doc.modelID(), Branch: b.doc.GitBranch})
		b.Incomplete = incomplete
	}
	return nil
}
