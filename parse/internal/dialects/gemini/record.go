// Package gemini reads the session files of Gemini CLI, which early releases of Qwen Code wrote too.
// It also has the message parts and token counts of Gemini's API, which Qwen Code still logs.
//
// A session is one JSON document or, in newer releases, a header line followed by messages and edits.
// The edits are not replayed: they take out calls that were rewound or compressed, and those were billed.
package gemini

import (
	"bytes"

	json "github.com/goccy/go-json"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
)

// Format returns the format of the sessions that an agent writes in this dialect.
func Format(w format.Writer) format.Format {
	return w.Writes("gemini", format.Format{Name: w.Agent + "-chat", Version: 1, Recognises: recognises, Records: sessionRecords(w)})
}

var projectHash = format.Pattern(`"projectHash":\s*"[0-9a-f]{64}"`)

// recognises knows a header. It also knows a call, for a file that has lost its first line.
func recognises(p format.Probe) bool {
	if p.Record == nil {
		return bytes.Contains(p.Head, []byte(`"sessionId"`)) && projectHash().Match(p.Head)
	}
	if format.HasField(p.Record, "projectHash") {
		return format.HasField(p.Record, "sessionId")
	}
	return format.TextField(p.Record, "type") == "gemini" && format.HasField(p.Record, "tokens")
}

// A record is a header, a whole document, a message or an edit.
type record struct {
	header
	message
	Set      *header `json:"$set"`
	RewindTo string  `json:"$rewindTo"`
}

type header struct {
	SessionID   string           `json:"sessionId"`
	ProjectHash string           `json:"projectHash"`
	StartTime   format.Timestamp `json:"startTime"`
	Kind        string           `json:"kind"`
	Summary     string           `json:"summary"`
	Directories []string         `json:"directories"`
	Messages    []message        `json:"messages"`
}

type message struct {
	ID        string           `json:"id"`
	Timestamp format.Timestamp `json:"timestamp"`
	Type      string           `json:"type"`
	Content   Content          `json:"content"`
	// Display is what was typed, where Content also holds the files that it named.
	Display   Content    `json:"displayContent"`
	Model     string     `json:"model"`
	Tokens    *Tokens    `json:"tokens"`
	Thoughts  []thought  `json:"thoughts"`
	ToolCalls []toolCall `json:"toolCalls"`
}

type thought struct {
	Subject     string `json:"subject"`
	Description string `json:"description"`
}

type toolCall struct {
	ID        string           `json:"id"`
	Name      string           `json:"name"`
	Arguments json.RawMessage  `json:"args"`
	Status    string           `json:"status"`
	Result    Content          `json:"result"`
	Timestamp format.Timestamp `json:"timestamp"`
	// AgentID is the session ID of the subagent that the tool started.
	AgentID string `json:"agentId"`
}

// Decode implements [format.Parser].
func (*parser) Decode(c *jsonl.Cursor, r *record) error {
	if err := format.Decode(c, r); err != nil {
		return err
	}
	if r.Timestamp.IsBad() {
		c.NoteBadTime()
	}
	for i := range r.Messages {
		if r.Messages[i].Timestamp.IsBad() {
			c.NoteBadTime()
		}
	}
	return nil
}
