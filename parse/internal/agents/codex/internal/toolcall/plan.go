package toolcall

import (
	"bytes"
	"strconv"

	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

func appendTask(tasks []transcript.Task, subject, status string) []transcript.Task {
	return append(tasks, transcript.Task{ID: strconv.Itoa(len(tasks) + 1), Subject: subject, Status: status})
}

// PlanOfArguments reads {"plan": [{"step", "status"}]}. Each call restates the whole plan.
func PlanOfArguments(arguments []byte) []transcript.Task {
	var tasks []transcript.Task
	c := jsonl.NewCursor(arguments).Field("plan")
	for range c.Items() {
		tasks = appendTask(tasks, c.Field("step").String().String(), c.Field("status").String().String())
	}
	return tasks
}

// PlanOfScript reads the same plan where a script spells it out in JavaScript.
func (r *Reader) PlanOfScript(call []byte) []transcript.Task {
	var tasks []transcript.Task
	call, _, _ = bytes.Cut(call, []byte("})"))
	for entry := range bytes.SplitSeq(call, []byte("}")) {
		if step := string(r.property(entry, "step")); step != "" {
			tasks = appendTask(tasks, step, string(r.property(entry, "status")))
		}
	}
	return tasks
}

// PlanOfItems reads the plan of a saved log: [{"text", "completed"}].
func PlanOfItems(c *jsonl.Cursor) []transcript.Task {
	var tasks []transcript.Task
	for range c.Items() {
		status := "pending"
		if c.Field("completed").Bool() {
			status = "completed"
		}
		tasks = appendTask(tasks, c.Field("text").String().String(), status)
	}
	return tasks
}
