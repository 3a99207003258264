package analyze

import (
	"cmp"
	"errors"
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// ErrNoSession is returned for an id with which no session's or subagent's begins.
var ErrNoSession = errors.New("no session or subagent has that id")

// A Detail is one session or subagent in depth.
type Detail struct {
	// View holds its calls, and those of the subagents below it.
	View *View
	// Session is the whole session, and Subagent is set if the detail is of one of its subagents.
	Session  Session
	Subagent *Subagent
	// Parents are what started it or what it was forked from, nearest first.
	Parents []Parent
	// Sources are the transcripts that hold its own messages.
	Sources []*transcript.Transcript
	// Turns are in order.
	Turns []Turn
	// Growth has a point for each of its own calls that sent the conversation.
	Growth []ContextPoint

	family       *family
	conversation *conversation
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
}

// Detail returns the session or subagent whose id has a prefix, or the latest session for "last".
// Any error but [ErrNoSession] is an ambiguous prefix, and lists the candidates.
func (l *Ledger) Detail(prefix string) (*Detail, error) {
	f, c, err := l.find(prefix)
	if c == nil {
		return nil, cmp.Or(err, ErrNoSession)
	}
	d := &Detail{View: l.viewOf(f, c), Parents: f.parentsOf(c), family: f, conversation: c}
	session := d.View
	if c.parent != nil {
		session = l.viewOf(f, c.session.conversation)
		subagents := session.Subagents()
		for i := 0; i < subagents.Len && d.Subagent == nil; i++ {
			if row := subagents.At(i); row.ID == c.ID {
				d.Subagent = &row
			}
		}
	}
	d.Session = session.Sessions().At(0)
	for _, s := range c.strands {
		if !s.Sidecar && !slices.Contains(d.Sources, s.source) {
			d.Sources = append(d.Sources, s.source)
		}
	}
	turns := d.View.Turns()
	for i := range turns.Len {
		d.Turns = append(d.Turns, turns.At(i))
	}
	slices.SortFunc(d.Turns, func(a, b Turn) int { return a.Number - b.Number })
	d.Growth = d.growth()
	return d, nil
}

// viewOf picks the calls of a conversation and of those below it. A session keeps its turns without calls.
func (l *Ledger) viewOf(f *family, c *conversation) *View {
	left := make([]bool, len(f.entries))
	for i := range f.entries {
		left[i] = !f.entries[i].conversation().isWithin(c)
	}
	sel := selection{filtered: true, left: map[*family][]bool{f: left}}
	if c.parent == nil {
		sel.whole = c.session
	}
	return newView(l, []*family{f}, sel)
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
		parents = append(parents, Parent{
			ID: up.ID, Relation: relation, Subagent: up.parent != nil, Title: cmp.Or(up.description(), up.title()), Missing: !up.isReal(),
		})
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
				points = append(points, ContextPoint{e.call.Time, int(e.turn.number), promptSize(e.call), compacted, missed[e]})
			}
		}
	}
	return points
}
