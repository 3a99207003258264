package record

import (
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
)

// IsConversation reports whether a record is from a transcript or a saved log.
func IsConversation(probe format.Probe) bool {
	var kind string
	var inSession, identified, timed, priced bool
	c := jsonl.NewCursor(probe.Record)
	for key := range c.Fields() {
		switch string(key) {
		case "type":
			kind = c.String().String()
		case "sessionId", "session_id", "parentSessionId", "parentUuid":
			inSession = true
		case "uuid", "leafUuid", "messageId", "requestId", "subtype":
			identified = true
		case "modelUsage", "total_cost_usd":
			identified, priced = true, true
		case "duration_api_ms":
			timed = true
		case "systemPayload", "qwen_code_version":
			// Qwen Code imitates these records. It has these fields, and parts in place of a message's content.
			return false
		case "message":
			if c.Field("parts").Peek() == jsonl.KindArray {
				return false
			}
			identified = identified || c.Peek() == jsonl.KindObject
		}
	}
	// A result that is cut short may have lost its type or its session, which come late in it.
	if c.Err() != nil && (kind == "" && (timed || inSession && priced) || kind == "result" && (timed || identified)) {
		return true
	}
	switch kind {
	case "user", "assistant", "system", "attachment", "progress", "result", "stream_event", "rate_limit_event":
		return inSession && identified
	case "summary", "file-history-snapshot":
		return identified
	case "queue-operation", "permission-mode", "mode", "last-prompt", "ai-title", "custom-title", "agent-name", "pr-link",
		"cost-state", "fork-context-ref", "call-started", "api-request", "api-request-shape", "api-request-blob", "api-request-route":
		return inSession
	}
	return false
}
