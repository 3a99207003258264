package analyze

import (
	"cmp"
	"errors"
	"slices"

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

	family       *family
	conversation *conversation
	// filtered says that it is a detail of a view that leaves calls out.
	filtered bool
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

// Detail returns the session or subagent whose id has a prefix, or the latest session for "last".
// Any error but [ErrNoSession] is an ambiguous prefix, and lists the candidates.
func (l *Ledger) Detail(prefix string) (*Detail, error) {
	return newView(l, l.families, selection{}).Detail(prefix)
}

// Detail is [Ledger.Detail] for the picked calls: "last" is the latest session that has any.
func (v *View) Detail(prefix string) (*Detail, error) {
	f, c, err := v.ledger.find(prefix)
	if prefix == "last" && v.filtered {
		f, c = v.latest()
	}
	if c == nil {
		return nil, cmp.Or(err, ErrNoSession)
	}
	d := &Detail{View: v.within(f, c), Parents: f.parentsOf(c), family: f, conversation: c, filtered: v.filtered}
	for _, s := range c.strands {
		if !s.Sidecar && !slices.Contains(d.Sources, s.source) {
			d.Sources = append(d.Sources, s.source)
		}
	}
	turns := d.View.Turns()
	d.Turns = make([]Turn, turns.Len)
	for i := range turns.Len {
		d.Turns[i] = turns.At(i)
	}
	slices.SortFunc(d.Turns, func(a, b Turn) int { return a.Number - b.Number })
	d.Growth = d.growth()

	session := d.View
	if c.parent != nil {
		session = newView(v.ledger, []*family{f}, selection{}).within(f, c.session.conversation)
	}
	sessions := session.Sessions()
	if sessions.Len == 0 {
		return nil, ErrNoSession
	}
	if d.Session = sessions.At(0); c.parent != nil {
		d.describeSubagent(session.Subagents())
	}
	return d, nil
}

func (v *View) latest() (family *family, latest *conversation) {
	for _, f := range v.families {
		for e := range v.picked(f) {
			if c := e.conversation().session.conversation; c != latest && (latest == nil || c.lastHeard() > latest.lastHeard()) {
				family, latest = f, c
			}
		}
	}
	return family, latest
}

// within picks the view's calls of a conversation and of those below it. Unless the view is
// filtered, a session keeps its turns without calls.
func (v *View) within(f *family, c *conversation) *View {
	left, before, absent := make([]bool, len(f.entries)), v.left[f], !slices.Contains(v.families, f)
	for i := range f.entries {
		left[i] = absent || before != nil && before[i] || !f.entries[i].conversation().isWithin(c)
	}
	sel := v.selection
	if c.parent == nil && !sel.filtered {
		sel.whole = c.session
	}
	sel.filtered, sel.left = true, map[*family][]bool{f: left}
	return newView(v.ledger, []*family{f}, sel)
}

// describeSubagent turns the row of the whole session into that of the subagent.
func (d *Detail) describeSubagent(rows Rows[Subagent]) {
	row := Subagent{ID: d.conversation.ID}
	for i := range rows.Len {
		if candidate := rows.At(i); candidate.ID == row.ID {
			row = candidate
			break
		}
	}
	whole, totals := d.Session, d.View.Totals()
	d.Subagent, d.Session = &row, Session{
		Spend: totals.Spend, ID: row.ID, Agent: whole.Agent, Title: row.Description, Project: whole.Project, Branch: whole.Branch, CWD: whole.CWD,
		State: row.State, Start: row.Start, End: row.End, Turns: len(d.Turns), Gone: whole.Gone,
	}
	if row.Missing {
		d.Session.Spend = row.Spend
	}
	for e, picked := range d.View.picked(d.family) {
		if e.conversation() != d.conversation {
			d.Session.SubagentCost += picked.cost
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

func (c *conversation) isWithin(top *conversation) bool {
	for c != nil && c != top {
		c = c.parent
	}
	return c != nil
}

func (f *family) parentsOf(c *conversation) []Parent {
	var parents []Parent
	// The bound ends a cycle of forks.
	for len(parents) < len(f.conversations) {
		up, relation := c.parent, "spawned"
		if up == nil && c.forkedFrom == "" {
			break
		}
		if up == nil {
			at := slices.IndexFunc(f.conversations, func(x *conversation) bool { return x.ID == c.forkedFrom && x.session != nil })
			if relation = "forked"; at < 0 {
				return append(parents, Parent{ID: c.forkedFrom, Relation: relation, Missing: true})
			}
			up = f.conversations[at]
		}
		parent := Parent{ID: up.ID, Relation: relation, Subagent: up.parent != nil, Missing: !up.isReal()}
		if parent.Title = cmp.Or(up.description(), up.loggedTitle()); !parent.Subagent && !parent.Missing {
			parent.Title = up.session.title()
		}
		parents = append(parents, parent)
		c = up
	}
	return parents
}

func (d *Detail) growth() []ContextPoint {
	missed := map[*entry]bool{}
	for _, miss := range d.View.cache().misses {
		missed[miss.entry] = true
	}
	var points []ContextPoint
	for _, s := range d.conversation.strands {
		compactions := s.Compactions
		for i := 0; s.worked && i < len(s.Calls); i++ {
			if call := &s.Calls[i]; call.Purpose != transcript.PurposeWork || call.Grain != transcript.GrainCall {
				continue
			}
			compacted := false
			for ; len(compactions) > 0 && int(compactions[0].At.Calls) <= i; compactions = compactions[1:] {
				compacted = true
			}
			if e := d.family.owned(s, i); e != nil {
				points = append(points, ContextPoint{e.call.Time, int(e.turn.number), timeline.PromptSize(e.call), compacted, missed[e], e.call.Usage.Output})
			}
		}
	}
	return points
}
