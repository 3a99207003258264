package copilot

import (
	"cmp"
	"strings"

	json "github.com/goccy/go-json"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// isEvent knows the events with which a session's file or a run's saved output may begin. The chat
// in VS Code keeps transcripts with the same events, and is told from the CLI by its version field.
func isEvent(p format.Probe) bool {
	switch format.TextField(p.Record, "type") {
	case "session.start":
		data := jsonl.NewCursor(p.Record).Field("data").Raw()
		return format.HasField(data, "sessionId") && !format.HasField(data, "vscodeVersion")
	case "session.resume", "session.usage_record", "session.shutdown", "session.tools_updated", "session.mcp_servers_loaded":
		return format.HasField(p.Record, "data") && format.HasField(p.Record, "parentId")
	case "user.message":
		return format.HasField(jsonl.NewCursor(p.Record).Field("data").Raw(), "transformedContent")
	}
	return false
}

// An event is a line of events.jsonl, or of the output of --output-format json.
type event struct {
	Type      string           `json:"type"`
	ID        string           `json:"id"`
	Timestamp format.Timestamp `json:"timestamp"`
	AgentID   string           `json:"agentId"`
	Data      eventData        `json:"data"`
	// SessionID is set in the last line of saved output.
	SessionID string `json:"sessionId"`
}

// eventData has the fields of all the types of event that are read.
type eventData struct {
	SessionID     string `json:"sessionId"`
	Version       string `json:"copilotVersion"`
	SelectedModel string `json:"selectedModel"`
	NewModel      string `json:"newModel"`
	Effort        string `json:"reasoningEffort"`
	Context       place  `json:"context"`
	place

	Content      string          `json:"content"`
	Transformed  string          `json:"transformedContent"`
	Source       string          `json:"source"`
	Continuation bool            `json:"isAutopilotContinuation"`
	Model        string          `json:"model"`
	Reasoning    string          `json:"reasoningText"`
	OutputTokens *int64          `json:"outputTokens"`
	CallID       string          `json:"apiCallId"`
	Requests     []toolRequest   `json:"toolRequests"`
	Usage        callUsage       `json:"usage"`
	ParentTool   string          `json:"parentToolCallId"`
	AgentName    string          `json:"agentName"`
	Error        json.RawMessage `json:"error"`

	ToolCallID string          `json:"toolCallId"`
	ToolName   string          `json:"toolName"`
	Arguments  json.RawMessage `json:"arguments"`
	MCPServer  string          `json:"mcpServerName"`
	Success    bool            `json:"success"`
	Result     struct {
		Content string `json:"content"`
	} `json:"result"`
	Shell *struct {
		ExitCode int64 `json:"exitCode"`
	} `json:"shellExecution"`

	Summary    string           `json:"summaryContent"`
	Trigger    string           `json:"trigger"`
	TokenLimit int64            `json:"tokenLimit"`
	Compaction *compactionUsage `json:"compactionTokensUsed"`

	Models     map[string]modelMetrics `json:"modelMetrics"`
	InfoType   string                  `json:"infoType"`
	ErrorType  string                  `json:"errorType"`
	Message    string                  `json:"message"`
	StatusCode int                     `json:"statusCode"`
}

type place struct {
	CWD        string `json:"cwd"`
	Branch     string `json:"branch"`
	Repository string `json:"repository"`
}

type toolRequest struct {
	ID        string          `json:"toolCallId"`
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
}

type compactionUsage struct {
	callUsage
	// Early releases have these names for the counts.
	OldInput  int64 `json:"input"`
	OldCached int64 `json:"cachedInput"`
	OldOutput int64 `json:"output"`
}

type modelMetrics struct {
	Requests struct {
		Count int64 `json:"count"`
	} `json:"requests"`
	Usage   counts  `json:"usage"`
	NanoAIU float64 `json:"totalNanoAiu"`
}

// Decode implements [format.Parser]. Other types of event give the same names to other things.
func (*parser) Decode(c *jsonl.Cursor, e *event) error {
	switch string(c.Field("type").Word()) {
	case "session.start", "session.resume", "session.shutdown", "session.model_change", "session.context_changed", "session.info",
		"session.error", "session.usage_record", "session.compaction_complete", "user.message", "system.message", "assistant.message",
		"tool.execution_start", "tool.execution_complete", "subagent.started", "subagent.completed", "subagent.failed", "abort", "result":
	default:
		*e = event{}
		c.Skip()
		return nil
	}
	if err := format.Decode(c, e); err != nil {
		return err
	}
	if e.Timestamp.IsBad() {
		c.NoteBadTime()
	}
	return e.Data.check()
}

func (d *eventData) check() error {
	err := d.Usage.check()
	if used := d.Compaction; used != nil {
		used.counts = cmp.Or(used.counts, counts{Input: used.OldInput, CacheRead: used.OldCached, Output: used.OldOutput})
		err = cmp.Or(err, used.check())
	}
	if d.OutputTokens != nil {
		err = cmp.Or(err, counts{Output: *d.OutputTokens}.check())
	}
	for _, m := range d.Models {
		err = cmp.Or(err, m.Usage.check())
	}
	return err
}

// key is the same in a fork's copy of the event.
func (e *event) key(part ...string) transcript.Key {
	return transcript.KeyOf([]byte(cmp.Or(e.ID, e.Type+string(e.Timestamp)) + strings.Join(part, " ")))
}
