package opencode

import (
	"cmp"

	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// An assembler makes a thread of a session's messages, which it takes in order and does not keep.
type assembler struct {
	*build.Builder
	writer  format.Writer
	session *session

	// starts holds the point at which each message began, for compactions and undos.
	starts map[transcript.Key]transcript.Mark
	// request is the 1.x message that asked for the next compaction.
	request *message
	// reply is the latest answer of the current turn, and skill the one that the turn began with.
	reply *text
	skill string
	// background is true once a notice has woken a turn that was over.
	background bool
	// reverted is true from [session.RevertedFrom] on.
	reverted bool
	// context is the tokens of the latest answer since any compaction, sent and received.
	context int64
	// explained is the part of the session's running total that its messages account for.
	explained bill
}

// newAssembler empties thread, all but its pools, and starts it afresh.
func newAssembler(thread *transcript.Thread, s *session, from reading) *assembler {
	*thread = transcript.Thread{
		Agent:      from.Agent,
		ID:         s.ID,
		Subagent:   s.Parent != "",
		Parent:     s.Parent,
		Forked:     s.ForkedFrom != "",
		ForkedFrom: s.ForkedFrom,
		Base:       s.Base,
		CWD:        s.Directory,
		Repository: repositoryOf(s.Root),
		IDs:        thread.IDs,
		Texts:      thread.Texts,
	}
	thread.Title = s.Title.excerpt(thread, format.SummaryLength)
	if thread.Subagent {
		thread.Type, thread.Description = s.Agent, thread.Title
	}
	thread.Touch(s.Created)
	return &assembler{Builder: build.New(from.Source, thread), writer: from.Writer, session: s, starts: map[transcript.Key]transcript.Mark{}}
}

func (a *assembler) add(m *message) {
	m.readTools(&a.writer)
	a.starts[keyOf(m.ID.Value)] = a.Here()
	a.reverted = a.reverted || m.ID.Value == a.session.RevertedFrom
	if a.copied(m) {
		a.inherit(m)
		return
	}
	a.explained.add(&m.Bill)
	if a.Repository == "" {
		a.Repository = repositoryOf(m.Root)
	}
	if a.Subagent && a.Type == "" && m.Role != roleCompaction {
		a.Type = m.Agent
	}
	a.Touch(m.Created)
	a.Touch(m.Completed)

	switch m.Role {
	case roleInput:
		a.input(m)
	case roleAssistant:
		a.assistant(m)
	case roleCompactionRequest:
		a.request = m
	case roleCompaction:
		a.compaction(m)
	case roleTitle:
		a.call(m, transcript.PurposeTitle)
	case roleRetry:
		a.errors(m)
	case roleIdle:
		// A run that only compacts says nothing of the turn before it.
		if turn := a.Turn(); turn != nil && turn.Outcome == transcript.OutcomeOpen {
			turn.Extend(m.Created, false)
			a.SetOutcome(m.Outcome)
		}
	case roleUndo:
		if to, ok := a.starts[keyOf(m.From)]; ok {
			a.AddRewind(to)
		}
	}
}

// finish completes the thread after its last message.
func (a *assembler) finish() {
	a.keepReply()
	// A fork may copy its source's subagents too. Such a copy is no conversation until it is given a task.
	a.Sidecar = a.Subagent && a.Forked && len(a.Turns)+len(a.Calls) == 0
	if running := a.session.Running; running != nil && !running.isZero() && running.check() == nil {
		a.AddTotal(runningTotal(a.Thread, running.beyond(&a.explained)))
	}
}

// input adds what was sent to the model. It begins a turn if a person typed some of it.
func (a *assembler) input(m *message) {
	if m.has(itemText) {
		a.beginTurn(m)
	} else if turn := a.Turn(); m.Notice && turn != nil && turn.Outcome == transcript.OutcomeCompleted {
		a.background = true
	}
	for i := range m.Items {
		switch it := &m.Items[i]; it.Kind {
		case itemText:
			a.show(m.step(transcript.MessagePrompt, it, transcript.None))
		case itemSkill:
			a.skill = it.Label
			fallthrough
		case itemInjected:
			a.show(m.step(transcript.MessageInjected, it, transcript.None))
		}
	}
	a.send(m)
}

// send adds the arrivals of an input.
func (a *assembler) send(m *message) {
	for i := range m.Items {
		switch it := &m.Items[i]; it.Kind {
		case itemText:
			a.Arrive(transcript.PartPrompts, "", int(it.Text.Size), 0)
		case itemImage:
			a.Arrive(transcript.PartPrompts, "", transcript.ImageBytes, 0)
		case itemSkill:
			a.Arrive(transcript.PartSkills, it.Label, int(it.Text.Size), 0)
		case itemInjected:
			a.Arrive(transcript.PartInjected, it.Label, int(it.Text.Size), 0)
		}
	}
}

func (a *assembler) beginTurn(m *message) {
	a.keepReply()
	turn := transcript.Turn{Key: keyOf(m.ID.Value), Start: m.Created, Position: int64(m.Created)}
	if m.Undone || a.reverted {
		turn.Outcome = transcript.OutcomeReverted
	}
	for i := range m.Items {
		if it := &m.Items[i]; it.Kind == itemText && turn.Prompt == 0 {
			turn.Prompt = it.Text.excerpt(a.Thread, excerptLength(a.Thread, m.Role))
		}
	}
	a.BeginTurn(turn)
	a.skill, a.background = "", false
}

// keepReply stores the turn's last answer. Waiting until now keeps the earlier ones out of the pool.
func (a *assembler) keepReply() {
	if turn := a.Turn(); turn != nil && a.reply != nil {
		turn.Reply = a.reply.excerpt(a.Thread, excerptLength(a.Thread, roleAssistant))
	}
	a.reply = nil
}

// show keeps a step for display. One without a time gets that of the latest record.
func (a *assembler) show(step transcript.Message) {
	step.Time = cmp.Or(step.Time, a.End)
	a.Show(step)
}

// step returns an item of the message for display. It belongs to call, which may be [transcript.None].
func (m *message) step(kind transcript.MessageKind, it *item, call int32) transcript.Message {
	return transcript.Message{Time: m.Created, Kind: kind, Name: it.Label, Text: it.Text.body, Call: call, Tool: transcript.None}
}
