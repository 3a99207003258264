package narrative

import (
	"github.com/convo/convo/analyze"
	"github.com/convo/convo/parse/transcript"
)

// A ListedStep is a step as a row of a list, where a tool call and its result are one row.
type ListedStep struct {
	Step
	// Number counts the rows of its turn from 1.
	Number int
	// Answer is the step of a tool call's result, or nil.
	Answer *Step
	// Result says what that result went on to cost. It is nil unless the step is about a tool.
	Result *analyze.Result
}

// List numbers some steps of the conversation, and joins each tool call with its result.
func List(d *analyze.Detail, steps []Step) []ListedStep {
	uses := d.Picked.Family.Uses
	useOf := make(map[transcript.Key]int, len(uses))
	for i := range uses {
		if uses[i].Turn != nil {
			useOf[uses[i].Tool.Key] = i
		}
	}
	var rows []ListedStep
	rowOf := map[transcript.Key]int{}
	for i := range steps {
		step := &steps[i]
		if at, called := rowOf[step.tool]; called && step.Role == "tool" && rows[at].Answer == nil {
			rows[at].Answer = step
			continue
		}
		row := ListedStep{Step: *step, Number: 1}
		if last := len(rows) - 1; last >= 0 && rows[last].Turn == step.Turn {
			row.Number = rows[last].Number + 1
		}
		if !step.tool.IsZero() {
			rowOf[step.tool] = len(rows)
			if use, known := useOf[step.tool]; known {
				row.Result = new(d.Picked.Result(use))
			}
		}
		rows = append(rows, row)
	}
	return rows
}
