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

	// Title is in a line of its own before the header, or in the header. Source says who chose it.
	Title  word `json:"title"`
	Source word `json:"source"`
	// Agent, Task and SystemPrompt describe a subagent, in its session_init entry.
	Agent        word            `json:"agent"`
	Task         word            `json:"task"`
	SystemPrompt json.RawMessage `json:"systemPrompt"`
	// Method is how a compaction was made.
	Method word `json:"method"`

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
	Duration      *float64 `json:"duration"`
	Provider      word     `json:"provider"`

	// Attribution and Provenance mark a user message that no person typed.
	Attribution word            `json:"attribution"`
	Provenance  json.RawMessage `json:"provenance"`
	Run         struct {
		ID word `json:"runId"`
	} `json:"__openclaw"`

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

// A word is a field that only some agents write. Another may have a field of that name and of any
// type, which reads as empty.
type word string

func (w *word) UnmarshalJSON(data []byte) error {
	*w = word(jsonl.NewCursor(data).String().String())
	return nil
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
	if logged := cmp.Or(m.DurationMS, m.Duration); logged != nil {
		return format.ElapsedMillis(logged)
	}
	return transcript.Between(start, end)
}

// loggedID returns the whole key of the entry.
func (e *entry) loggedID() string { return e.ID + "@" + e.Timestamp }
