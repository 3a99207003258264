package opencode

import (
	"cmp"
	"strings"

	"github.com/goccy/go-json"

	"github.com/convo/convo/parse/internal/format"
)

// An event is one change to a session, from the event table or captured from a server.
type event struct {
	id string
	// name is the event's type without "session.", the preview engine's "next." and a version.
	name    string
	created moment
	// seq is the event's place in its session, or nil for one that opencode would not store.
	seq       *int64
	metadata  metadataV2
	directory string
	data      eventData
	// message and session are a 1.x snapshot of either.
	message *messageV1
	session *sessionInfo
}

// eventData has the fields of every event that matters, under the names of each schema.
type eventData struct {
	bill
	SessionID string          `json:"sessionID"`
	Timestamp moment          `json:"timestamp"`
	Metadata  json.RawMessage `json:"metadata"`

	// Of a session.
	ParentID string    `json:"parentID"`
	Title    string    `json:"title"`
	Version  string    `json:"version"`
	Agent    string    `json:"agent"`
	Location *location `json:"location"`
	Boundary struct {
		Type      string `json:"type"`
		MessageID string `json:"messageID"`
	} `json:"boundary"`
	Revert revert `json:"revert"`
	To     string `json:"to"`

	// Of an input.
	InboxID   string      `json:"inboxID"`
	InputID   string      `json:"inputID"`
	MessageID string      `json:"messageID"`
	Item      inboxItem   `json:"item"`
	Prompt    promptV2    `json:"prompt"`
	Command   string      `json:"command"`
	Output    shellOutput `json:"output"`
	Shell     struct {
		ID       string     `json:"id"`
		Command  string     `json:"command"`
		Metadata metadataV2 `json:"metadata"`
	} `json:"shell"`

	// Of a step or a compaction.
	AssistantMessageID string   `json:"assistantMessageID"`
	Started            moment   `json:"started"`
	Model              modelRef `json:"model"`
	Text               string   `json:"text"`
	Finish             string   `json:"finish"`
	Error              *fault   `json:"error"`
	Reason             string   `json:"reason"`
	Source             string   `json:"source"`
	Native             nativeV2 `json:"native"`

	// Of a tool use.
	ID         string          `json:"id"`
	CallID     string          `json:"callID"`
	Name       string          `json:"name"`
	Tool       string          `json:"tool"`
	Input      json.RawMessage `json:"input"`
	Content    []toolContent   `json:"content"`
	Structured json.RawMessage `json:"structured"`

	// 1.x sends whole snapshots.
	Info json.RawMessage `json:"info"`
	Part *partV1         `json:"part"`
}

// An inboxItem is an input that waits for its turn. The earlier schema calls its payload data.
type inboxItem struct {
	Type    string        `json:"type"`
	Payload *inboxPayload `json:"payload"`
	Data    *inboxPayload `json:"data"`
}

type inboxPayload struct {
	promptV2
	Metadata metadataV2 `json:"metadata"`
}

// eventName returns the [event.name] for a type, or "" for an event that is not about a session.
func eventName(kind string) string {
	kind = strings.TrimSuffix(strings.TrimRight(kind, "0123456789"), ".")
	if strings.HasPrefix(kind, "message.") {
		return kind
	}
	name, ok := strings.CutPrefix(kind, "session.")
	if !ok {
		return ""
	}
	return strings.TrimPrefix(name, "next.")
}

// decodeData reads the event's payload. That of an event which changes nothing here is left
// unread, so its shape does not matter, and the event loses its name.
func (e *event) decodeData(payload []byte) error {
	if handlerOf(e.name) == nil {
		e.name = ""
		return nil
	}
	d := &e.data
	if err := format.Unmarshal(payload, d); err != nil {
		return err
	}
	e.created = cmp.Or(e.created, d.Timestamp)
	switch {
	case d.Part != nil:
		return d.Part.check()
	case d.Info != nil && e.name == "message.updated":
		e.message = new(messageV1)
		return cmp.Or(format.Unmarshal(d.Info, e.message), e.message.check())
	case d.Info != nil:
		e.session = new(sessionInfo)
		return format.Unmarshal(d.Info, e.session)
	case e.name == "input.admitted" && d.Input != nil:
		return format.Unmarshal(d.Input, &d.Item)
	}
	return d.check()
}

// messageID returns the id of the message that an event makes. Unless the event names it,
// opencode derives it from the event's own.
func (e *event) messageID() string {
	d := &e.data
	if id := cmp.Or(d.InboxID, d.InputID, d.MessageID); id != "" {
		return id
	}
	return e.ownID()
}

func (e *event) ownID() string { return "msg_" + strings.TrimPrefix(e.id, "evt_") }

// sessionID returns the session of an event. Before 1.19 only the snapshot names it.
func (e *event) sessionID() string {
	switch d := &e.data; {
	case d.SessionID != "":
		return d.SessionID
	case d.Part != nil:
		return d.Part.SessionID
	case e.message != nil:
		return e.message.SessionID
	case e.session != nil:
		return e.session.ID
	default:
		return ""
	}
}
