package rollout

import (
	"github.com/convo/convo/parse/internal/agents/codex/internal/wire"
	"github.com/convo/convo/parse/internal/jsonl"
)

// An event holds the frequent fields of an event_msg, a turn_context or a token_usage_record.
// The rest are read from the payload by whoever needs them.
type event struct {
	kind eventKind
	// failed and declined are the status of a tool.
	failed, declined bool
	// counted is true when last holds some usage.
	counted bool
	// estimate marks a token_count that gives only the size of the context.
	estimate bool
	// nested marks an event that came as the item of an item_completed.
	nested bool
	// id names a response or a tool call.
	id            []byte
	turnID        []byte
	model, effort []byte
	// text is a prompt, a last answer or a title.
	text        jsonl.String
	last, total wire.Counts
	window      int64
	// limits is the rate_limits object.
	limits []byte
}

type eventKind uint8

const (
	eventUnread eventKind = iota
	eventOther
	eventWrapper
	eventTaskStarted
	eventTaskComplete
	eventTurnAborted
	eventTokenCount
	eventPrompt
	eventSettings
	eventRolledBack
	eventReviewEntered
	eventReviewExited
	eventCommandEnd
	eventToolEnd
	eventActivity
	eventCollaboration
	eventError
	eventRetry
	eventRenamed
)

// eventKindOf takes the type of a legacy event, or of the item that replaces it in paginated history.
func eventKindOf(name []byte) eventKind {
	switch string(name) {
	case "item_completed":
		return eventWrapper
	case "task_started", "turn_started":
		return eventTaskStarted
	case "task_complete", "turn_complete":
		return eventTaskComplete
	case "turn_aborted":
		return eventTurnAborted
	case "token_count":
		return eventTokenCount
	case "user_message", "UserMessage":
		return eventPrompt
	case "thread_settings_applied":
		return eventSettings
	case "thread_rolled_back":
		return eventRolledBack
	case "entered_review_mode", "EnteredReviewMode":
		return eventReviewEntered
	case "exited_review_mode", "ExitedReviewMode":
		return eventReviewExited
	case "exec_command_end", "CommandExecution":
		return eventCommandEnd
	case "patch_apply_end", "FileChange", "mcp_tool_call_end", "McpToolCall":
		return eventToolEnd
	case "sub_agent_activity", "SubAgentActivity":
		return eventActivity
	case "collab_agent_spawn_end", "CollabAgentToolCall":
		return eventCollaboration
	case "error":
		return eventError
	case "stream_error":
		return eventRetry
	case "thread_name_updated":
		return eventRenamed
	}
	return eventOther
}

func (e *event) decode(c *jsonl.Cursor, in recordKind) error {
	*e = event{}
	var hasInfo bool
	for key := range c.Fields() {
		if e.kind == eventOther {
			continue
		}
		switch string(key) {
		case "type":
			// An item that came first has already named the kind.
			if kind := eventKindOf(keyword(c)); in == recordEvent && kind != eventWrapper {
				e.kind = kind
			}
		case "item":
			e.decodeItem(c)
		case "turn_id":
			e.turnID = c.Word()
		case "response_id", "call_id", "event_id":
			e.id = c.Word()
		case "model":
			e.model = c.Word()
		case "effort":
			e.effort = c.Word()
		case "message", "last_agent_message", "thread_name":
			e.text = c.String()
		case "model_context_window":
			e.window = c.OptionalInt()
		case "usage":
			e.counted = in == recordUsage && e.last.Decode(c)
		case "info":
			hasInfo = c.Peek() == jsonl.KindObject
			e.decodeInfo(c)
		case "rate_limits":
			e.limits = c.Raw()
		default:
			e.decodeStatus(key, c)
		}
	}
	switch {
	case c.Err() != nil:
		return c.Err()
	case in != recordUsage && (e.kind != eventTokenCount || !hasInfo):
		return nil
	case !e.counted:
		return wire.ErrNoUsage
	}
	return e.last.Check()
}

func (e *event) decodeItem(c *jsonl.Cursor) {
	for key := range c.Fields() {
		switch string(key) {
		case "type":
			if kind := eventKindOf(keyword(c)); e.kind == eventUnread {
				e.kind, e.nested = kind, true
			}
		case "id":
			e.id = c.Word()
		default:
			e.decodeStatus(key, c)
		}
	}
}

// decodeStatus reads whichever field tells how a tool ended: each kind and generation has its own.
func (e *event) decodeStatus(key []byte, c *jsonl.Cursor) {
	switch string(key) {
	case "status":
		status := c.String()
		e.failed = e.failed || status.Is("failed")
		e.declined = status.Is("declined")
	case "exit_code":
		e.failed = c.OptionalInt() != 0 || e.failed
	case "success":
		e.failed = c.Peek() == jsonl.KindBool && !c.Bool() || e.failed
	case "isError":
		e.failed = c.Bool() || e.failed
	case "Err":
		e.failed = true
	case "result", "Ok":
		for inner := range c.Fields() {
			e.decodeStatus(inner, c)
		}
	}
}

func (e *event) decodeInfo(c *jsonl.Cursor) {
	for key := range c.Fields() {
		switch string(key) {
		case "last_token_usage":
			usage := *c
			e.counted = e.last.Decode(c)
			e.estimate = e.last == wire.Counts{} && usage.Field("total_tokens").OptionalInt() > 0
		case "total_token_usage":
			e.total.Decode(c)
		case "model_context_window":
			e.window = c.OptionalInt()
		}
	}
}

// body returns a cursor at the object that holds the event's own fields.
func (r *record) body() *jsonl.Cursor {
	if r.event.nested {
		return r.payload.Field("item")
	}
	return &r.payload
}
