package fold

import (
	"cmp"
	"slices"

	"github.com/convo/convo/parse/internal/agents/claude/record"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// A run is what a saved log has shown of the processes that worked on one session. The log's assistant
// events hold only a part of the usage, and its result events hold all of it.
type run struct {
	// Open is true while there are events that no result covers.
	Open  bool   `json:"open,omitempty"`
	Model string `json:"model,omitempty"`
	// Earlier sums the processes that have ended, for clients whose total starts anew with each.
	Earlier []transcript.ModelTotal `json:"earlier,omitempty"`
	Latest  []transcript.ModelTotal `json:"latest,omitempty"`
	Results []record.Link           `json:"results,omitempty"`
}

const (
	problemNoResult = transcript.NoResult
	reasonNoResult  = "the log ends without its result, so most output tokens are missing"
)

// runOf returns the run of a logged session, or of the session above a logged subagent.
func (p *parser) runOf(c *conversation) *run {
	if c.thread.Subagent {
		c, _ = p.open([]byte(c.thread.Session), roleLog)
	}
	if c.Run == nil {
		c.Run = new(run)
	}
	return c.Run
}

func (p *parser) foldResult(c *conversation, r *record.Record) {
	const rememberedResults = 32
	run, result, family := p.runOf(c), &r.Rare.Totals, append([]*conversation{c}, p.logged[c.thread.ID]...)
	c.closeAnswer()
	if r.Link != 0 && slices.Contains(run.Results, r.Link) {
		run.Open = false
		return
	}
	if result.Failed {
		c.setOutcome(transcript.OutcomeFailed)
	} else {
		c.setOutcome(transcript.OutcomeCompleted)
	}
	if len(result.Models) == 0 {
		if result.Last.Tokens.Total() == 0 && (result.Stated == 0 || len(c.thread.Calls) > 0) {
			// A client that crashes reports nothing, whatever it had spent.
			run.Open = run.Open && slices.ContainsFunc(family, hasUncoveredCall)
			return
		}
		result.Models = []record.ModelTotal{{ModelTotal: transcript.ModelTotal{
			Model: run.Model, Usage: result.Last.Tokens, Searches: result.Last.Searches, Stated: result.Stated,
		}}}
	}
	run.Results = keepLast(run.Results, r.Link, rememberedResults)
	c.thread.Window = cmp.Or(result.WindowOf(run.Model), c.thread.Window)
	models := run.advance(result, len(c.thread.Calls) == 0)
	c.addRunningTotal(transcript.Total{
		Time: cmp.Or(r.Time, c.thread.End), Billed: true, Grain: transcript.GrainSession, Models: models, LastTurn: result.Last.Tokens.Total(),
	})
	for _, member := range family {
		member.cover()
	}
	run.Open = false
}

func hasUncoveredCall(c *conversation) bool {
	calls := c.thread.Calls
	return len(calls) > 0 && calls[len(calls)-1].Flags&transcript.Unfinished != 0
}

// cover notes that a result has accounted for the calls so far.
func (c *conversation) cover() {
	calls := c.thread.Calls
	for c.Covered = min(c.Covered, uint(len(calls))); c.Covered < uint(len(calls)); c.Covered++ {
		calls[c.Covered].Flags &^= transcript.Unfinished
	}
}

// advance takes a result and returns the total of all processes so far.
func (r *run) advance(result *record.Totals, resultsOnly bool) []transcript.ModelTotal {
	result.BorrowLifetimes()
	result.BorrowRates()
	now := result.Sums()
	// A running total never falls, and after new work it has grown by at least the last turn.
	growth := tokensIn(now) - tokensIn(r.Latest)
	if growth < 0 || growth > 0 && growth < result.Last.Tokens.Total() && (r.Open || resultsOnly) {
		for _, m := range r.Latest {
			r.Earlier = record.AddTotal(r.Earlier, m)
		}
	}
	r.Latest = now
	all := slices.Clone(now)
	for _, m := range r.Earlier {
		all = record.AddTotal(all, m)
	}
	return all
}

func tokensIn(models []transcript.ModelTotal) (sum int64) {
	for i := range models {
		sum += models[i].Usage.Total()
	}
	return sum
}

// reportMissingResults is worked out afresh each time, as a log that grows may get its result.
func (p *parser) reportMissingResults() {
	p.out.Problems = slices.DeleteFunc(p.out.Problems, func(problem transcript.Problem) bool { return problem.Kind == problemNoResult })
	for _, c := range p.Conversations {
		if c.thread.Incomplete = ""; c.Run != nil && c.Run.Open {
			c.thread.Incomplete = reasonNoResult
			p.out.Warn(problemNoResult, reasonNoResult, 0)
		}
	}
}

// foldLimits takes a reading of the subscription's meters. The event has no time of its own, and
// follows the reply that it came with.
func (p *parser) foldLimits(r *record.Record) {
	if len(r.More().Limits) == 0 || len(r.Session) == 0 {
		return
	}
	c, _ := p.open(r.Session, roleLog)
	at := cmp.Or(r.Time, c.thread.End)
	for _, member := range append([]*conversation{c}, p.logged[c.thread.ID]...) {
		if calls := member.thread.Calls; len(calls) > 0 {
			at = max(at, calls[len(calls)-1].Time)
		}
	}
	c.thread.AddLimits(at, r.Rare.Limits...)
}

func (p *parser) foldTaskStart(r *record.Record) {
	if task := &r.More().Task; task.OfAgent && len(task.ID) > 0 {
		child := p.loggedSubagent(task.ID, task.Tool, r.Session)
		child.thread.Parent = cmp.Or(task.Parent, child.thread.Parent)
		child.thread.Touch(r.Time)
		child.describeSubagent(task)
	}
}

func (c *conversation) describeSubagent(task *record.TaskEvent) {
	t := c.thread
	t.Type = cmp.Or(task.Kind, t.Type)
	if t.Description == 0 {
		t.Description = t.ExcerptJSON(task.Description, format.SummaryLength)
	}
}

func (p *parser) foldTaskEnd(session *conversation, r *record.Record) {
	task := &r.More().Task
	child, ok := p.byName[name{string(task.ID), roleLog}]
	if !ok {
		return
	}
	t, state := child.thread, record.StateOf(task.Status)
	// The last reply of a foreground subagent has no event of its own.
	if task.Reported && !child.Answering && state == transcript.StateFinished {
		child.answer(r.Rare.Text)
	}
	child.closeAnswer()
	if state == transcript.StateFinished {
		child.setOutcome(transcript.OutcomeCompleted)
	}
	t.State = state
	t.Touch(r.Time)
	parent := cmp.Or(p.byName[name{t.Parent, roleLog}], session)
	if spawn := parent.findSpawn(func(s *transcript.Spawn) bool { return s.Thread == t.ID }); spawn != nil {
		spawn.State = state
	}
}

// addRunningTotal keeps a total unless it says what the last one did.
func (c *conversation) addRunningTotal(total transcript.Total) {
	t := c.thread
	total.Subagents = true
	if n := len(t.Totals); n > 0 {
		if last := &t.Totals[n-1]; last.Since == total.Since && slices.Equal(last.Models, total.Models) {
			if total.Billed {
				// A result can be written after calls that the one before it had already counted.
				last.Calls = int32(len(t.Calls))
			}
			return
		}
	}
	t.AddTotal(total)
}

// foldCostState takes the total that the client writes on leaving a session.
func (c *conversation) foldCostState(state *record.Totals) {
	if len(state.Models) > 0 {
		c.addRunningTotal(transcript.Total{Since: state.Since, Time: c.thread.End, Grain: transcript.GrainSession, Models: state.Sums()})
	}
	c.endTurn()
}
