package fold

import (
	"cmp"
	"slices"
	"strings"

	"github.com/convo/convo/parse/internal/agents/claude/record"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

func (c *conversation) displayPrompt(r *record.Record, m *record.Message) {
	var typed []string
	type labelled struct{ label, text string }
	var injected []labelled
	for i := range m.Blocks {
		switch b := &m.Blocks[i]; {
		case b.Kind == record.BlockImage:
			typed = append(typed, record.ImageMark)
		case b.Kind != record.BlockText:
		case record.IsContext(record.ClientLabel(b.Text)):
			context, rest := record.SplitContext(b.Text)
			if len(context) > 0 {
				injected = append(injected, labelled{record.ClientLabel(b.Text), record.WithoutTags(string(context))})
			}
			if len(rest) > 0 {
				typed = append(typed, string(rest))
			}
		case record.IsCommand(b.Text):
			typed = append(typed, string(record.TypedCommand(b.Text.Bytes())))
		default:
			typed = append(typed, b.Text.String())
		}
	}
	c.thread.Note(r.Time, transcript.MessagePrompt, "", strings.Join(typed, "\n"))
	for _, context := range injected {
		c.thread.Note(r.Time, transcript.MessageInjected, context.label, context.text)
	}
}

// A taskList holds changes to the agent's to-do list until their tool uses have succeeded.
type taskList map[transcript.Key]taskChange

type taskChange struct {
	tool      string
	arguments []byte
	TaskID    string `json:"taskId"`
	Subject   string `json:"subject"`
	Status    string `json:"status"`
}

func (c *conversation) planTasks(use *record.Block) {
	change := taskChange{tool: string(use.Name), arguments: []byte(use.Whole)}
	if record.BucketOf(change.tool) != transcript.BucketTask || format.Unmarshal(change.arguments, &change) != nil {
		return
	}
	if c.tasks == nil {
		c.tasks = taskList{}
	}
	c.tasks[use.Key] = change
}

func (c *conversation) confirmTask(result *record.Block, createdID []byte) {
	t, change := c.thread, c.tasks[result.Key]
	delete(c.tasks, result.Key)
	if result.Failed {
		return
	}
	switch change.tool {
	case "TodoWrite":
		t.SetTodos(change.arguments)
	case "TaskCreate":
		// Where the client kept no copy of the result, its text is "Task #3 created ...".
		_, numbered, _ := strings.Cut(result.Whole, "#")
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
