package opencode

import (
	"cmp"
	"errors"
	"strings"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

var errNoID = errors.New("a message has no id")

// A messageV1 is a message of 1.x without its parts. In a database the id is a column.
type messageV1 struct {
	bill
	ID        string `json:"id"`
	SessionID string `json:"sessionID"`
	Role      string `json:"role"`
	ParentID  string `json:"parentID"`
	Time      span   `json:"time"`
	ModelID   string `json:"modelID"`
	Provider  string `json:"providerID"`
	Variant   string `json:"variant"`
	Agent     string `json:"agent"`
	Mode      string `json:"mode"`
	Finish    string `json:"finish"`
	Error     *fault `json:"error"`
	Summary   isTrue `json:"summary"`
	Path      struct {
		Root string `json:"root"`
	} `json:"path"`
}

// isTrue reads a field that is a flag on some messages and an object on others.
type isTrue bool

func (b *isTrue) UnmarshalJSON(data []byte) error {
	*b = string(data) == "true"
	return nil
}

// A partV1 is a piece of a 1.x message. In a database the ids are columns.
type partV1 struct {
	bill
	ID        string `json:"id"`
	SessionID string `json:"sessionID"`
	MessageID string `json:"messageID"`
	Type      string `json:"type"`

	Text      string `json:"text"`
	Synthetic bool   `json:"synthetic"`
	Ignored   bool   `json:"ignored"`
	Mime      string `json:"mime"`

	Tool   string    `json:"tool"`
	CallID string    `json:"callID"`
	State  toolState `json:"state"`

	Auto    bool   `json:"auto"`
	Tail    string `json:"tail_start_id"`
	Command string `json:"command"`
	Prompt  string `json:"prompt"`
	Error   *fault `json:"error"`
}

// decodeV1 reads a 1.x message. The id is for one that does not hold its own.
func decodeV1(id string, data []byte) (*message, error) {
	var info messageV1
	if err := format.Unmarshal(data, &info); err != nil {
		return nil, err
	}
	m := &message{ID: loggedID{Value: cmp.Or(info.ID, id)}}
	if m.ID.Value == "" {
		return nil, errNoID
	}
	if err := info.check(); err != nil {
		return nil, err
	}
	m.setV1(&info)
	return m, nil
}

// setV1 takes in a snapshot of the message, and keeps its parts.
func (m *message) setV1(info *messageV1) {
	m.Created, m.Completed = info.Time.Created.time(), info.Time.Completed.time()
	m.Agent = cmp.Or(info.Agent, info.Mode)
	if info.Role == "user" && m.Role == roleOther {
		m.Role = roleInput
	}
	if info.Role != "assistant" {
		return
	}
	m.Role = roleAssistant
	if info.Summary {
		m.Role, m.Request, m.Place = roleCompaction, info.ParentID, transcript.PlaceLocal
		if m.Completed != 0 || info.Finish != "" {
			m.Outcome = transcript.OutcomeCompleted
		}
	}
	m.Bill, m.Finish, m.Root, m.Original = info.bill, info.Finish, info.Path.Root, true
	m.setModel(modelRef{ID: info.ModelID, Provider: info.Provider, Variant: info.Variant})
	m.fail(info.Error)
}

// decodePart adds a part to the message. The id is for one that does not hold its own.
func (m *message) decodePart(id string, data []byte) error {
	part := partV1{ID: id}
	if err := format.Unmarshal(data, &part); err != nil {
		return err
	}
	if err := part.check(); err != nil {
		return err
	}
	m.setPart(&part)
	return nil
}

func (m *message) setPart(part *partV1) {
	it := item{ID: part.ID, Text: textOf(part.Text)}
	switch {
	case part.Ignored:
		return
	case part.Type == "text" && part.Synthetic:
		it.Kind = itemInjected
	case part.Type == "text":
		it.Kind = itemText
	case part.Type == "subtask":
		it.Kind, it.Text = itemText, textOf(part.subtask())
	case part.Type == "reasoning":
		it.Kind = itemReasoning
	case part.Type == "file" && isMedia(part.Mime):
		it.Kind = itemImage
	case part.Type == "tool":
		it.Kind, it.Tool = itemTool, newTool(part.CallID, part.Tool, &part.State, part.State.Time.Start, part.State.Time.End)
	case part.Type == "retry" && part.Error != nil:
		it = part.Error.item(itemRetry)
		it.ID = part.ID
	case part.Type == "step-finish":
		it.Kind, it.Step = itemStepEnd, new(part.bill)
	case part.Type == "step-start":
		m.Stepped = true
		return
	case part.Type == "compaction":
		m.Role, m.From, m.Trigger = roleCompactionRequest, part.Tail, transcript.TriggerManual
		if part.Auto {
			m.Trigger = transcript.TriggerAuto
		}
		return
	default:
		return
	}
	m.put(it)
}

// subtask returns what was typed to run a command in a subagent.
func (p *partV1) subtask() string {
	if p.Command == "" {
		return p.Prompt
	}
	return "/" + p.Command + " " + p.Prompt
}

// isMedia tells an attachment that is sent as it is. The text of any other is logged apart.
func isMedia(mime string) bool {
	return strings.HasPrefix(mime, "image/") || mime == "application/pdf"
}

// steps splits a message into its calls. It is one call, except in early releases, where a message
// spans a whole run and itself keeps only the last step's usage.
func (m *message) steps() []*message {
	var ends []int
	for i := range m.Items {
		if step := m.Items[i].Step; step != nil && !step.isZero() {
			ends = append(ends, i)
		}
	}
	if len(ends) == 0 {
		return []*message{m}
	}
	if len(ends) == 1 && !m.Bill.isZero() {
		// The step's cost is the call's own. Some forks add that of its subagents to the message's.
		step := *m
		step.Bill.Cost = m.Items[ends[0]].Step.Cost
		return []*message{&step}
	}
	steps := make([]*message, len(ends))
	start := 0
	for n, end := range ends {
		step := *m
		step.Bill, step.Items = *m.Items[end].Step, m.Items[start:]
		if n < len(ends)-1 {
			step.ID = loggedID{Value: m.ID.Value + "/" + m.Items[end].ID}
			step.Items, step.Finish, step.Outcome = m.Items[start:end], finishTools, transcript.OutcomeUnknown
		}
		if len(ends) > 1 {
			step.Completed = 0
		}
		steps[n], start = &step, end+1
	}
	return steps
}

// ranByUser tells the message that 1.x makes up to hold a shell command that a person ran.
func (m *message) ranByUser() bool {
	return m.Bill.isZero() && !m.Stepped && m.Outcome == transcript.OutcomeUnknown &&
		len(m.Items) == 1 && m.Items[0].Kind == itemTool && m.Items[0].Tool.Kind.Name == "bash"
}
