package gestura

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/convo/convo/parse/internal/build"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// A builder turns one session into a thread.
type builder struct {
	*build.Builder
	session *session
	// seen counts what has been given a key, so that repeats of the same content get different ones.
	seen map[string]int
	// local is true while the client answers one of its own commands, which is no turn.
	local bool
	// reported sums the tokens of the usage reports.
	reported int64
	// err is the first reason to refuse the session.
	err error
}

func buildThread(s *session, src format.Source) (*transcript.Thread, error) {
	if s.ID == "" {
		return nil, errNoSession
	}
	t := &transcript.Thread{Agent: name, ID: s.ID, CWD: s.State.Workspace, Origin: "interactive"}
	b := &builder{Builder: build.New(src, t), session: s, seen: map[string]int{}}
	b.NoContext = true
	t.Title = b.Excerpt(s.Title, format.SummaryLength)
	t.Touch(s.CreatedAt.Time())
	for _, m := range b.timeline() {
		t.Touch(m.logged)
		m.add()
		if !b.local && m.work {
			b.Extend(m.logged, m.waited)
		}
	}
	b.addUnreported()
	// An open turn does not show that the session is running: without a log, nothing marks a turn that failed.
	t.State = transcript.StateUnknown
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
	note := func(at format.Timestamp, m moment) {
		if b.session.inherits(at) {
			b.Forked = true
			return
		}
		if when := at.Exact(); !when.IsZero() {
			order = when
		}
		m.order, m.logged = order, at.Time()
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

func (b *builder) addMessage(m *message) {
	at, typed := m.Time.Time(), m.Role == "user" && (m.Source == "" || m.Source == "text" || m.Source == "voice")
	if typed {
		b.local = isCommand(m.Content)
	}
	switch {
	case m.Role == "tool": // addTool shows it
	case b.local:
		b.Inject(at, "command", m.Content)
	case typed:
		b.Prompt(keyOf(b.identify("turn", strconv.FormatInt(int64(at), 10), m.Content)), at, m.Content)
	case m.Role == "assistant":
		b.addReply(m, at)
	default:
		b.Inject(at, cmp.Or(m.Source, m.Role), m.Content)
	}
}

// isCommand tells the prompts that the client answers without a model.
func isCommand(prompt string) bool {
	for word := range strings.FieldsSeq(prompt) {
		return word == "/tools" || word == "/capabilities" || word == "/summarize" || word == "/memory"
	}
	return false
}

// addReply takes the text of a whole turn. A cancelled turn keeps what had been said, too.
func (b *builder) addReply(m *message, at transcript.Time) {
	if m.Thinking != "" {
		b.Think(at, transcript.None, m.Thinking)
	}
	b.Say(at, transcript.None, m.Content)
	if turn := b.Turn(); turn != nil && turn.Outcome == transcript.OutcomeOpen {
		b.SetOutcome(transcript.OutcomeCompleted)
	}
}
