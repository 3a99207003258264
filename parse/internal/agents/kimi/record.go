package kimi

import (
	json "github.com/goccy/go-json"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// isWire knows the first line. It also knows a call, for a file that has lost that line.
func isWire(p format.Probe) bool {
	switch format.TextField(p.Record, "type") {
	case "metadata":
		return format.HasField(p.Record, "protocol_version") && format.HasField(p.Record, "created_at")
	case "usage.record":
		return format.HasField(jsonl.NewCursor(p.Record).Field("usage").Raw(), "inputOther")
	}
	return false
}

// A record is a line of Kimi Code's wire.jsonl. Each type has a few of the fields.
type record struct {
	Type      string  `json:"type"`
	Time      float64 `json:"time"`
	AgentID   string  `json:"agentId"`
	CreatedAt float64 `json:"created_at"`

	ProfileName  string `json:"profileName"`
	SystemPrompt string `json:"systemPrompt"`
	Environment  struct {
		CWD string `json:"cwd"`
	} `json:"environmentDisclosure"`
	Tools []json.RawMessage `json:"tools"`

	Input   content `json:"input"`
	Origin  origin  `json:"origin"`
	Message struct {
		Role    string  `json:"role"`
		Content content `json:"content"`
		Origin  origin  `json:"origin"`
	} `json:"message"`

	Kind       string    `json:"kind"`
	Model      string    `json:"model"`
	Effort     string    `json:"thinkingEffort"`
	Usage      usage     `json:"usage"`
	UsageScope string    `json:"usageScope"`
	Event      loopEvent `json:"event"`

	SubagentID   string `json:"subagentId"`
	SubagentName string `json:"subagentName"`
	ToolCallID   string `json:"parentToolCallId"`
	Description  string `json:"description"`

	Source         string  `json:"source"`
	Summary        content `json:"summary"`
	ContextSummary content `json:"contextSummary"`
	TokensBefore   int64   `json:"tokensBefore"`
	Count          int     `json:"count"`

	Reason       string `json:"reason"`
	StatusCode   int    `json:"statusCode"`
	ErrorMessage string `json:"errorMessage"`
	// Error is an object or a string.
	Error json.RawMessage `json:"error"`
}

type origin struct {
	Kind    string `json:"kind"`
	Variant string `json:"variant"`
	Trigger string `json:"trigger"`
}

// isTyped reports whether a person sent a message. A skill that the model called is not.
func (o origin) isTyped() bool {
	return o.Kind == "" || o.Kind == "user" || o.Kind == "plugin_command" || o.Kind == "skill_activation" && o.Trigger != "model-tool"
}

type usage struct {
	Input      int64 `json:"inputOther"`
	Output     int64 `json:"output"`
	CacheRead  int64 `json:"inputCacheRead"`
	CacheWrite int64 `json:"inputCacheCreation"`
}

// tokens takes uncached input as 0 where the client, which finds it by subtraction, left it negative.
func (u usage) tokens() transcript.Usage {
	return transcript.Usage{Input: max(0, u.Input), Output: u.Output, CacheRead: u.CacheRead, CacheWrite5m: u.CacheWrite}
}

type loopEvent struct {
	Type       string          `json:"type"`
	UUID       string          `json:"uuid"`
	Part       content         `json:"part"`
	ToolCallID string          `json:"toolCallId"`
	Name       string          `json:"name"`
	Arguments  json.RawMessage `json:"args"`
	ParentUUID string          `json:"parentUuid"`
	Result     struct {
		Output   content  `json:"output"`
		Note     string   `json:"note"`
		IsError  bool     `json:"isError"`
		Duration *float64 `json:"durationMs"`
	} `json:"result"`
	FinishReason string `json:"finishReason"`
}

// Decode implements [format.Parser]. Other types of record give the same names to other things.
func (*parser) Decode(c *jsonl.Cursor, r *record) error {
	switch string(c.Field("type").Word()) {
	case "metadata", "profile.bind", "config.update", "llm.tools_snapshot", "llm.request", "usage.record", "forked",
		"turn.prompt", "turn.step.retrying", "turn.cancel", "turn.ended", "subagent.spawned", "subagent.completed", "subagent.failed",
		"context.append_message", "context.append_loop_event", "context.apply_compaction", "context.undo", "context.clear",
		"full_compaction.begin":
	default:
		*r = record{}
		c.Skip()
		return nil
	}
	if err := format.Decode(c, r); err != nil {
		return err
	}
	if r.Time != 0 && format.TimeOfMillis(r.Time) == 0 {
		c.NoteBadTime()
	}
	tokens := r.Usage.tokens()
	return format.CheckUsage(&tokens)
}
