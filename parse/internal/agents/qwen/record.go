package qwen

import (
	"cmp"
	"strings"

	json "github.com/goccy/go-json"

	"github.com/convo/convo/parse/internal/dialects/gemini"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// isSession tells a line by what Claude Code's lines, which have the same envelope, never hold.
func isSession(p format.Probe) bool {
	return hasEnvelope(p.Record) &&
		(format.HasField(p.Record, "systemPayload") || jsonl.NewCursor(p.Record).Field("message", "parts").Peek() == jsonl.KindArray)
}

func hasEnvelope(line []byte) bool {
	return format.HasField(line, "uuid") && format.HasField(line, "sessionId") &&
		jsonl.NewCursor(line).Field("message", "content").Raw() == nil
}

// A record is a line of a session's file, or of a subagent's.
type record struct {
	UUID       string           `json:"uuid"`
	ParentUUID string           `json:"parentUuid"`
	SessionID  string           `json:"sessionId"`
	Timestamp  format.Timestamp `json:"timestamp"`
	Type       string           `json:"type"`
	Subtype    string           `json:"subtype"`
	CWD        string           `json:"cwd"`
	Version    string           `json:"version"`
	Branch     string           `json:"gitBranch"`
	ForkedFrom struct {
		SessionID string `json:"sessionId"`
	} `json:"forkedFrom"`

	IsSidechain bool   `json:"isSidechain"`
	AgentID     string `json:"agentId"`
	AgentName   string `json:"agentName"`

	Model   string `json:"model"`
	Message struct {
		Parts gemini.Content `json:"parts"`
	} `json:"message"`
	Usage      *messageUsage `json:"usageMetadata"`
	Window     int64         `json:"contextWindowSize"`
	ToolResult struct {
		CallID   string   `json:"callId"`
		Status   string   `json:"status"`
		Duration *float64 `json:"durationMs"`
	} `json:"toolCallResult"`

	// The shape of a payload depends on the subtype, so only the known ones are decoded.
	RawPayload json.RawMessage `json:"systemPayload"`
	payload    payload
}

type payload struct {
	Event event `json:"uiEvent"`
	Info  struct {
		Before  int64  `json:"originalTokenCount"`
		Trigger string `json:"triggerReason"`
	} `json:"info"`
	History []struct {
		Parts gemini.Content `json:"parts"`
	} `json:"compressedHistory"`
	Title       string `json:"customTitle"`
	TitleSource string `json:"titleSource"`
}

type messageUsage struct {
	Prompt     int64 `json:"promptTokenCount"`
	Cached     int64 `json:"cachedContentTokenCount"`
	Candidates int64 `json:"candidatesTokenCount"`
	Thoughts   int64 `json:"thoughtsTokenCount"`
	Total      int64 `json:"totalTokenCount"`
}

func (u *messageUsage) tokens() *gemini.Tokens {
	if u == nil {
		return &gemini.Tokens{}
	}
	return tokensOf(u.Prompt, u.Cached, u.Candidates, u.Thoughts, u.Total)
}

// tokensOf takes thoughts to be inside the output, unless a total shows otherwise.
func tokensOf(input, cached, output, thoughts, total int64) *gemini.Tokens {
	return &gemini.Tokens{Input: input, Cached: cached, Output: output, Thoughts: thoughts, Total: cmp.Or(total, input+output)}
}

// An event is the client's telemetry of one call, one tool use or one failed request.
type event struct {
	Name     string   `json:"event.name"`
	PromptID string   `json:"prompt_id"`
	Duration *float64 `json:"duration_ms"`

	Model    string `json:"model"`
	Input    int64  `json:"input_token_count"`
	Cached   int64  `json:"cached_content_token_count"`
	Output   int64  `json:"output_token_count"`
	Thoughts int64  `json:"thoughts_token_count"`
	Total    int64  `json:"total_token_count"`

	SubagentID   string `json:"subagent_id"`
	SubagentName string `json:"subagent_name"`

	CallID    string          `json:"call_id"`
	Function  string          `json:"function_name"`
	Arguments json.RawMessage `json:"function_args"`
	Status    string          `json:"status"`
	Decision  string          `json:"decision"`
	Length    int             `json:"content_length"`

	// StatusCode is a number or a string.
	StatusCode json.RawMessage `json:"status_code"`
	ErrorType  string          `json:"error_type"`
	Error      string          `json:"error"`
	Message    string          `json:"error_message"`
}

func (e *event) tokens() *gemini.Tokens {
	return tokensOf(e.Input, e.Cached, e.Output, e.Thoughts, e.Total)
}

var mainPrompt = format.Pattern(`########\d+$|^[0-9a-f]*$`)

// origin says what a call was for and, if a subagent made it, which. A subagent's prompt ids are
// SESSION#NAME#ROUND. The agents that keep the client's memory have such ids too, but are no subagents.
func (e *event) origin() (purpose transcript.Purpose, subagent string) {
	switch fields := strings.Split(e.PromptID, "#"); {
	case strings.HasPrefix(e.PromptID, "compress-"):
		return transcript.PurposeCompaction, ""
	case mainPrompt().MatchString(e.PromptID):
		return transcript.PurposeWork, ""
	case len(fields) == 3 && fields[1] != "" && !strings.HasPrefix(fields[1], "managed-"):
		return transcript.PurposeWork, cmp.Or(e.SubagentID, fields[1])
	default:
		return transcript.PurposeOther, ""
	}
}

// Decode implements [format.Parser].
func (*parser) Decode(c *jsonl.Cursor, r *record) error {
	if err := format.Decode(c, r); err != nil {
		return err
	}
	if r.Timestamp.IsBad() {
		c.NoteBadTime()
	}
	if len(r.RawPayload) > 0 && (r.Subtype == "ui_telemetry" || r.Subtype == "chat_compression" || r.Subtype == "custom_title") {
		if err := format.Unmarshal(r.RawPayload, &r.payload); err != nil {
			return err
		}
	}
	return cmp.Or(r.Usage.tokens().Check(), r.payload.Event.tokens().Check())
}

func (r *record) key() transcript.Key {
	return transcript.KeyOf([]byte(cmp.Or(r.UUID, r.Type+string(r.Timestamp))))
}
