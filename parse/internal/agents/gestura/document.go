package gestura

import (
	"errors"
	"slices"

	json "github.com/goccy/go-json"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

var errNoSession = errors.New("the record is no Gestura session")

// A session is one conversation. Any field of its state may be missing.
type session struct {
	ID         string           `json:"id"`
	Title      string           `json:"title"`
	CreatedAt  format.Timestamp `json:"created_at"`
	LastActive format.Timestamp `json:"last_active"`
	Model      string           `json:"model"`
	State      struct {
		Messages    []message  `json:"messages"`
		ToolCalls   []toolCall `json:"tool_calls"`
		Log         []event    `json:"activity_log"`
		TotalTokens int64      `json:"total_tokens"`
		Workspace   string     `json:"workspace_dir"`
		Override    struct {
			Model string `json:"model"`
		} `json:"llm_config"`
	} `json:"state"`
}

type message struct {
	Role     string           `json:"role"`
	Content  string           `json:"content"`
	Thinking string           `json:"thinking"`
	Source   string           `json:"source"`
	ToolCall string           `json:"tool_call_id"`
	Time     format.Timestamp `json:"timestamp"`
}

type toolCall struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Arguments is JSON inside a string.
	Arguments string `json:"arguments"`
	// Result is nil for a call that was never answered.
	Result  *string          `json:"result"`
	Success *bool            `json:"success"`
	Millis  *float64         `json:"duration_ms"`
	Time    format.Timestamp `json:"timestamp"`
	blocked bool
}

// An event is an entry of the activity log. Its payload is decoded only for the types that matter.
type event struct {
	Type    string           `json:"event_type"`
	Payload json.RawMessage  `json:"payload"`
	Time    format.Timestamp `json:"timestamp"`
}

func (s *session) hasBadTime() bool {
	return s.CreatedAt.IsBad() || s.LastActive.IsBad() ||
		slices.ContainsFunc(s.State.Messages, func(m message) bool { return m.Time.IsBad() }) ||
		slices.ContainsFunc(s.State.ToolCalls, func(c toolCall) bool { return c.Time.IsBad() }) ||
		slices.ContainsFunc(s.State.Log, func(e event) bool { return e.Time.IsBad() })
}

// inherits reports whether something of that time was copied from another session. A fork has no
// link back, and only these old times give it away.
func (s *session) inherits(at format.Timestamp) bool {
	when := at.Exact()
	return !when.IsZero() && when.Before(s.CreatedAt.Exact())
}

func read(src format.Source, data []byte) (format.Document, error) {
	var file struct {
		Sessions []session `json:"sessions"`
	}
	var err error
	switch {
	case format.HasField(data, "sessions"):
		err = format.Unmarshal(data, &file)
	case format.HasField(data, "state", "last_active"):
		file.Sessions = make([]session, 1)
		err = format.Unmarshal(data, &file.Sessions[0])
	default:
		err = errNoSession
	}
	if err != nil {
		return format.Document{}, err
	}
	read := format.Document{Threads: make([]*transcript.Thread, len(file.Sessions))}
	for i := range file.Sessions {
		read.BadTime = read.BadTime || file.Sessions[i].hasBadTime()
		if read.Threads[i], err = buildThread(&file.Sessions[i], src); err != nil {
			return format.Document{}, err
		}
	}
	return read, nil
}
