package grok

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/goccy/go-json"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

var errNoSession = errors.New("an update names no session")

// A record is one line of updates.jsonl.
type record struct {
	// Seconds is when the line was written, which a fork rewrites.
	Seconds json.RawMessage `json:"timestamp"`
	Params  struct {
		SessionID string `json:"sessionId"`
		Update    update `json:"update"`
		Meta      struct {
			EventID string  `json:"eventId"`
			Millis  float64 `json:"agentTimestampMs"`
		} `json:"_meta"`
	} `json:"params"`

	time transcript.Time
	// key is the same in every fork that repeats the record.
	key transcript.Key
}

// An update has the fields of every kind that matters. Those whose type depends on the kind stay raw.
type update struct {
	Kind    string          `json:"sessionUpdate"`
	Content json.RawMessage `json:"content"`
	Meta    struct {
		PromptIndex int64           `json:"promptIndex"`
		HostTurn    json.RawMessage `json:"hostTurn"`
		Hidden      bool            `json:"hideFromScrollback"`
		Tool        struct {
			Name string `json:"name"`
		} `json:"x.ai/tool"`
	} `json:"_meta"`

	ToolCallID string          `json:"toolCallId"`
	Title      string          `json:"title"`
	Status     json.RawMessage `json:"status"`
	Input      json.RawMessage `json:"rawInput"`
	Output     json.RawMessage `json:"rawOutput"`

	PromptID   string          `json:"prompt_id"`
	StopReason string          `json:"stop_reason"`
	Result     json.RawMessage `json:"agent_result"`
	Usage      *turnUsage      `json:"usage"`

	Child        string `json:"child_session_id"`
	ParentPrompt string `json:"parent_prompt_id"`
	SubagentType string `json:"subagent_type"`
	Description  string `json:"description"`

	TokensBefore int64 `json:"tokens_before"`
	RewindTo     int64 `json:"target_prompt_index"`
}

// A turnUsage is the sum of a turn's calls, in all and by model.
type turnUsage struct {
	usage
	ByModel map[string]usage `json:"modelUsage"`
}

type usage struct {
	// Input includes both cache counts.
	Input      int64 `json:"inputTokens"`
	Output     int64 `json:"outputTokens"`
	CacheRead  int64 `json:"cachedReadTokens"`
	CacheWrite int64 `json:"cacheCreationTokens"`
	Reasoning  int64 `json:"reasoningTokens"`

	Ticks       float64 `json:"costUsdTicks"`
	PartialCost bool    `json:"costIsPartial"`
	Incomplete  bool    `json:"usageIsIncomplete"`
}

// rows returns the usage by model. If that was not logged, all of it has no model.
func (u *turnUsage) rows() map[string]usage {
	if len(u.ByModel) == 0 {
		return map[string]usage{"": u.usage}
	}
	return u.ByModel
}

func (u *usage) tokens() transcript.Usage {
	return transcript.Usage{
		Input: max(0, u.Input-u.CacheRead-u.CacheWrite), CacheRead: u.CacheRead, CacheWrite5m: u.CacheWrite,
		Output: u.Output, Reasoning: min(u.Reasoning, u.Output),
	}
}

// cost returns the cost that xAI stated for all of the usage, or 0.
func (u *usage) cost() transcript.Money {
	const ticksPerDollar = 1e10
	if u.PartialCost || u.Incomplete {
		return 0
	}
	return format.Dollars(u.Ticks / ticksPerDollar)
}

// Decode implements [format.Parser].
func (*parser) Decode(c *jsonl.Cursor, r *record) error {
	if err := format.Decode(c, r); err != nil {
		return err
	}
	u, meta := &r.Params.Update, &r.Params.Meta
	if u.Kind != "" && r.Params.SessionID == "" {
		return errNoSession
	}
	millis := cmp.Or(meta.Millis, jsonl.NewCursor(r.Seconds).Float()*1000)
	if r.time = format.TimeOfMillis(millis); r.time == 0 && millis != 0 {
		c.NoteBadTime()
	}
	// An event's number starts again when a session is resumed, so its time is a part of the key.
	id := fmt.Appendf(nil, "%s@%d", meta.EventID, r.time)
	if meta.EventID == "" {
		id = fmt.Append(id, u.Kind, u.ToolCallID, u.PromptID, string(u.Status), textOf(u.Content))
	}
	r.key = transcript.KeyOf(id)
	if u.Usage == nil {
		return nil
	}
	for _, row := range u.Usage.rows() {
		if err := cmp.Or(format.CheckUsage(&transcript.Usage{Input: row.Input}), format.CheckUsage(new(row.tokens()))); err != nil {
			return err
		}
	}
	return nil
}

// textOf returns the text of a string, of a block of content, or of a list of blocks.
func textOf(content []byte) string {
	c := jsonl.NewCursor(content)
	switch c.Peek() {
	case jsonl.KindString:
		return c.String().String()
	case jsonl.KindArray:
		var texts []string
		for range c.Items() {
			if text := c.Field("content", "text").String().String(); text != "" {
				texts = append(texts, text)
			}
		}
		return strings.Join(texts, "\n")
	default:
		return c.Field("text").String().String()
	}
}
