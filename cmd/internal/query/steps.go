package query

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/convo/convo/cmd/internal/exit"
	"github.com/convo/convo/cmd/internal/view/show"
	"github.com/convo/convo/report"
)

func stepsReport() Report {
	return Report{
		Name: "steps", Topic: Cause, Operand: "SESSION",
		Short: "Each step of a session or turn, or the whole text of one",
		Long: `List the prompts, replies and tool calls of a session or subagent in order, with
what each call cost and what each tool result cost in later calls. SESSION is
as for 'convo show'.`,
		Example: `  convo steps last --turn 4
  convo steps last --sort carry --top 10
  convo steps last --turn 4 --step 12 | less`,
		Own: []Param{
			turnParam("list only the steps of turn `N`"),
			numberParam("step", "show the whole text of its step `N`", func(q *Query) **int { return &q.Step }, parseStep),
			textParam("call", "show the whole text of its tool call or call `ID`", func(q *Query) *string { return &q.Call }, nil),
		},
		check: checkSteps, fields: fixed(show.StepFields), build: buildSteps,
		prepare: func(q *Query, r *Reader) error {
			whole := *q
			whole.Full = q.OpensStep()
			return prepareShow(&whole, r)
		},
	}
}

func parseStep(text string) (int, error) {
	number, err := strconv.Atoi(text)
	if err != nil || number < 1 {
		return 0, errors.New("want the number of a step, such as 1")
	}
	return number, nil
}

// OpensStep reports whether the query asks for the text of a step, and not for a list of steps.
func (q *Query) OpensStep() bool { return q.Step != nil || q.Call != "" }

func checkSteps(q *Query, now time.Time) error {
	switch {
	case q.Step != nil && q.Call != "":
		return exit.Usagef("--step and --call each pick a step; give only one")
	case q.OpensStep() && q.Turn == nil:
		return exit.Usagef("--step and --call need --turn, as they pick among the steps of one turn")
	}
	return checkShow(q, now)
}

func buildSteps(ctx context.Context, s *Selection) (report.Document, error) {
	story := &show.Story{Turn: s.Query.Turn, Full: s.Query.OpensStep(), Listed: true}
	if err := s.fillStory(ctx, story); err != nil {
		return report.Document{}, err
	}
	return show.Steps(&s.Request, story, show.StepChoice{Number: s.Query.Step, Call: s.Query.Call})
}
