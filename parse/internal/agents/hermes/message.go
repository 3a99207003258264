package hermes

import (
	"bytes"
	"database/sql"
	"fmt"
	"strings"

	"github.com/goccy/go-json"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/internal/sqlite"
	"github.com/convo/convo/parse/transcript"
)

// A message is one row of the messages table.
type message struct {
	role, text, reasoning string
	// toolCalls is a JSON list. A tool's result has the id of its call, and the tool's name.
	toolCalls, callID, toolName string
	finish                      string
	time                        transcript.Time
	// inactive is true for a message that was undone, or that was compacted in place.
	inactive, compacted bool
}

type toolCall struct {
	ID       string `json:"id"`
	Function struct {
		Name string `json:"name"`
		// Arguments is an object, or a string that holds one.
		Arguments json.RawMessage `json:"arguments"`
	} `json:"function"`
}

func (d *database) eachMessage(r *row, visit func(*message)) error {
	var (
		m       message
		content sql.RawBytes
		seconds float64
	)
	text := func(column string) string { return d.tables.Text(tableMessages, column) }
	inactive := "0"
	if d.tables.Has(tableMessages, "active") {
		inactive = "active IS 0"
	}
	columns := []sqlite.Column{
		{Expression: text("role"), Into: &m.role},
		{Expression: "CAST(content AS BLOB)", Into: &content},
		{Expression: text("reasoning"), Into: &m.reasoning},
		{Expression: text("tool_calls"), Into: &m.toolCalls},
		{Expression: text("tool_call_id"), Into: &m.callID},
		{Expression: text("tool_name"), Into: &m.toolName},
		{Expression: text("finish_reason"), Into: &m.finish},
		{Expression: d.tables.Real(tableMessages, "timestamp"), Into: &seconds},
		{Expression: inactive, Into: &m.inactive},
		{Expression: d.tables.Integer(tableMessages, "compacted") + " != 0", Into: &m.compacted},
	}
	return d.db.Select(columns, sqlite.Ask("messages WHERE session_id = ? ORDER BY rowid", r.id), func() error {
		m.text, m.time = textOf(content), timeOf(seconds)
		visit(&m)
		return nil
	})
}

// textOf returns a message's text. One with images is stored as a marked list of blocks.
func textOf(content []byte) string {
	blocks, isList := bytes.CutPrefix(content, []byte("\x00json:"))
	if !isList {
		return string(content)
	}
	var texts []string
	c := jsonl.NewCursor(blocks)
	for range c.Items() {
		if text := format.TextField(c.Raw(), "text"); text != "" {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n")
}

func (m *message) isSummary() bool {
	return m.role != "tool" && (strings.HasPrefix(m.text, "[CONTEXT COMPACTION") || strings.HasPrefix(m.text, "[CONTEXT SUMMARY]"))
}

func (m *message) calls() (calls []toolCall, err error) {
	if m.toolCalls != "" {
		err = format.Unmarshal([]byte(m.toolCalls), &calls)
	}
	return calls, err
}

// fingerprint is the same in every copy of a message. A compaction may shorten a tool's arguments, so
// a message with tools is known by their ids.
func (m *message) fingerprint() transcript.Key {
	id := []byte(m.role + "\x00" + m.text)
	calls, _ := m.calls() // a damaged list is warned of where its tools are added
	for _, call := range calls {
		id = fmt.Append(id, "\x00", call.ID, call.Function.Name)
	}
	return transcript.KeyOf(id)
}

// copies tells the messages that a fork or a compaction wrote again. Such a copy has a new id, and may
// have a new time. Copies stand together: at the start of a row, and after a summary.
type copies struct {
	seen map[transcript.Key]originals
	// repeated counts each message of the current run of copies. It is nil outside of one.
	repeated map[transcript.Key]int
}

// originals are the messages of one fingerprint that were no copies.
type originals struct {
	count  int
	latest transcript.Time
}

// expect says that a run of copies may begin.
func (c *copies) expect() { c.repeated = map[transcript.Key]int{} }

// isCopy reports whether a prompt, a reply or a summary was seen before, and remembers it if not.
func (c *copies) isCopy(m *message) bool {
	key := m.fingerprint()
	earlier := c.seen[key]
	inRun := c.repeated != nil && c.repeated[key] < earlier.count
	isCopy := inRun || earlier.count > 0 && (m.time <= earlier.latest || m.isSummary())
	switch {
	case m.isSummary():
		c.expect()
	case !isCopy:
		c.repeated = nil
	case c.repeated != nil:
		c.repeated[key]++
	}
	if !isCopy {
		c.seen[key] = originals{count: earlier.count + 1, latest: m.time}
	}
	return isCopy
}
