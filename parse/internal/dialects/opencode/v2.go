package opencode

import (
	"cmp"

	"github.com/goccy/go-json"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// A messageV2 is a message of 2.x or of the preview engine. In a database the id and type are columns.
type messageV2 struct {
	bill
	promptV2
	ID       string     `json:"id"`
	Type     string     `json:"type"`
	Time     span       `json:"time"`
	Metadata metadataV2 `json:"metadata"`

	Agent   string      `json:"agent"`
	Model   modelRef    `json:"model"`
	Content []contentV2 `json:"content"`
	Finish  string      `json:"finish"`
	Error   *fault      `json:"error"`

	Status  string   `json:"status"`
	Reason  string   `json:"reason"`
	Summary string   `json:"summary"`
	Native  nativeV2 `json:"native"`

	Name    string      `json:"name"`
	Command string      `json:"command"`
	Output  shellOutput `json:"output"`
	Outcome string      `json:"outcome"`
}

type promptV2 struct {
	Text  string `json:"text"`
	Files []struct {
		Mime string `json:"mime"`
	} `json:"files"`
	Skills []struct {
		Name string `json:"name"`
		Text string `json:"text"`
	} `json:"skills"`
}

type modelRef struct {
	ID       string `json:"id"`
	Provider string `json:"providerID"`
	Variant  string `json:"variant"`
}

type contentV2 struct {
	Type  string    `json:"type"`
	Text  string    `json:"text"`
	ID    string    `json:"id"`
	Name  string    `json:"name"`
	State toolState `json:"state"`
	Time  span      `json:"time"`
}

// nativeV2 is the provider's own data, which holds messages when its server did a compaction.
type nativeV2 struct {
	Messages json.RawMessage `json:"messages"`
}

// metadataV2 is what opencode itself puts in a message's metadata.
type metadataV2 struct {
	KeepID     string `json:"keepID"`
	Source     string `json:"source"`
	Background bool   `json:"background"`
}

// UnmarshalJSON passes over metadata that does not fit, since any plugin may write it.
func (m *metadataV2) UnmarshalJSON(data []byte) error {
	type plain metadataV2
	if format.Unmarshal(data, (*plain)(m)) != nil {
		*m = metadataV2{}
	}
	return nil
}

// shellOutput is what a person's shell command printed.
type shellOutput string

// UnmarshalJSON reads the preview engine's string or the object of 2.x.
func (s *shellOutput) UnmarshalJSON(data []byte) error {
	var wire struct {
		Output string `json:"output"`
	}
	if format.Unmarshal(data, &wire) != nil {
		return format.Unmarshal(data, (*string)(s))
	}
	*s = shellOutput(wire.Output)
	return nil
}

// decodeV2 reads a 2.x message. The id and kind are for one that does not hold its own.
func decodeV2(id, kind string, data []byte) (*message, error) {
	wire := messageV2{ID: id, Type: kind}
	if err := format.Unmarshal(data, &wire); err != nil {
		return nil, err
	}
	if wire.ID == "" {
		return nil, errNoID
	}
	if err := wire.check(); err != nil {
		return nil, err
	}
	return wire.message(), nil
}

func (w *messageV2) message() *message {
	m := &message{ID: loggedID{Value: w.ID}, Role: roleInput}
	m.Created, m.Answered, m.Completed = w.Time.Created.time(), w.Time.Streamed.time(), w.Time.Completed.time()
	switch w.Type {
	case "user":
		m.Items = w.items()
	case "synthetic", "system":
		m.Items = []item{{Kind: itemInjected, Label: w.Metadata.Source, Text: textOf(w.Text)}}
		m.Notice = w.Metadata.Source == "subagent" || w.Metadata.Source == "shell"
	case "skill":
		m.Items = []item{{Kind: itemSkill, Label: w.Name, Text: textOf(w.Text)}}
	case "shell":
		// A command in the background reaches the model as a synthetic message.
		if !w.Metadata.Background {
			m.Items = []item{shellItem(w.Command, string(w.Output))}
		}
	case "assistant":
		m.Role, m.Bill, m.Agent, m.Finish = roleAssistant, w.bill, w.Agent, w.Finish
		m.Stepped = m.Completed == 0 || m.Answered != 0
		m.setModel(w.Model)
		for i := range w.Content {
			m.addContent(&w.Content[i])
		}
		m.fail(w.Error)
	case "compaction":
		w.compact(m)
	case "idle":
		m.Role, m.Outcome = roleIdle, outcomeOf(w.Outcome)
	default:
		m.Role = roleOther
	}
	return m
}

// compact makes m the compaction that w describes.
func (w *messageV2) compact(m *message) {
	m.Role, m.Bill, m.From, m.Trigger = roleCompaction, w.bill, cmp.Or(w.Metadata.KeepID, m.From), triggerOf(w.Reason)
	m.setModel(w.Model)
	m.Items = []item{{Kind: itemText, Text: textOf(w.Summary)}}
	m.Place = transcript.PlaceLocal
	if len(w.Native.Messages) > 0 {
		m.Place = transcript.PlaceRemote
	}
	// The preview engine logs only finished compactions, and gives them no status.
	if w.Status == "completed" || w.Status == "" {
		m.Outcome = transcript.OutcomeCompleted
	}
	m.fail(w.Error)
}

func (p *promptV2) items() []item {
	var items []item
	for _, skill := range p.Skills {
		items = append(items, item{Kind: itemSkill, Label: skill.Name, Text: textOf(skill.Text)})
	}
	items = append(items, item{Kind: itemText, Text: textOf(p.Text)})
	for _, file := range p.Files {
		if isMedia(file.Mime) {
			items = append(items, item{Kind: itemImage})
		}
	}
	return items
}

func shellItem(command, output string) item {
	return item{Kind: itemInjected, Label: "shell", Text: textOf(command + "\n" + output)}
}

func (m *message) addContent(content *contentV2) {
	switch content.Type {
	case "text":
		m.Items = append(m.Items, item{Kind: itemText, Text: textOf(content.Text)})
	case "reasoning":
		m.Items = append(m.Items, item{Kind: itemReasoning, Text: textOf(content.Text)})
	case "tool":
		use := newTool(content.ID, content.Name, &content.State, content.Time.Created, content.Time.Completed)
		m.Items = append(m.Items, item{Kind: itemTool, ID: content.ID, Tool: use})
	}
}

// setModel takes a model's variant as its effort, which is what the built-in variants set.
func (m *message) setModel(model modelRef) {
	m.Model, m.Provider, m.Effort = model.ID, model.Provider, model.Variant
	if m.Effort == "default" {
		m.Effort = ""
	}
}

func triggerOf(reason string) transcript.Trigger {
	switch reason {
	case "auto":
		return transcript.TriggerAuto
	case "manual":
		return transcript.TriggerManual
	default:
		return transcript.TriggerUnknown
	}
}

func outcomeOf(run string) transcript.Outcome {
	switch run {
	case "succeeded":
		return transcript.OutcomeCompleted
	case "failed":
		return transcript.OutcomeFailed
	case "interrupted":
		return transcript.OutcomeInterrupted
	default:
		return transcript.OutcomeUnknown
	}
}
