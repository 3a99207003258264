package opencode

import (
	"slices"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// A message is one entry of a session, whichever container it came from. The messages of an event
// stream are saved with the parser's state, so exported fields never hold transcript text.
type message struct {
	ID   loggedID
	Role role
	// Answered is when the model finished, which is before its tools did. It is often unknown.
	Created, Answered, Completed transcript.Time
	Items                        []item

	Bill          bill
	Model, Effort string
	Provider      string
	// Original is true for a record as 1.x wrote it. 2.x drops tokens.total when it copies one.
	Original bool
	// Agent is the persona that ran, such as "build" or "explore".
	Agent string
	// Finish is the model's reason to stop.
	Finish  string
	Outcome transcript.Outcome
	Trigger transcript.Trigger
	Place   transcript.Place
	// From is the first message that a compaction keeps, or that an undo drops.
	From string
	// Request is the user message that asked for a 1.x compaction.
	Request string
	// Root is the checkout in which a 1.x message ran.
	Root string

	// Stepped is true when a 1.x message shows that a request was made.
	Stepped bool
	// Notice marks injected text that reports on work in the background.
	Notice bool
	Undone bool
}

type role uint8

const (
	// roleOther has no effect but to mark a place.
	roleOther role = iota
	// roleInput is whatever is sent to the model: a prompt, injected text or a skill.
	roleInput
	roleAssistant
	// roleCompactionRequest is a 1.x user message that asks for the next roleCompaction.
	roleCompactionRequest
	roleCompaction
	roleTitle
	roleRetry
	// roleIdle ends a run, with an Outcome.
	roleIdle
	roleUndo
)

// An item is a piece of a message's content.
type item struct {
	// ID is that of a 1.x part, or of a tool use in events.
	ID   string
	Kind itemKind
	Text text
	// Label is the name of a skill, or the source of injected text.
	Label string
	Cause transcript.ErrorKind
	Tool  *tool
	// Step is what an itemStepEnd was billed.
	Step *bill
}

type itemKind uint8

const (
	// itemText is what a person typed or the model answered.
	itemText itemKind = iota
	itemInjected
	itemSkill
	itemImage
	itemReasoning
	itemTool
	itemStepEnd
	// itemError ended the request, and after itemRetry it was tried again.
	itemError
	itemRetry
)

// put adds an item, or replaces an earlier snapshot of it.
func (m *message) put(it item) {
	if earlier := m.find(it.ID); earlier != nil {
		*earlier = it
		return
	}
	m.Items = append(m.Items, it)
}

// find looks only among the newest items, so that an endless message takes linear time.
func (m *message) find(id string) *item {
	const reach = 256
	for i := len(m.Items) - 1; id != "" && i >= max(0, len(m.Items)-reach); i-- {
		if m.Items[i].ID == id {
			return &m.Items[i]
		}
	}
	return nil
}

func (m *message) has(kind itemKind) bool {
	return slices.ContainsFunc(m.Items, func(it item) bool { return it.Kind == kind })
}

// fail ends the message with a fault, if there is one.
func (m *message) fail(f *fault) {
	switch {
	case f == nil:
	case f.aborted():
		m.Outcome = transcript.OutcomeInterrupted
	default:
		m.Outcome = transcript.OutcomeFailed
		failure := f.item(itemError)
		failure.ID = "error"
		m.put(failure)
	}
}

// A text is a piece of a transcript. Its body is whole until [message.shed] drops it.
type text struct {
	Size int32
	// Ref is the excerpt, once that is in the thread's pool.
	Ref  transcript.Text
	body string
}

func textOf(body string) text { return text{Size: format.Size(len(body)), body: body} }

// excerpt returns the start of the text, which it adds to the thread's pool only once.
func (x *text) excerpt(t *transcript.Thread, limit int) transcript.Text {
	if x.Ref == 0 {
		x.Ref = format.AddExcerpt(t, []byte(format.Head(x.body, limit)), limit)
	}
	return x.Ref
}

// shed puts the excerpts that a thread may need into its pool and drops the whole texts.
func (m *message) shed(t *transcript.Thread) {
	for i := range m.Items {
		it := &m.Items[i]
		if it.Kind == itemText {
			it.Text.excerpt(t, excerptLength(t, m.Role))
		}
		it.Text.body = ""
		if use := it.Tool; use != nil {
			use.Summary.excerpt(t, format.SummaryLength)
			use.Summary.body, use.Input.body, use.Result.body = "", "", ""
		}
	}
}

func excerptLength(t *transcript.Thread, speaker role) int {
	if t.Subagent && speaker == roleAssistant {
		return format.AnswerLength
	}
	return format.PromptLength
}

// A loggedID is an id that goes into the thread's pool only once, however often the thread is built.
type loggedID struct {
	Value string
	Ref   transcript.ID
}

func (id *loggedID) in(t *transcript.Thread) transcript.ID {
	if id.Ref == 0 {
		id.Ref = t.IDs.Add([]byte(id.Value))
	}
	return id.Ref
}

// A moment is a time as logged, in milliseconds since 1970. Some releases wrote fractions.
type moment float64

func (m moment) time() transcript.Time { return format.TimeOfMillis(float64(m)) }

// A span is the times of a message or of a 2.x tool use.
type span struct {
	Created   moment `json:"created"`
	Streamed  moment `json:"streamed"`
	Completed moment `json:"completed"`
}
