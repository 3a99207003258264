package analyze

import (
	"cmp"
	"slices"

	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/parse/transcript"
)

// How many rows a [Drilldown] keeps. They bound its size, however long the history.
const (
	drilledSessions, drilledTurns, drilledResults = 50, 20, 50
	turnsOfSession, resultsOfTurn                 = 20, 10
	sessionsOfGroup, resultsOfGroup               = 10, 5
)

// A Drilldown is a bill with the way down from its groups to sessions, turns and tool results.
type Drilldown struct {
	// Days are in order of time, and all else is most expensive first. The values of a pull request
	// are its number and its project.
	Days, People, Projects, PullRequests, Models []OpenedGroup
	// Assignments are the groups by user and project.
	Assignments []Group
	Sessions    Rows[OpenedSession]
	Turns       Rows[Turn]
	Results     Rows[Result]
	Findings    []Finding
}

// An OpenedGroup is a group with what cost most in it.
type OpenedGroup struct {
	Change
	// Sessions are named only, and have just the spend that is in the group.
	Sessions Rows[OpenedSession]
	// Results are those of the tools that the group's calls invoked, each with all its carry in the view.
	Results Rows[Result]
}

// An OpenedSession is a session with its most expensive turns.
type OpenedSession struct {
	Session
	// User is whose export it came from.
	User     string
	TopTurns Rows[OpenedTurn]
}

// An OpenedTurn is a turn with its most expensive tool results.
type OpenedTurn struct {
	Turn
	Results Rows[Result]
}

// Drill makes a drilldown in one pass, which gives the splits too. Groups are set beside those of
// previous, unless that is nil. Days never are, as no day is in two periods.
func (v *View) Drill(previous *View) Drilldown {
	var pass Pass
	days, people, projects := v.joinOpened(&pass, nil, "day"), v.joinOpened(&pass, previous, "user"), v.joinOpened(&pass, previous, "project")
	requests, models := v.joinOpened(&pass, previous, "pr", "project"), v.joinOpened(&pass, previous, "model")
	assignments, _ := v.joinGroups(&pass, "user", "project") // The dimensions exist.
	sessions, turns := joinList(&pass, v, drilledSessions, offerOpenedSessions), joinList(&pass, v, drilledTurns, offerTurns)
	results := joinList(&pass, v, drilledResults, func(p *Picked, rows *ranking[Result]) {
		p.offerResults(func(*ledger.Use) *ranking[Result] { return rows })
	})
	findings := v.joinFindings(&pass)
	if previous != nil {
		defer previous.joinSplits(&pass)()
	}
	d := Drilldown{
		Days: days(), People: people(), Projects: projects(), PullRequests: requests(), Models: models(), Assignments: assignments(),
		Sessions: sessions(), Turns: turns(), Results: results(), Findings: findings(),
	}
	slices.SortFunc(d.Days, func(a, b OpenedGroup) int { return compareTimes(a.Values[0], b.Values[0]) })
	return d
}

func offerOpenedSessions(p *Picked, rows *ranking[OpenedSession]) {
	for s, sums := range p.Sessions() {
		if r := p.rankOf(s.Conversation, s.Index, mostExpensive(&sums.Spend)); rows.admits(&r) {
			rows.put(&r, func() OpenedSession {
				return OpenedSession{Session: p.Session(s), User: userOf(s), TopTurns: p.openTurns(s)}
			})
		}
	}
}

func userOf(s *ledger.Session) string {
	return ledger.FirstStated(s.Conversation, func(t *ledger.Thread) string { return t.Stamp.User })
}

// openTurns returns a session's top turns, each with its top results.
func (p *Picked) openTurns(s *ledger.Session) Rows[OpenedTurn] {
	top := ranking[*ledger.Turn]{top: turnsOfSession}
	for t, sums := range p.Turns() {
		if t.Session != s {
			continue
		}
		if r := p.rankOfTurn(t, mostExpensive(&sums.Spend)); top.admits(&r) {
			top.put(&r, func() *ledger.Turn { return t })
		}
	}
	turns, results := top.finish(), map[*ledger.Turn]*ranking[Result]{}
	for _, t := range turns.List() {
		results[t] = &ranking[Result]{top: resultsOfTurn}
	}
	p.offerResults(func(u *ledger.Use) *ranking[Result] { return results[u.Turn] })
	opened := Rows[OpenedTurn]{Count: turns.Count}
	for _, t := range turns.List() {
		opened.Top = append(opened.Top, &OpenedTurn{Turn: p.Turn(t), Results: results[t].finish()})
	}
	return opened
}

// finish returns the rows of a ranking that was offered only one family.
func (l *ranking[R]) finish() Rows[R] {
	l.cut()
	l.endFamily()
	return l.result()
}

// joinOpened adds a breakdown with the contents of its groups to a pass. The dimensions must exist.
func (v *View) joinOpened(pass *Pass, previous *View, dimensions ...string) func() []OpenedGroup {
	newGrouping, _ := v.GroupingBy(dimensions...)
	fold := Join(pass, v, func() *opener { return &opener{Grouping: newGrouping(), groups: map[string]*groupContents{}} })
	before := func() []Group { return nil }
	if previous != nil {
		before, _ = previous.joinGroups(pass, dimensions...)
	}
	return func() (opened []OpenedGroup) {
		var now []Group
		for _, g := range fold().groups {
			now = append(now, g.Group)
		}
		for _, change := range changesOf(now, before()) {
			row := OpenedGroup{Change: change}
			if g := fold().groups[GroupKey(change.Values)]; g != nil {
				row.Sessions, row.Results = g.sessions.result(), g.results.result()
			}
			opened = append(opened, row)
		}
		slices.SortFunc(opened, func(a, b OpenedGroup) int {
			return cmp.Or(compareSpend(&a.Spend, &b.Spend), compareSpend(&a.Previous, &b.Previous), slices.Compare(a.Values, b.Values))
		})
		return opened
	}
}

// An opener is the fold of a breakdown that keeps each group's top sessions and results.
type opener struct {
	*Grouping
	groups map[string]*groupContents
}

type groupContents struct {
	Group
	sessions ranking[OpenedSession]
	results  ranking[Result]
}

// A sessionInGroup is the calls of one session that are in one group.
type sessionInGroup struct {
	group   *groupContents
	session *ledger.Session
}

func (o *opener) Add(p *Picked) {
	groupOfEntry, spends := make([]*groupContents, len(p.Family.Entries)), map[sessionInGroup]*Spend{}
	var last sessionInGroup
	var spend *Spend
	o.Each(p, func(values []string, index int32, share Share) {
		e := &p.Family.Entries[index]
		// Neighbouring calls mostly share both.
		if e.Turn.Session != last.session || !slices.Equal(values, last.group.Values) {
			if last = (sessionInGroup{o.groupOf(values), e.Turn.Session}); spends[last] == nil {
				spends[last] = &Spend{}
			}
			spend = spends[last]
		}
		spend.Add(e, share)
		groupOfEntry[index] = last.group
	})
	for s, spend := range spends {
		s.group.addSession(p, s.session, spend)
	}
	p.offerResults(func(u *ledger.Use) *ranking[Result] {
		if u.Entry == transcript.None || groupOfEntry[u.Entry] == nil {
			return nil
		}
		return &groupOfEntry[u.Entry].results
	})
	for s := range spends {
		s.group.sessions.endFamily()
		s.group.results.endFamily()
	}
}

func (g *groupContents) addSession(p *Picked, s *ledger.Session, spend *Spend) {
	g.Merge(spend)
	if r := p.rankOf(s.Conversation, s.Index, mostExpensive(spend)); g.sessions.admits(&r) {
		g.sessions.put(&r, func() OpenedSession {
			named := describe(s)
			named.Spend = *spend
			return OpenedSession{Session: named, User: userOf(s)}
		})
	}
}

func (o *opener) Merge(other *opener) {
	for _, theirs := range other.groups {
		ours := o.groupOf(theirs.Values)
		ours.Merge(&theirs.Spend)
		ours.sessions.merge(&theirs.sessions)
		ours.results.merge(&theirs.results)
	}
}

func (o *opener) groupOf(values []string) *groupContents {
	key := GroupKey(values)
	if o.groups[key] == nil {
		o.groups[key] = &groupContents{
			Group:    Group{Values: slices.Clone(values)},
			sessions: ranking[OpenedSession]{top: sessionsOfGroup}, results: ranking[Result]{top: resultsOfGroup},
		}
	}
	return o.groups[key]
}
