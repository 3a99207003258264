package opencode

import (
	"cmp"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// A builder makes a thread of a session's messages, which it takes in order and does not keep.
type builder struct {
	thread  *transcript.Thread
	session *session
	detail  bool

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

// newBuilder empties thread, all but its pools, and starts it afresh.
func newBuilder(thread *transcript.Thread, s *session, detail bool) *builder {
	*thread = transcript.Thread{
		Agent:      agentName,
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
	return &builder{thread: thread, session: s, detail: detail, starts: map[transcript.Key]transcript.Mark{}}
}

func (b *builder) add(m *message) {
	t := b.thread
	b.starts[keyOf(m.ID.Value)] = t.Here()
	b.reverted = b.reverted || m.ID.Value == b.session.RevertedFrom
	if b.copied(m) {
		b.inherit(m)
		return
	}
	b.explained.add(&m.Bill)
	if t.Repository == "" {
		t.Repository = repositoryOf(m.Root)
	}
	if t.Subagent && t.Type == "" && m.Role != roleCompaction {
		t.Type = m.Agent
	}
	t.Touch(m.Created)
	t.Touch(m.Completed)

	switch m.Role {
	case roleInput:
		b.input(m)
	case roleAssistant:
		b.assistant(m)
	case roleCompactionRequest:
		b.request = m
	case roleCompaction:
		b.compaction(m)
	case roleTitle:
		b.call(m, transcript.PurposeTitle)
	case roleRetry:
		b.errors(m)
	case roleIdle:
		// A run that only compacts says nothing of the turn before it.
		if turn := b.turn(); turn != nil && turn.Outcome == transcript.OutcomeOpen {
			turn.Extend(m.Created, false)
			b.conclude(m.Outcome)
		}
	case roleUndo:
		if to, ok := b.starts[keyOf(m.From)]; ok {
			t.Rewinds = append(t.Rewinds, transcript.Rewind{At: t.Here(), To: to})
		}
	}
}

// finish completes the thread after its last message.
func (b *builder) finish() {
	t := b.thread
	b.keepReply()
	if turn := b.turn(); turn != nil {
		t.State = format.StateAfter(turn.Outcome)
	}
	if running := b.session.Running; running != nil && !running.isZero() && running.check() == nil {
		t.Totals = []transcript.Total{runningTotal(t, running.beyond(&b.explained))}
	}
}

// input adds what was sent to the model. It begins a turn if a person typed some of it.
func (b *builder) input(m *message) {
	if m.has(itemText) {
		b.beginTurn(m)
	} else if turn := b.turn(); m.Notice && turn != nil && turn.Outcome == transcript.OutcomeCompleted {
		b.background = true
	}
	for i := range m.Items {
		switch it := &m.Items[i]; it.Kind {
		case itemText:
			b.show(m.step(transcript.MessagePrompt, it, transcript.None))
		case itemSkill:
			b.skill = it.Label
			fallthrough
		case itemInjected:
			b.show(m.step(transcript.MessageInjected, it, transcript.None))
		}
	}
	b.send(m)
}

// send adds the arrivals of an input.
func (b *builder) send(m *message) {
	for i := range m.Items {
		switch it := &m.Items[i]; it.Kind {
		case itemText:
			b.arrive(transcript.PartPrompts, transcript.None, int(it.Text.Size))
		case itemImage:
			b.arrive(transcript.PartPrompts, transcript.None, transcript.ImageBytes)
		case itemSkill:
			b.arrive(transcript.PartSkills, b.thread.AddLabel(it.Label), int(it.Text.Size))
		case itemInjected:
			b.arrive(transcript.PartInjected, b.thread.AddLabel(it.Label), int(it.Text.Size))
		}
	}
}

func (b *builder) beginTurn(m *message) {
	t := b.thread
	b.keepReply()
	if turn := b.turn(); turn != nil && turn.Outcome == transcript.OutcomeOpen {
		// A prompt may join a run that is under way, so the turn before it need not have been cut off.
		turn.Outcome = transcript.OutcomeUnknown
	}
	turn := transcript.Turn{
		Key: keyOf(m.ID.Value), Start: m.Created, End: m.Created, Position: int64(m.Created),
		At: t.Here(), Outcome: transcript.OutcomeOpen,
	}
	if m.Undone || b.reverted {
		turn.Outcome = transcript.OutcomeReverted
	}
	for i := range m.Items {
		if it := &m.Items[i]; it.Kind == itemText && turn.Prompt == 0 {
			turn.Prompt = it.Text.excerpt(t, excerptLength(t, m.Role))
		}
	}
	t.Turns = append(t.Turns, turn)
	b.skill, b.background = "", false
}

// conclude sets the outcome of the current turn, unless it was undone.
func (b *builder) conclude(outcome transcript.Outcome) {
	if turn := b.turn(); turn != nil && turn.Outcome != transcript.OutcomeReverted {
		turn.Outcome = outcome
	}
}

// keepReply stores the turn's last answer. Waiting until now keeps the earlier ones out of the pool.
func (b *builder) keepReply() {
	if turn := b.turn(); turn != nil && b.reply != nil {
		turn.Reply = b.reply.excerpt(b.thread, excerptLength(b.thread, roleAssistant))
	}
	b.reply = nil
}

func (b *builder) arrive(part transcript.Part, ref int32, size int) {
	t := b.thread
	if size > 0 || part == transcript.PartToolResults {
		t.Arrivals = append(t.Arrivals, transcript.Arrival{Calls: t.Here().Calls, Bytes: format.Size(size), Ref: ref, Part: part})
	}
}

// show adds a step of the current turn for display, if those are wanted.
func (b *builder) show(step transcript.Message) {
	if b.detail {
		step.Time, step.Turn = cmp.Or(step.Time, b.thread.End), b.turnIndex()
		b.thread.Messages = append(b.thread.Messages, step)
	}
}

// step returns an item of the message for display. It belongs to call, which may be [transcript.None].
func (m *message) step(kind transcript.MessageKind, it *item, call int32) transcript.Message {
	return transcript.Message{Time: m.Created, Kind: kind, Name: it.Label, Text: it.Text.body, Call: call, Tool: transcript.None}
}

func (b *builder) turnIndex() int32 { return int32(len(b.thread.Turns) - 1) }

// turn returns the current turn, or nil before the first.
func (b *builder) turn() *transcript.Turn {
	if len(b.thread.Turns) == 0 {
		return nil
	}
	return &b.thread.Turns[b.turnIndex()]
}
