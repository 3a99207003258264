package pi

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/goccy/go-json"

	"github.com/convo/convo/parse/internal/arguments"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// An entry is one line of a session. It has the fields of every type that matters.
type entry struct {
	Type string `json:"type"`
	// ID and ParentID are missing in version 1, which is a plain list.
	ID        string  `json:"id"`
	ParentID  string  `json:"parentId"`
	Timestamp string  `json:"timestamp"`
	Message   message `json:"message"`

	CWD           string `json:"cwd"`
	ParentSession string `json:"parentSession"`
	BranchedFrom  string `json:"branchedFrom"`

	ModelID       string `json:"modelId"`
	Model         string `json:"model"`
	ThinkingLevel string `json:"thinkingLevel"`
	Usage         usage  `json:"usage"`

	Summary        string `json:"summary"`
	TokensBefore   int64  `json:"tokensBefore"`
	FirstKeptID    string `json:"firstKeptEntryId"`
	FirstKeptIndex int    `json:"firstKeptEntryIndex"`
	FromID         string `json:"fromId"`
	TargetID       string `json:"targetId"`

	Name       string  `json:"name"`
	CustomType string  `json:"customType"`
	Content    content `json:"content"`

	time transcript.Time
	// key is the same in every fork that repeats the entry.
	key transcript.Key
}

type message struct {
	Role      string  `json:"role"`
	Content   content `json:"content"`
	Timestamp float64 `json:"timestamp"`

	// Model is the one that was asked for, and ResponseModel the one that answered, if that is another.
	Model         string   `json:"model"`
	ResponseModel string   `json:"responseModel"`
	ThinkingLevel string   `json:"thinkingLevel"`
	Usage         usage    `json:"usage"`
	StopReason    string   `json:"stopReason"`
	ErrorMessage  string   `json:"errorMessage"`
	DurationMS    *float64 `json:"durationMs"`

	ToolCallID string  `json:"toolCallId"`
	ToolName   string  `json:"toolName"`
	IsError    bool    `json:"isError"`
	Details    details `json:"details"`

	Command    string `json:"command"`
	Output     string `json:"output"`
	Excluded   bool   `json:"excludeFromContext"`
	CustomType string `json:"customType"`

	// A section that is removed is null, which reads as empty.
	Sections     map[string]string `json:"sections"`
	ToolsAdded   []toolDefinition  `json:"toolsAdded"`
	ToolsRemoved []toolDefinition  `json:"toolsRemoved"`
}

type usage struct {
	Input        int64 `json:"input"`
	Output       int64 `json:"output"`
	CacheRead    int64 `json:"cacheRead"`
	CacheWrite   int64 `json:"cacheWrite"`
	CacheWrite1h int64 `json:"cacheWrite1h"`
	Reasoning    int64 `json:"reasoning"`
	Cost         cost  `json:"cost"`
}

// A cost is in dollars.
type cost float64

// UnmarshalJSON reads pi's cost by kind of token, or the plain number that extensions write.
func (c *cost) UnmarshalJSON(data []byte) error {
	if len(data) == 0 || data[0] != '{' {
		return format.Unmarshal(data, (*float64)(c))
	}
	var byKind struct {
		Total float64 `json:"total"`
	}
	err := format.Unmarshal(data, &byKind)
	*c = cost(byKind.Total)
	return err
}

// tokens takes the one-hour writes out of all writes, of which pi logs them as a part. Input is the
// prompt less the cached tokens, which earlier releases let fall below zero.
func (u *usage) tokens() transcript.Usage {
	return transcript.Usage{
		Input:        max(0, u.Input),
		CacheRead:    u.CacheRead,
		CacheWrite5m: max(0, u.CacheWrite-u.CacheWrite1h),
		CacheWrite1h: u.CacheWrite1h,
		Output:       u.Output,
		Reasoning:    min(u.Reasoning, u.Output),
	}
}

func (u *usage) check() error {
	return format.CheckUsage(&transcript.Usage{
		Input: max(0, u.Input), CacheRead: u.CacheRead, CacheWrite5m: u.CacheWrite, CacheWrite1h: u.CacheWrite1h,
		Output: u.Output, Reasoning: u.Reasoning,
	})
}

type content []block

type block struct {
	Type      string          `json:"type"`
	Text      string          `json:"text"`
	Thinking  string          `json:"thinking"`
	ID        string          `json:"id"`
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
}

// UnmarshalJSON reads a list of blocks, or a string as one block of text.
func (c *content) UnmarshalJSON(data []byte) error {
	if len(data) > 0 && data[0] == '"' {
		*c = content{{Type: "text"}}
		return format.Unmarshal(data, &(*c)[0].Text)
	}
	return format.Unmarshal(data, (*[]block)(c))
}

func (c content) text() string {
	var texts []string
	for i := range c {
		if c[i].Type == "text" {
			texts = append(texts, c[i].Text)
		}
	}
	return strings.Join(texts, "\n")
}

// imageBytes returns what the images weigh in a prompt.
func (c content) imageBytes() int {
	size := 0
	for i := range c {
		if c[i].Type == "image" {
			size += transcript.ImageBytes
		}
	}
	return size
}

type toolDefinition struct {
	name string
	size int
}

func (d *toolDefinition) UnmarshalJSON(data []byte) error {
	var named struct {
		Name string `json:"name"`
	}
	err := format.Unmarshal(data, &named)
	*d = toolDefinition{name: named.Name, size: arguments.Size(data)}
	return err
}

// Decode implements [format.Parser].
func (*parser) Decode(c *jsonl.Cursor, e *entry) error {
	if err := format.Decode(c, e); err != nil {
		return err
	}
	if e.time = format.Timestamp(e.Timestamp).Time(); e.time == 0 && e.Timestamp != "" {
		c.NoteBadTime()
	}
	e.time = cmp.Or(e.time, e.Message.began())
	// Ids are too short to be unique in a whole home. Where there is none, the content stands in.
	name := e.ID
	if name == "" {
		m, u := &e.Message, &e.Message.Usage
		// Keys are stored, so this spelling never changes.
		name = fmt.Sprintf("%s%s%v {%d %d %d %d %d %d {%v}}%s%s", e.Type, m.Role, m.Timestamp,
			u.Input, u.Output, u.CacheRead, u.CacheWrite, u.CacheWrite1h, u.Reasoning, u.Cost, m.Content.text(), e.Summary)
	}
	e.key = transcript.KeyOf([]byte(name + "@" + e.Timestamp))
	return cmp.Or(e.Usage.check(), e.Message.Usage.check())
}

// began returns when a request was made, which is before its entry was written.
func (m *message) began() transcript.Time { return format.TimeOfMillis(m.Timestamp) }

// elapsed returns how long the message took as logged, or else the time from start to end.
func (m *message) elapsed(start, end transcript.Time) transcript.Elapsed {
	if m.DurationMS == nil {
		return transcript.Between(start, end)
	}
	return format.ElapsedMillis(m.DurationMS)
}

// loggedID returns the whole key of the entry.
func (e *entry) loggedID() string { return e.ID + "@" + e.Timestamp }
