package analyze

import (
	"cmp"
	"errors"
	"slices"

	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/analyze/timeline"
	"github.com/convo/convo/parse/transcript"
)

// ErrNoSession is returned for an id with which no session's or subagent's begins.
var ErrNoSession = errors.New("no session or subagent has that id")

// A Detail is one session or subagent in depth.
type Detail struct {
	// View holds its calls, and those of the subagents below it.
	View *View
	// Session describes it. If it is a subagent, Subagent is set too.
	Session  Session
	Subagent *Subagent
	// Parents are what started it or what it was forked from, nearest first.
	Parents []Parent
	// Sources are the transcripts that hold its own messages.
	Sources []*transcript.Transcript
	// Turns are in order. A subagent's are those of its session in which it worked.
	Turns []Turn
	// Growth has a point for each of its own calls that sent the conversation.
	Growth []ContextPoint
	// Launched are the sessions that a session's shell commands started, by turn.
	Launched []Session

	// Picked is its family, with the calls of View. Conversation is its own place in that family.
	Picked       *Picked
	Conversation *ledger.Conversation
	// Filtered says that it is a detail of a view that leaves calls out.
	Filtered bool
}

// A Parent is a conversation above another one.
type Parent struct {
	ID string
	// Relation is "spawned" if it started the one before it in the list, and "forked" if that is its fork.
	Relation string
	// Subagent is true unless it is a session. Title is then its description.
	Subagent bool
	Title    string
	// Missing is true where nothing of it was loaded.
	Missing bool
}

// A ContextPoint is the size of one call's prompt.
type ContextPoint struct {
	Time   transcript.Time
	Turn   int
	Tokens int64
	// Compacted marks the first call after a compaction.
	Compacted, Miss bool

	output int64
}

// Detail returns the picked calls of the session or subagent whose id has a prefix. For [ledger.Latest]
// that is the latest session that has any. Any error but [ErrNoSession] is an ambiguous prefix, and
// lists the candidates.
func (v *View) Detail(prefix string) (*Detail, error) {
	match, err := v.find(prefix)
	if match.Conversation == nil {
		return nil, cmp.Or(err, ErrNoSession)
	}
	f, c := match.Family, match.Conversation
	d := &Detail{View: v.within(f, c), Parents: parentsOf(f, c), Conversation: c, Filtered: v.filtered}
	for _, s := range c.Threads {
		if !s.Sidecar && !slices.Contains(d.Sources, s.Source) {
			d.Sources = append(d.Sources, s.Source)
		}
	}
	d.Picked = d.View.pickOnly()
	for t := range d.Picked.Turns() {
		d.Turns = append(d.Turns, d.Picked.Turn(t))
	}
	slices.SortFunc(d.Turns, func(a, b Turn) int { return a.Number - b.Number })
	d.Growth = d.growth()

	session := d.Picked
	if c.Parent != nil {
		session = (&View{ledger: v.ledger}).within(f, c.Session.Conversation).pickOnly()
	}
	if !session.sumSession(c.Session).shown {
		return nil, ErrNoSession
	}
	if d.Session = session.Session(c.Session); c.Parent != nil {
		d.describeSubagent(session.Subagents())
	} else {
		d.Session.LaunchedBy, d.Launched = v.ledger.LauncherOf(&d.Session.beginning), v.launchedBy(f, c.Session)
	}
	return d, nil
}

func (v *View) find(prefix string) (ledger.Match, error) {
	if prefix != ledger.Latest || !v.filtered {
		return v.ledger.Find(prefix)
	}
	latest := joinList(new(Pass), v, 1, func(p *Picked, rows *ranking[ledger.Match]) {
		for s := range p.Sessions() {
			if r := p.rankOf(s.Conversation, s.Index, [4]int64{-int64(s.LastHeard())}); rows.admits(&r) {
				rows.put(&r, func() ledger.Match { return ledger.Match{Conversation: s.Conversation, Family: p.Family} })
			}
		}
	})()
	if latest.Count == 0 {
		return ledger.Match{}, nil
	}
	return *latest.Top[0], nil
}

// within picks the view's calls of a conversation and of those below it. Unless the view is
// Filtered, a session keeps its turns without calls.
func (v *View) within(f *ledger.Family, c *ledger.Conversation) *View {
	narrow := &View{ledger: v.ledger, selection: v.selection, only: f}
	if c.Parent == nil && !v.filtered {
		narrow.whole = c.Session
	}
	narrow.filtered = true
	narrow.require(func(e *ledger.Entry) bool { return e.Conversation().IsWithin(c) })
	return narrow
}

// pickOnly returns the one family of a view that has only one, even if nothing of it is picked.
func (v *View) pickOnly() *Picked {
	if p := v.newPicker(newReplayer()).pick(v.only); p != nil && CanSum(v.only) {
		return p
	}
	none := Whole(v.only)
	none.filtered, none.left = true, slices.Repeat([]bool{true}, len(v.only.Entries))
	return none
}

// describeSubagent turns the row of the whole session into that of the subagent.
func (d *Detail) describeSubagent(nodes []*SubagentNode) {
	row := Subagent{ID: d.Conversation.ID}
	if at := slices.IndexFunc(nodes, func(n *SubagentNode) bool { return n.Conversation == d.Conversation }); at >= 0 {
		row = nodes[at].Row()
	}
	whole, totals := d.Session, d.View.Totals()
	d.Subagent, d.Session = &row, Session{
		Spend: totals.Spend, ID: row.ID, Agent: whole.Agent, Title: row.Description, Project: whole.Project, Branch: whole.Branch, CWD: whole.CWD,
		State: row.State, Start: row.Start, End: row.End, Turns: len(d.Turns), Gone: whole.Gone,
	}
	if row.NoUsage {
		d.Session.Spend = row.Spend
	}
	for e, picked := range d.Picked.Calls() {
		if e.Conversation() != d.Conversation {
			d.Session.SubagentCost += picked.Cost
		}
	}
	models, _ := d.View.Group("model") // The dimension exists.
	for i := range models {
		if model := models[i].Values[0]; model != "" {
			d.Session.Models = append(d.Session.Models, model)
		}
	}
	var last, peak int64
	for _, point := range d.Growth {
		last = point.Tokens + point.output
		peak = max(peak, last)
	}
	if len(d.Growth) > 0 {
		d.Session.ContextTokens, d.Session.PeakContextTokens = &last, &peak
	}
}

func parentsOf(f *ledger.Family, c *ledger.Conversation) []Parent {
	var parents []Parent
	// The bound ends a cycle of forks.
	for len(parents) < len(f.Conversations) {
		up, relation := c.Parent, "spawned"
		if up == nil && c.ForkedFrom == "" {
			break
		}
		if up == nil {
			at := slices.IndexFunc(f.Conversations, func(x *ledger.Conversation) bool { return x.ID == c.ForkedFrom && x.Session != nil })
			if relation = "forked"; at < 0 {
				return append(parents, Parent{ID: c.ForkedFrom, Relation: relation, Missing: true})
			}
			up = f.Conversations[at]
		}
		parent := Parent{ID: up.ID, Relation: relation, Subagent: up.Parent != nil, Missing: !up.IsReal()}
		if parent.Title = cmp.Or(up.Description(), up.LoggedTitle()); !parent.Subagent && !parent.Missing {
			parent.Title = up.Session.Title()
		}
		parents = append(parents, parent)
		c = up
	}
	return parents
}

func (d *Detail) growth() []ContextPoint {
	missed := map[*ledger.Entry]bool{}
	for _, miss := range d.Picked.carry().misses {
		missed[miss.entry] = true
	}
	var points []ContextPoint
	for _, s := range d.Conversation.Threads {
		compactions := s.Compactions
		for i := 0; s.CallsCount && i < len(s.Calls); i++ {
			if call := &s.Calls[i]; call.Purpose != transcript.PurposeWork || call.Grain != transcript.GrainCall {
				continue
			}
			compacted := false
			for ; len(compactions) > 0 && int(compactions[0].At.Calls) <= i; compactions = compactions[1:] {
				compacted = true
			}
			if e := d.Picked.Family.Owned(s, i); e != nil {
				points = append(points, ContextPoint{e.Call.Time, int(e.Turn.Number), timeline.PromptSize(e.Call), compacted, missed[e], e.Call.Usage.Output})
			}
		}
	}
	return points
}

// OfTurn returns the view of the conversation's calls in one turn.
func (d *Detail) OfTurn(number int) *View {
	narrow := &View{ledger: d.View.ledger, selection: d.View.selection, only: d.View.only}
	narrow.whole = nil
	narrow.requireTurn(number)
	return narrow
}
