package claude

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	json "github.com/goccy/go-json"

	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// show keeps a message with its whole text, if the source is being read for display.
func (p *parser) show(c *conversation, r *record, m transcript.Message, text jsonl.String) {
	if p.detail {
		m.Text = text.String()
		c.display(r, m)
	}
}

func (c *conversation) display(r *record, m transcript.Message) {
	m.Time, m.Turn = r.time, c.turnIndex()
	c.thread.Messages = append(c.thread.Messages, c.kept(m))
}

// note returns a message that belongs to no call and no tool use.
func note(kind transcript.MessageKind, name, text string) transcript.Message {
	return transcript.Message{Kind: kind, Name: name, Text: text, Call: transcript.None, Tool: transcript.None}
}

func (c *conversation) displayPrompt(r *record, m *message) {
	var typed []string
	var injected []transcript.Message
	for i := range m.blocks {
		switch b := &m.blocks[i]; {
		case b.kind == blockImage:
			typed = append(typed, imageMark)
		case b.kind != blockText:
		case accompanies(clientLabel(b.text)):
			context, rest := splitContext(b.text)
			if len(context) > 0 {
				injected = append(injected, note(transcript.MessageInjected, clientLabel(b.text), withoutTags(string(context))))
			}
			if len(rest) > 0 {
				typed = append(typed, string(rest))
			}
		case isCommand(b.text):
			typed = append(typed, string(typedCommand(b.text.Bytes())))
		default:
			typed = append(typed, b.text.String())
		}
	}
	c.display(r, note(transcript.MessagePrompt, "", strings.Join(typed, "\n")))
	for _, m := range injected {
		c.display(r, m)
	}
}

func compactJSON(raw []byte) string {
	var compact bytes.Buffer
	if err := json.Compact(&compact, raw); err != nil {
		compact = *bytes.NewBuffer(raw)
	}
	return strings.ToValidUTF8(compact.String(), "\uFFFD")
}

// A taskList holds changes to the agent's to-do list until their tool uses have succeeded.
type taskList map[transcript.Key]taskChange

type taskChange struct {
	tool    string
	TaskID  string `json:"taskId"`
	Subject string `json:"subject"`
	Status  string `json:"status"`
	Todos   []struct {
		ID      string `json:"id"`
		Content string `json:"content"`
		Status  string `json:"status"`
	} `json:"todos"`
}

func (c *conversation) planTasks(use *block) {
	change := taskChange{tool: string(use.name)}
	if bucketOf(change.tool) != transcript.BucketTask || json.Unmarshal([]byte(use.whole), &change) != nil {
		return
	}
	if c.tasks == nil {
		c.tasks = taskList{}
	}
	c.tasks[use.key] = change
}

func (c *conversation) confirmTask(result *block, createdID []byte) {
	t, change := c.thread, c.tasks[result.key]
	delete(c.tasks, result.key)
	if result.failed {
		return
	}
	switch change.tool {
	case "TodoWrite":
		t.Tasks = nil
		for i, todo := range change.Todos {
			t.Tasks = append(t.Tasks, transcript.Task{ID: cmp.Or(todo.ID, strconv.Itoa(i+1)), Subject: todo.Content, Status: todo.Status})
		}
	case "TaskCreate":
		// Where the client kept no copy of the result, its text is "Task #3 created ...".
		_, numbered, _ := strings.Cut(result.whole, "#")
		stated, _, _ := strings.Cut(numbered, " ")
		t.Tasks = append(t.Tasks, transcript.Task{ID: cmp.Or(string(createdID), stated), Subject: change.Subject, Status: "pending"})
	case "TaskUpdate":
		c.updateTask(&change)
	}
}

func (c *conversation) updateTask(change *taskChange) {
	t := c.thread
	for i, task := range slices.Backward(t.Tasks) {
		switch {
		case task.ID != change.TaskID:
			continue
		case change.Status == "deleted":
			t.Tasks = slices.Delete(t.Tasks, i, i+1)
		default:
			t.Tasks[i].Subject, t.Tasks[i].Status = cmp.Or(change.Subject, task.Subject), cmp.Or(change.Status, task.Status)
		}
		return
	}
}
