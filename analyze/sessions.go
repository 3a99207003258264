package analyze

import (
	"cmp"
	"slices"
	"sync"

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
	// Models are dearest first. The other lists are sorted.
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
}

// APIErrors counts failed requests by cause. Retries are those among them that were tried again.
type APIErrors struct {
	Auth, RateLimit, Outdated, Overloaded, Network, Unknown, Retries int
}

// Sessions lists the sessions, dearest first.
func (v *View) Sessions() Rows[Session] {
	type item struct {
		family  *family
		session *session
		sums    sessionSums
		// entries lists the family's entries by session, when a row first needs them.
		entries func() [][]int32
	}
	var items []*item
	for index, sums := range v.sums() {
		f := v.families[index]
		entries := sync.OnceValue(f.entriesBySession)
		for _, s := range f.sessions {
			if sum := v.sumSession(sums, s); sum.shown {
				items = append(items, &item{f, s, sum, entries})
			}
		}
	}
	slices.SortFunc(items, func(a, b *item) int {
		return cmp.Or(compareSpend(&a.sums.Spend, &b.sums.Spend), compareConversations(a.session.conversation, b.session.conversation))
	})
	return rowsOf(items, func(it *item) Session {
		row := it.session.describe()
		row.Spend, row.Turns, row.SubagentCost = it.sums.Spend, it.sums.turns, it.sums.subagents
		row.Unlogged = v.unloggedOf(it.family, it.session)
		it.family.describeCalls(&row, it.session, it.entries()[it.session.index])
		return row
	})
}

// compareConversations is the order of rows that tie.
func compareConversations(a, b *conversation) int {
	if a == b {
		return 0
	}
	return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.ID, b.ID), cmp.Compare(a.Agent, b.Agent))
}

func (f *family) entriesBySession() [][]int32 {
	lists := make([][]int32, len(f.sessions))
	for i := range f.entries {
		s := f.entries[i].turn.session.index
		lists[s] = append(lists[s], int32(i))
	}
	return lists
}

// describe fills in what does not come from the session's calls.
func (s *session) describe() Session {
	row := Session{
		ID: s.ID, Agent: s.Agent, Title: s.title(), Project: s.project, ForkedFrom: s.forkedFrom,
		CWD:   stated(s.conversation, func(t *strand) string { return t.CWD }),
		State: s.state().String(), Start: s.start, End: s.lastHeard(),
		Gone: len(s.strands) > 0 && !slices.ContainsFunc(s.strands, func(t *strand) bool { return !t.source.Gone && !t.Sidecar }),
	}
	if len(s.turns) > 0 && s.forked {
		// A fork's copied records are older than the fork.
		row.Start = cmp.Or(s.turns[0].start, s.start)
	}
	if window := stated(s.conversation, func(t *strand) int64 { return t.Window }); window > 0 {
		row.ContextWindow = &window
	}
	var active int64
	for _, t := range s.turns {
		if ms, known := t.duration().Millis(); known {
			active += ms
			row.Active = transcript.Millis(active)
		}
	}
	for _, request := range s.pullRequests() {
		row.PullRequests = append(row.PullRequests, request.Number)
	}
	for _, c := range s.subagents {
		row.SubagentTypes = append(row.SubagentTypes, c.subagentType)
		row.Start = cmp.Or(row.Start, c.start)
	}
	row.PullRequests, row.SubagentTypes = distinct(row.PullRequests), distinct(row.SubagentTypes)
	row.APIErrors = s.apiErrors()
	return row
}

// distinct sorts a list and drops its repeats and zero values.
func distinct[T cmp.Ordered](list []T) []T {
	var zero T
	slices.Sort(list)
	return slices.DeleteFunc(slices.Compact(list), func(value T) bool { return value == zero })
}

func (f *family) describeCalls(row *Session, s *session, entries []int32) {
	costs := map[string]transcript.Money{}
	var last *entry
	var peak int64
	var setting *plan
	var run transcript.Money
	for _, i := range entries {
		e := &f.entries[i]
		if e.plan != setting {
			if setting != nil {
				costs[setting.model] += run
			}
			setting, run = e.plan, 0
			row.Efforts, row.Skills = append(row.Efforts, setting.Effort), append(row.Skills, setting.Skill)
			row.Branch = cmp.Or(row.Branch, setting.Branch)
		}
		run += e.cost
		for u := e.firstUse; u != transcript.None; u = f.uses[u].next {
			if kind := f.uses[u].kind(); kind.Bucket == transcript.BucketSkill {
				row.Skills = append(row.Skills, kind.Label)
			}
		}
		if e.conversation() == s.conversation && e.call.Purpose == transcript.PurposeWork && e.call.Grain == transcript.GrainCall {
			peak = max(peak, timeline.PromptSize(e.call)+e.call.Usage.Output)
			if last == nil || e.plan.strand == last.plan.strand || e.call.Time >= last.call.Time {
				last = e
			}
		}
	}
	if setting != nil {
		costs[setting.model] += run
	}
	for model := range costs {
		row.Models = append(row.Models, model)
	}
	row.Models, row.Efforts, row.Skills = distinct(row.Models), distinct(row.Efforts), distinct(row.Skills)
	slices.SortStableFunc(row.Models, func(a, b string) int { return cmp.Compare(costs[b], costs[a]) })

	if last != nil {
		row.Branch = cmp.Or(last.plan.Branch, row.Branch)
		row.ContextTokens, row.PeakContextTokens = new(timeline.PromptSize(last.call)+last.call.Usage.Output), &peak
	}
	row.Branch = cmp.Or(row.Branch, stated(s.conversation, (*strand).lastBranch))
	if typed := s.typedTokens; typed != nil {
		row.FirstContextTokens, row.FirstMessageTokens = new(timeline.PromptSize(f.entries[s.opening].call)-*typed), new(*typed)
	}
}

func (s *strand) lastBranch() string {
	if len(s.Settings) == 0 {
		return ""
	}
	return s.Settings[len(s.Settings)-1].Branch
}

// untitled is the title of a session whose source logs neither a prompt nor a reply.
const untitled = "Untitled session"

// title names a session by its logged title or, without one, by the first text that says what it was
// for. It is empty only where prompts were logged and their text was not kept.
func (s *session) title() string {
	if title := s.loggedTitle(); title != "" {
		return title
	}
	for _, t := range s.turns {
		if prompt := t.prompt(); prompt != "" {
			return prompt
		}
	}
	// A subagent whose parent is not found is all that there is of its session.
	for _, c := range append([]*conversation{s.conversation}, s.subagents...) {
		if text := cmp.Or(c.description(), c.loggedTitle(), stated(c, (*strand).firstText)); text != "" {
			return text
		}
	}
	if len(s.turns) > 0 {
		return ""
	}
	return untitled
}

// firstText returns the strand's first task or, where that is not logged, its first reply.
func (s *strand) firstText() string {
	switch {
	case len(s.Turns) > 0:
		return s.Texts.Get(cmp.Or(s.Turns[0].Prompt, s.Turns[0].Reply))
	case len(s.Replies) > 0:
		return s.Texts.Get(s.Replies[0])
	}
	return ""
}

// loggedTitle prefers one that a person chose.
func (c *conversation) loggedTitle() string {
	var best *strand
	for _, s := range c.strands {
		if s.Title != 0 && (best == nil || s.Named && !best.Named) {
			best = s
		}
	}
	if best == nil {
		return ""
	}
	return best.Texts.Get(best.Title)
}

// lastHeard is the time of a conversation's last record, a session's subagents included.
func (c *conversation) lastHeard() transcript.Time {
	end := c.end
	if c.parent == nil {
		for _, child := range c.session.subagents {
			end = max(end, child.end)
		}
	}
	return end
}

// state is how the conversation stands now.
func (c *conversation) state() transcript.State {
	logged := c.loggedState()
	if logged == transcript.StateRunning && c.silent {
		return transcript.StateStopped
	}
	return logged
}

// loggedState trusts the latest thread's own word, then its parent's, and then the last turn's outcome.
func (c *conversation) loggedState() transcript.State {
	var own transcript.State
	var latest *strand
	for _, s := range c.strands {
		if s.State != transcript.StateUnknown && (latest == nil || s.End > latest.End && s.narrated) {
			own, latest = s.State, s
		}
	}
	if c.spawn != nil && (c.spawn.State >= transcript.StateFailed || own <= transcript.StateRunning) && !c.spawn.isOutdatedBy(latest) {
		own = max(own, c.spawn.State)
	}
	if turns := c.session.turns; own == transcript.StateUnknown && c.parent == nil && len(turns) > 0 {
		switch turns[len(turns)-1].outcome {
		case transcript.OutcomeOpen:
			return transcript.StateRunning
		case transcript.OutcomeCompleted, transcript.OutcomeReverted:
			return transcript.StateFinished
		case transcript.OutcomeFailed:
			return transcript.StateFailed
		case transcript.OutcomeInterrupted:
			return transcript.StateStopped
		case transcript.OutcomeUnknown:
		}
	}
	return own
}

// isOutdatedBy reports whether a subagent's own account shows that what its parent heard was of an
// earlier task: a later one has ended, or is said to be finished and has no answer.
func (sp *spawn) isOutdatedBy(own *strand) bool {
	if own == nil || len(own.Turns) < 2 {
		return false
	}
	return own.State > transcript.StateRunning || sp.State == transcript.StateFinished && !own.endsInText()
}

// endsInText reports whether the last call invoked no tool, and belongs to the last turn.
func (s *strand) endsInText() bool {
	call := int32(len(s.Calls) - 1)
	return call >= 0 && int(s.Calls[call].Turn) == len(s.Turns)-1 && (len(s.Tools) == 0 || s.Tools[len(s.Tools)-1].Call != call)
}

func (s *session) pullRequests() []transcript.PullRequest {
	var requests []transcript.PullRequest
	for _, t := range s.strands {
		requests = append(requests, t.PullRequests...)
	}
	return requests
}

// apiErrors counts each error once, and leaves out those in turns that the session only copied.
func (s *session) apiErrors() APIErrors {
	var counts APIErrors
	byKind := [...]*int{&counts.Unknown, &counts.Auth, &counts.RateLimit, &counts.Outdated, &counts.Overloaded, &counts.Network}
	seen := map[transcript.Key]bool{}
	for _, c := range append([]*conversation{s.conversation}, s.subagents...) {
		for _, t := range c.strands {
			for _, failure := range t.Errors {
				copied := c.parent == nil && t.turnOf != nil && failure.Turn != transcript.None && t.turnOf[failure.Turn] == nil
				if copied || t.Log && !t.narrated || seen[failure.Key] || int(failure.Kind) >= len(byKind) {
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
