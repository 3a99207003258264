// Package claude reads what Claude Code writes: session transcripts, the small files beside them,
// and the saved output of headless runs.
//
// The decode files turn one line into a record, with no state. The other files fold records, in
// order, into threads.
package claude

import (
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
)

const agentName = "claude"

// Agent describes Claude Code.
func Agent() format.Agent {
	return format.Agent{
		Name:      agentName,
		Roots:     roots,
		Ignores:   ignores,
		Classify:  classify,
		Retention: retention,
		Formats: []format.Format{
			// Each record says whether it is from a transcript or a saved log, so a pipe may mix them.
			{Name: "claude", Version: 2, Recognises: isConversation, Records: format.Parse[record](begin)},
			{Name: "claude-sidecar", Version: 1, Recognises: isSidecar, Records: format.Parse[sidecar](beginSidecar)},
			{Name: "claude-cowork", Version: 1, Recognises: isCoworkSession, Records: format.Documents(readCoworkSession)},
		},
	}
}

func isConversation(probe format.Probe) bool {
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
		case "message":
			identified = identified || c.Peek() == jsonl.KindObject
		}
	}
	// A result that is cut short may have lost its type or its session, which come late in it.
	if c.Err() != nil && (kind == "" && (timed || inSession && priced) || kind == "result" && (timed || identified)) {
		return true
	}
	switch kind {
	case "user", "assistant", "system", "attachment", "progress", "result", "stream_event":
		return inSession && identified
	case "summary", "file-history-snapshot":
		return identified
	case "queue-operation", "permission-mode", "mode", "last-prompt", "ai-title", "custom-title", "agent-name", "pr-link",
		"cost-state", "fork-context-ref", "call-started", "api-request", "api-request-shape", "api-request-blob", "api-request-route":
		return inSession
	}
	return false
}
