package gestura

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// A builder turns one session into a thread.
type builder struct {
	*transcript.Thread
	session *session
	detail  bool
	// seen counts what has been given a key, so that repeats of the same content get different ones.
	seen map[string]int
	// local is true while the client answers one of its own commands, which is no turn.
	local bool
	// reported sums the tokens of the usage reports.
	reported int64
	// err is the first reason to refuse the session.
	err error
}

func build(s *session, detail bool) (*transcript.Thread, error) {
	if s.ID == "" {
		return nil, errNoSession
	}
	t := &transcript.Thread{Agent: name, ID: s.ID, CWD: s.State.Workspace, Origin: "interactive"}
	b := &builder{Thread: t, session: s, detail: detail, seen: map[string]int{}}
	t.Title = b.excerpt(s.Title, format.SummaryLength)
	t.Touch(s.CreatedAt.time())
	for _, m := range b.timeline() {
		t.Touch(m.logged)
		m.add()
		if turn := b.turn(); turn != transcript.None && !b.local && m.work {
			t.Turns[turn].Extend(m.logged, m.waited)
		}
	}
	b.addUnreported()
	return t, b.err
}

// A moment is a message, a tool call or an event.
type moment struct {
	// order is the time or, without one, that of the moment before it in its list.
	order  time.Time
	logged transcript.Time
	// work says that the moment belongs to the turn's work, and waited that a tool ran until then.
	work, waited bool
	add          func()
}

// timeline merges the session's three lists by time, and leaves out what a fork inherited.
func (b *builder) timeline() []moment {
	var moments []moment
	var order time.Time
	note := func(at stamp, m moment) {
		if b.session.inherits(at) {
			b.Forked = true
			return
		}
		if when := at.parse(); !when.IsZero() {
			order = when
		}
		m.order, m.logged = order, at.time()
		moments = append(moments, m)
	}
	state := &b.session.State
	for i := range state.Messages {
		m := &state.Messages[i]
		note(m.Time, moment{work: true, waited: m.Role == "tool", add: func() { b.addMessage(m) }})
	}
	for _, call := range b.session.toolCalls() {
		note(call.Time, moment{work: true, waited: true, add: func() { b.addTool(call) }})
	}
	for i := range state.Log {
		e := &state.Log[i]
		note(e.Time, moment{work: strings.HasPrefix(e.Type, "agent-stream-"), waited: e.Type == toolResult, add: func() { b.addEvent(e) }})
	}
	slices.SortStableFunc(moments, func(x, y moment) int { return x.order.Compare(y.order) })
	return moments
}

// identify returns an id that is the same in every copy and every rewrite of the session.
func (b *builder) identify(parts ...string) string {
	id := b.ID + "/" + strings.Join(parts, "/")
	b.seen[id]++
	return id + "/" + strconv.Itoa(b.seen[id])
}

func keyOf(id string) transcript.Key { return transcript.KeyOf([]byte(name + "/" + id)) }

func (b *builder) excerpt(text string, limit int) transcript.Text {
	return format.AddExcerpt(b.Thread, []byte(text), limit)
}

// turn is the index of the current turn, or None before the first.
func (b *builder) turn() int32 { return int32(len(b.Turns)) - 1 }

// show keeps a message that is about no tool, for display.
func (b *builder) show(m transcript.Message) { b.showTool(m, transcript.None) }

func (b *builder) showTool(m transcript.Message, tool int32) {
	if b.detail {
		m.Turn, m.Call, m.Tool = b.turn(), transcript.None, tool
		b.Messages = append(b.Messages, m)
	}
}

func (b *builder) addMessage(m *message) {
	shown := transcript.Message{Time: m.Time.time(), Kind: transcript.MessageInjected, Name: cmp.Or(m.Source, m.Role), Text: m.Content}
	typed := m.Role == "user" && (m.Source == "" || m.Source == "text" || m.Source == "voice")
	if typed {
		b.local = isCommand(m.Content)
	}
	switch {
	case m.Role == "tool":
		return // addTool shows it
	case b.local:
		shown.Name = "command"
	case typed:
		b.addPrompt(m)
		shown.Kind, shown.Name = transcript.MessagePrompt, ""
	case m.Role == "assistant":
		b.addReply(m)
		shown.Kind, shown.Name = transcript.MessageText, ""
	}
	b.show(shown)
}

// isCommand tells the prompts that the client answers without a model.
func isCommand(prompt string) bool {
	for word := range strings.FieldsSeq(prompt) {
		return word == "/tools" || word == "/capabilities" || word == "/summarize" || word == "/memory"
	}
	return false
}

func (b *builder) addPrompt(m *message) {
	if turn := b.turn(); turn != transcript.None && b.Turns[turn].Outcome == transcript.OutcomeOpen {
		b.Turns[turn].Outcome = transcript.OutcomeUnknown
	}
	at := m.Time.time()
	b.Turns = append(b.Turns, transcript.Turn{
		Key:   keyOf(b.identify("turn", strconv.FormatInt(int64(at), 10), m.Content)),
		Start: at, At: b.Here(), Prompt: b.excerpt(m.Content, format.PromptLength), Outcome: transcript.OutcomeOpen,
	})
}

// addReply takes the text of a whole turn. A cancelled turn keeps what had been said, too.
func (b *builder) addReply(m *message) {
	if m.Thinking != "" {
		b.show(transcript.Message{Time: m.Time.time(), Kind: transcript.MessageThinking, Text: m.Thinking})
	}
	if turn := b.turn(); turn != transcript.None {
		b.Turns[turn].Reply = b.excerpt(m.Content, format.PromptLength)
		if b.Turns[turn].Outcome == transcript.OutcomeOpen {
			b.Turns[turn].Outcome = transcript.OutcomeCompleted
		}
	}
}
