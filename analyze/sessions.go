package analyze

import (
	"cmp"
	"iter"
	"slices"

	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/analyze/timeline"
	"github.com/convo/convo/parse/transcript"
)

// A Session is a top-level conversation. Its Spend includes its subagents'.
type Session struct {
	Spend
	ID, Agent, Title, Project, Branch, CWD string
	State, ForkedFrom                      string
	Start, End                             transcript.Time
	Turns                                  int
	SubagentCost, Unlogged                 transcript.Money
	// Models are most expensive first. The other lists are sorted.
	Models, Efforts, Skills, SubagentTypes []string
	PullRequests                           []int
	// ContextTokens is what the next call will send: the last call's prompt and output.
	ContextTokens, PeakContextTokens, ContextWindow *int64
	// FirstContextTokens and FirstMessageTokens split the first prompt into injected and typed.
	FirstContextTokens, FirstMessageTokens *int64
	// Active is the sum of the turns' durations.
	Active    transcript.Elapsed
	APIErrors APIErrors
	// Gone is true when the session survives only in the history.
	Gone bool
	// LaunchedBy is the turn of another session whose shell command started this one, or nil.
	LaunchedBy *ledger.Launcher

	beginning ledger.Beginning
}

// APIErrors counts failed requests by cause. Retries are those among them that were tried again.
type APIErrors struct {
	Auth, RateLimit, Outdated, Overloaded, Network, Unknown, Retries int
}

// SessionSums are what a view picked of one session.
type SessionSums struct {
	TurnSums
	// Turns leaves out the work before any prompt.
	Turns    int
	Unlogged transcript.Money
}

// Sessions lists the top sessions, most expensive first.
func (v *View) Sessions(top int) Rows[Session] {
	return v.withLaunchers(joinList(new(Pass), v, top, offerSessions)())
}

func offerSessions(p *Picked, rows *ranking[Session]) {
	for s, sums := range p.Sessions() {
		if r := p.rankOf(s.Conversation, s.Index, mostExpensive(&sums.Spend)); rows.admits(&r) {
			rows.put(&r, func() Session { return p.Session(s) })
		}
	}
}

// Sessions yields the sessions that are in view.
func (p *Picked) Sessions() iter.Seq2[*ledger.Session, SessionSums] {
	return func(yield func(*ledger.Session, SessionSums) bool) {
		for _, s := range p.Family.Sessions {
			if sums := p.sumSession(s); sums.shown && !yield(s, sums) {
				return
			}
		}
	}
}

func (p *Picked) sumSession(s *ledger.Session) SessionSums {
	sum, turns := SessionSums{TurnSums: TurnSums{shown: p.keeps(s)}, Unlogged: p.unloggedOf(s)}, p.turnSums()
	sum.LowerBound = s.Incomplete != ""
	add := func(t *ledger.Turn) {
		part := &turns[t.Index]
		if !part.shown {
			return
		}
		sum.Merge(&part.Spend)
		sum.shown, sum.subagents = true, sum.subagents+part.subagents
		sum.toolCalls, sum.toolErrors = sum.toolCalls+part.toolCalls, sum.toolErrors+part.toolErrors
		if t.Number > 0 {
			sum.Turns++
		}
	}
	if s.Prelude != nil {
		add(s.Prelude)
	}
	for _, t := range s.Turns {
		add(t)
	}
	return sum
}

// unloggedOf returns a session's unlogged cost if the view has it. It goes with the session's last call.
func (p *Picked) unloggedOf(s *ledger.Session) transcript.Money {
	if s.Unlogged == 0 || !p.keeps(s) && (s.LastEntry == transcript.None || !p.Share(s.LastEntry).Counts) {
		return 0
	}
	return s.Unlogged
}

// Session returns the row of a session.
func (p *Picked) Session(s *ledger.Session) Session {
	row, sums := describe(s), p.sumSession(s)
	row.Spend, row.Turns, row.SubagentCost, row.Unlogged = sums.Spend, sums.Turns, sums.subagents, sums.Unlogged
	row.describeCalls(p.Family, s, p.EntriesOf(s))
	return row
}

// describe fills in what does not come from the session's calls.
func describe(s *ledger.Session) Session {
	row := Session{
		ID: s.ID, Agent: s.Agent, Title: s.Title(), Project: s.Project, ForkedFrom: s.ForkedFrom,
		CWD:   ledger.FirstStated(s.Conversation, func(t *ledger.Thread) string { return t.CWD }),
		State: s.State().String(), Start: s.Start, End: s.LastHeard(),
		Gone: len(s.Threads) > 0 && !slices.ContainsFunc(s.Threads, func(t *ledger.Thread) bool { return !t.Source.Gone && !t.Sidecar }),
	}
	if len(s.Turns) > 0 && s.Forked {
		// A fork's copied records are older than the fork.
		row.Start = cmp.Or(s.Turns[0].Start, s.Start)
	}
	if window := ledger.FirstStated(s.Conversation, func(t *ledger.Thread) int64 { return t.Window }); window > 0 {
		row.ContextWindow = &window
	}
	var active int64
	for _, t := range s.Turns {
		if ms, known := t.Duration().Millis(); known {
			active += ms
			row.Active = transcript.Millis(active)
		}
	}
	for _, request := range s.PullRequests() {
		row.PullRequests = append(row.PullRequests, request.Number)
	}
	for _, c := range s.Subagents {
		row.SubagentTypes = append(row.SubagentTypes, c.SubagentType)
		row.Start = cmp.Or(row.Start, c.Start)
	}
	row.PullRequests, row.SubagentTypes = distinct(row.PullRequests), distinct(row.SubagentTypes)
	row.APIErrors, row.beginning = apiErrorsOf(s), s.Beginning(row.Start)
	return row
}

// distinct sorts a list and drops its repeats and zero values.
func distinct[T cmp.Ordered](list []T) []T {
	var zero T
	slices.Sort(list)
	return slices.DeleteFunc(slices.Compact(list), func(value T) bool { return value == zero })
}

// describeCalls fills in what comes from all the session's calls, picked or not.
func (row *Session) describeCalls(f *ledger.Family, s *ledger.Session, entries []int32) {
	costs := map[string]transcript.Money{}
	var last *ledger.Entry
	var peak int64
	var setting *ledger.Terms
	var run transcript.Money
	for _, i := range entries {
		e := &f.Entries[i]
		if e.Terms != setting {
			if setting != nil {
				costs[setting.ModelID] += run
			}
			setting, run = e.Terms, 0
			row.Efforts, row.Skills = append(row.Efforts, setting.Effort), append(row.Skills, setting.Skill)
			row.Branch = cmp.Or(row.Branch, setting.Branch)
		}
		run += e.Cost
		for u := e.FirstUse; u != transcript.None; u = f.Uses[u].Next {
			if kind := f.Uses[u].Kind(); kind.Bucket == transcript.BucketSkill {
				row.Skills = append(row.Skills, kind.Label)
			}
		}
		if e.Conversation() == s.Conversation && e.Call.Purpose == transcript.PurposeWork && e.Call.Grain == transcript.GrainCall {
			peak = max(peak, timeline.PromptSize(e.Call)+e.Call.Usage.Output)
			if last == nil || e.Terms.Thread == last.Terms.Thread || e.Call.Time >= last.Call.Time {
				last = e
			}
		}
	}
	if setting != nil {
		costs[setting.ModelID] += run
	}
	for model := range costs {
		row.Models = append(row.Models, model)
	}
	row.Models, row.Efforts, row.Skills = distinct(row.Models), distinct(row.Efforts), distinct(row.Skills)
	slices.SortStableFunc(row.Models, func(a, b string) int { return cmp.Compare(costs[b], costs[a]) })

	if last != nil {
		row.Branch = cmp.Or(last.Terms.Branch, row.Branch)
		row.ContextTokens, row.PeakContextTokens = new(timeline.PromptSize(last.Call)+last.Call.Usage.Output), &peak
	}
	row.Branch = cmp.Or(row.Branch, ledger.FirstStated(s.Conversation, lastBranch))
	if typed := s.TypedTokens; typed != nil {
		row.FirstContextTokens, row.FirstMessageTokens = new(timeline.PromptSize(f.Entries[s.Opening].Call)-*typed), new(*typed)
	}
}

func lastBranch(s *ledger.Thread) string {
	if len(s.Settings) == 0 {
		return ""
	}
	return s.Settings[len(s.Settings)-1].Branch
}

// apiErrorsOf counts each error once, and leaves out those in turns that the session only copied.
func apiErrorsOf(s *ledger.Session) APIErrors {
	var counts APIErrors
	byKind := [...]*int{&counts.Unknown, &counts.Auth, &counts.RateLimit, &counts.Outdated, &counts.Overloaded, &counts.Network}
	seen := map[transcript.Key]bool{}
	for _, c := range append([]*ledger.Conversation{s.Conversation}, s.Subagents...) {
		for _, t := range c.Threads {
			for _, failure := range t.Errors {
				copied := c.Parent == nil && t.TurnOf != nil && failure.Turn != transcript.None && t.TurnOf[failure.Turn] == nil
				if copied || t.Log && !t.TurnsCount || seen[failure.Key] || int(failure.Kind) >= len(byKind) {
					continue
				}
				seen[failure.Key] = !failure.Key.IsZero()
				*byKind[failure.Kind]++
				if failure.Retried {
					counts.Retries++
				}
			}
		}
	}
	return counts
}
