package claude

import (
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// decodeRare reads the fields of records that are no messages.
func (r *record) decodeRare(c *jsonl.Cursor, key []byte) {
	switch string(key) {
	case "attachment":
		r.more().attachment.raw = c.Raw()
	case "rendered":
		r.more().attachment.decodeRendered(c)
	case "shape":
		r.more().shape = decodeShape(c)
	case "compactMetadata", "compact_metadata", "microcompactMetadata":
		r.more().compaction.decode(c)
	case "content", "summary", "aiTitle":
		r.more().text = c.String()
	case "customTitle":
		r.more().text, r.more().named = c.String(), true
	case "leafUuid":
		r.more().leaf = linkOf(token(c))
	case "prNumber":
		r.more().pull.Number = int(clamp(number(c)))
	case "prRepository":
		r.more().pull.Repository = c.String().String()
	case "parentSessionId":
		if r.more().forkOf == "" {
			r.more().forkOf = c.String().String()
		}
	case "parentAgentId":
		if id := c.String(); !id.IsZero() {
			r.more().forkOf = id.String()
		}
	case "error":
		r.more().failure.decode(c)
	case "apiErrorStatus", "api_error_status", "error_status":
		r.more().failure.status = number(c)
	case "modelUsage":
		r.more().totals.decodeModels(c)
	case "startTime":
		r.more().totals.since = format.PlausibleTime(number(c))
	default:
		r.decodeEvent(c, key)
	}
}

// decodeEvent reads the fields that only saved logs have.
func (r *record) decodeEvent(c *jsonl.Cursor, key []byte) {
	switch string(key) {
	case "usage":
		r.more().totals.last.decode(c)
	case "total_cost_usd":
		r.more().totals.stated = dollars(c)
	case "is_error":
		r.more().totals.failed = c.Bool()
	case "model":
		r.more().model = c.String().String()
	case "task_id":
		r.more().task.id = text(c)
	case "task_type":
		r.more().task.ofAgent = c.String().Is("local_agent")
	case "tool_use_id":
		r.more().task.tool = text(c)
	case "parent_task_id":
		r.more().task.parent = c.String().String()
	case "subagent_type":
		r.more().task.kind = c.String().String()
	case "description", "task_description":
		r.more().task.description = c.String()
	case "status":
		r.more().task.status = token(c)
	case "report_message_uuids":
		r.more().task.reported = true
	}
}

// A taskEvent is what a saved log says of a subagent or a background command.
type taskEvent struct {
	id, tool, status []byte
	parent, kind     string
	description      jsonl.String
	ofAgent          bool
	// reported is true when the event's summary is the subagent's own answer.
	reported bool
}

type compactMetadata struct {
	trigger   transcript.Trigger
	before    int64
	preserved []link
	// cleared holds the tool uses whose results a microcompaction took out.
	cleared []transcript.Key
}

func (m *compactMetadata) decode(c *jsonl.Cursor) {
	for key := range c.Fields() {
		switch string(key) {
		case "trigger":
			switch string(text(c)) {
			case "auto":
				m.trigger = transcript.TriggerAuto
			case "manual":
				m.trigger = transcript.TriggerManual
			}
		case "preTokens", "pre_tokens":
			m.before = min(number(c), format.MaxTokens)
		case "preservedMessages", "preserved_messages", "preservedSegment", "preserved_segment":
			m.decodePreserved(c)
		case "compactedToolIds":
			for range c.Items() {
				if id := text(c); len(id) > 0 {
					m.cleared = append(m.cleared, transcript.KeyOf(id))
				}
			}
		}
	}
}

func (m *compactMetadata) decodePreserved(c *jsonl.Cursor) {
	for key := range c.Fields() {
		switch string(key) {
		case "headUuid", "head_uuid":
			m.preserved = append(m.preserved, linkOf(token(c)))
		case "uuids":
			for range c.Items() {
				m.preserved = append(m.preserved, linkOf(token(c)))
			}
		}
	}
}

// A failure is the client's account of a request that failed.
type failure struct {
	status int64
	// code is the client's name for the cause, and message the server's or the network's words.
	code, message string
	offline       bool
}

func (f *failure) decode(c *jsonl.Cursor) {
	if c.Peek() == jsonl.KindString {
		f.code = c.String().String()
		return
	}
	for key := range c.Fields() {
		switch string(key) {
		case "status":
			f.status = number(c)
		case "message":
			f.message = c.String().String()
		case "isNetworkDown":
			f.offline = c.Bool() || f.offline
		case "connection", "cause":
			f.offline = c.Peek() == jsonl.KindObject || f.offline
		}
	}
}
