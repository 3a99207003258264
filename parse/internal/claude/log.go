package claude

import (
	"cmp"
	"slices"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// A run is what a saved log has shown of the processes that worked on one session. Its events
// hold only a part of the usage; its results hold all.
type run struct {
	// Open is true while there are events that no result covers.
	Open  bool   `json:"open,omitempty"`
	Model string `json:"model,omitempty"`
	// Earlier sums the processes that have ended, for clients whose total starts anew with each.
	Earlier []transcript.ModelTotal `json:"earlier,omitempty"`
	Latest  []transcript.ModelTotal `json:"latest,omitempty"`
	Results []link                  `json:"results,omitempty"`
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

func (p *parser) foldResult(c *conversation, r *record) {
	const rememberedResults = 32
	run, result, family := p.runOf(c), &r.rare.totals, append([]*conversation{c}, p.logged[c.thread.ID]...)
	c.closeAnswer()
	if r.link != 0 && slices.Contains(run.Results, r.link) {
		run.Open = false
		return
	}
	if result.failed {
		c.setOutcome(transcript.OutcomeFailed)
	} else {
		c.setOutcome(transcript.OutcomeCompleted)
	}
	if len(result.models) == 0 {
		if result.last.tokens.Total() == 0 && (result.stated == 0 || len(c.thread.Calls) > 0) {
			// A client that crashes reports nothing, whatever it had spent.
			run.Open = run.Open && slices.ContainsFunc(family, hasUncoveredCall)
			return
		}
		result.models = []modelTotal{{ModelTotal: transcript.ModelTotal{
			Model: run.Model, Usage: result.last.tokens, Searches: result.last.searches, Stated: result.stated,
		}}}
	}
	run.Results = keepLast(run.Results, r.link, rememberedResults)
	c.thread.Window = cmp.Or(result.windowOf(run.Model), c.thread.Window)
	models := run.advance(result, len(c.thread.Calls) == 0)
	c.addRunningTotal(transcript.Total{
		Time: cmp.Or(r.time, c.thread.End), Billed: true, Grain: transcript.GrainSession, Models: models, LastTurn: result.last.tokens.Total(),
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

func (t *totals) windowOf(model string) int64 {
	for i := range t.models {
		if t.models[i].Model == model || len(t.models) == 1 {
			return t.models[i].window
		}
	}
	return 0
}

// advance takes a result and returns the total of all processes so far.
func (r *run) advance(result *totals, resultsOnly bool) []transcript.ModelTotal {
	result.borrowLifetimes()
	result.borrowRates()
	now := result.sums()
	// A running total never falls, and after new work it has grown by at least the last turn.
	growth := tokensIn(now) - tokensIn(r.Latest)
	if growth < 0 || growth > 0 && growth < result.last.tokens.Total() && (r.Open || resultsOnly) {
		for _, m := range r.Latest {
			r.Earlier = addTotal(r.Earlier, m)
		}
	}
	r.Latest = now
	all := slices.Clone(now)
	for _, m := range r.Earlier {
		all = addTotal(all, m)
	}
	return all
}

func tokensIn(models []transcript.ModelTotal) (sum int64) {
	for i := range models {
		sum += models[i].Usage.Total()
	}
	return sum
}

// borrowLifetimes gives the last turn's one-hour writes to the model that wrote most. Older clients
// split writes by lifetime only there.
func (t *totals) borrowLifetimes() {
	main := &t.models[0]
	for i := range t.models {
		if t.models[i].Usage.CacheWrite5m > main.Usage.CacheWrite5m {
			main = &t.models[i]
		}
	}
	if u := &main.Usage; main.unsplit {
		u.CacheWrite1h = min(t.last.tokens.CacheWrite1h, u.CacheWrite5m)
		u.CacheWrite5m -= u.CacheWrite1h
	}
}

// borrowRates gives the last turn's region to every model, and its speed to the one that did most.
func (t *totals) borrowRates() {
	main := &t.models[0]
	for i := range t.models {
		if t.models[i].Region = string(t.last.region); t.models[i].Usage.Total() > main.Usage.Total() {
			main = &t.models[i]
		}
	}
	main.Tier = string(t.last.chosenTier())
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

func (p *parser) foldTaskStart(r *record) {
	if task := &r.more().task; task.ofAgent && len(task.id) > 0 {
		child := p.loggedSubagent(task.id, task.tool, r.session)
		child.thread.Parent = cmp.Or(task.parent, child.thread.Parent)
		child.thread.Touch(r.time)
		p.describeSubagent(child, task)
	}
}

func (p *parser) describeSubagent(c *conversation, task *taskEvent) {
	t := c.thread
	t.Type = cmp.Or(task.kind, t.Type)
	if t.Description == 0 {
		t.Description = p.excerptOf(t, task.description, format.SummaryLength)
	}
}

func (p *parser) foldTaskEnd(session *conversation, r *record) {
	task := &r.more().task
	child, ok := p.byName[name{string(task.id), roleLog}]
	if !ok {
		return
	}
	t, state := child.thread, stateOf(task.status)
	// The last reply of a foreground subagent has no event of its own.
	if task.reported && !child.Answering && state == transcript.StateFinished {
		p.answer(child, &block{text: r.rare.text})
	}
	child.closeAnswer()
	if state == transcript.StateFinished {
		child.setOutcome(transcript.OutcomeCompleted)
	}
	t.State = state
	t.Touch(r.time)
	parent := cmp.Or(p.byName[name{t.Parent, roleLog}], session)
	if spawn := parent.findSpawn(func(s *transcript.Spawn) bool { return s.Thread == t.ID }); spawn != nil {
		spawn.State = state
	}
}
