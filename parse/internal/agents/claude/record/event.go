package record

import (
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// decodeRare reads the fields of records that are no messages.
func (r *Record) decodeRare(c *jsonl.Cursor, key []byte) {
	switch string(key) {
	case "attachment":
		r.More().Attachment.raw = c.Raw()
	case "rendered":
		r.More().Attachment.decodeRendered(c)
	case "shape":
		r.More().Shape = decodeShape(c)
	case "compactMetadata", "compact_metadata", "microcompactMetadata":
		r.More().Compaction.decode(c)
	case "content", "summary", "aiTitle":
		r.More().Text = c.String()
	case "customTitle":
		r.More().Text, r.More().Named = c.String(), true
	case "leafUuid":
		r.More().Leaf = LinkOf(token(c))
	case "prNumber":
		r.More().Pull.Number = int(format.Size(number(c)))
	case "prRepository":
		r.More().Pull.Repository = c.String().String()
	case "parentSessionId":
		if r.More().ForkOf == "" {
			r.More().ForkOf = c.String().String()
		}
	case "parentAgentId":
		if id := c.String(); !id.IsZero() {
			r.More().ForkOf = id.String()
		}
	case "error":
		r.More().Failure.decode(c)
	case "apiErrorStatus", "api_error_status", "error_status":
		r.More().Failure.status = number(c)
	case "modelUsage":
		r.More().Totals.decodeModels(c)
	case "startTime":
		r.More().Totals.Since = format.PlausibleTime(number(c))
	default:
		r.decodeEvent(c, key)
	}
}

// decodeEvent reads the fields that only saved logs have.
func (r *Record) decodeEvent(c *jsonl.Cursor, key []byte) {
	switch string(key) {
	case "usage":
		r.More().Totals.Last.decode(c)
	case "total_cost_usd":
		r.More().Totals.Stated = dollars(c)
	case "is_error":
		r.More().Totals.Failed = c.Bool()
	case "model":
		r.More().Model = c.String().String()
	case "rate_limit_info":
		r.More().Limits = decodeLimits(c)
	case "task_id":
		r.More().Task.ID = text(c)
	case "task_type":
		r.More().Task.OfAgent = c.String().Is("local_agent")
	case "tool_use_id":
		r.More().Task.Tool = text(c)
	case "parent_task_id":
		r.More().Task.Parent = c.String().String()
	case "subagent_type":
		r.More().Task.Kind = c.String().String()
	case "description", "task_description":
		r.More().Task.Description = c.String()
	case "status":
		r.More().Task.Status = token(c)
	case "report_message_uuids":
		r.More().Task.Reported = true
	}
}

// A TaskEvent is what a saved log says of a subagent or a background command.
type TaskEvent struct {
	ID, Tool, Status []byte
	Parent, Kind     string
	Description      jsonl.String
	OfAgent          bool
	// Reported is true when the event's summary is the subagent's own answer.
	Reported bool
}

// CompactMetadata describes a compaction or a microcompaction.
type CompactMetadata struct {
	Trigger   transcript.Trigger
	Before    int64
	Preserved []Link
	// Cleared holds the tool uses whose results a microcompaction took out.
	Cleared []transcript.Key
}

func (m *CompactMetadata) decode(c *jsonl.Cursor) {
	for key := range c.Fields() {
		switch string(key) {
		case "trigger":
			switch string(text(c)) {
			case "auto":
				m.Trigger = transcript.TriggerAuto
			case "manual":
				m.Trigger = transcript.TriggerManual
			}
		case "preTokens", "pre_tokens":
			m.Before = min(number(c), format.MaxTokens)
		case "preservedMessages", "preserved_messages", "preservedSegment", "preserved_segment":
			m.decodePreserved(c)
		case "compactedToolIds":
			for range c.Items() {
				if id := text(c); len(id) > 0 {
					m.Cleared = append(m.Cleared, transcript.KeyOf(id))
				}
			}
		}
	}
}

func (m *CompactMetadata) decodePreserved(c *jsonl.Cursor) {
	for key := range c.Fields() {
		switch string(key) {
		case "headUuid", "head_uuid":
			m.Preserved = append(m.Preserved, LinkOf(token(c)))
		case "uuids":
			for range c.Items() {
				m.Preserved = append(m.Preserved, LinkOf(token(c)))
			}
		}
	}
}
