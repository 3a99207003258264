package pi

import (
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// A tree is what is remembered of a session's entries, since a later one may branch from any.
type tree struct {
	// Nodes begins with the header, which is the root, and ends with the latest entry.
	Nodes []node
	// Turns run parallel to the thread's.
	Turns []branchTurn
	byID  map[string]int
}

// A node is the state of the conversation at one entry.
type node struct {
	ID   string          `json:"i,omitempty"`
	Time transcript.Time `json:"w,omitempty"`
	// Start and End are the context before and after the entry.
	Start transcript.Mark `json:"s"`
	End   transcript.Mark `json:"e"`
	// Turn is the last on the way from the root, and Prompt an index into [state.Prompts].
	Turn   int32  `json:"t"`
	Prompt int32  `json:"p"`
	Effort string `json:"f,omitempty"`
	// Model is the one that was Chosen or, failing that, the one that answered last.
	Model  string `json:"m,omitempty"`
	Chosen bool   `json:"c,omitempty"`
}

type branchTurn struct {
	// Above is the turn before this one on its branch.
	Above int32
	// Outcome is how the turn ended, whether or not its branch was abandoned.
	Outcome transcript.Outcome
}

func (t *tree) index() {
	t.byID = make(map[string]int, len(t.Nodes))
	for i := range t.Nodes {
		t.byID[t.Nodes[i].ID] = i
	}
	delete(t.byID, "")
}

func (t *tree) leaf() *node { return &t.Nodes[len(t.Nodes)-1] }

// find returns the node of an entry. For one that is not there, as after a damaged line, it
// returns the latest.
func (t *tree) find(id string) (*node, bool) {
	if i, ok := t.byID[id]; ok {
		return &t.Nodes[i], true
	}
	return t.leaf(), false
}

func (t *tree) repeats(e *entry) bool {
	earlier, ok := t.find(e.ID)
	return ok && earlier.Time == e.time
}

func (t *tree) parentOf(e *entry) *node {
	if e.ID != "" && e.ParentID == "" {
		return &t.Nodes[0]
	}
	parent, _ := t.find(e.ParentID)
	return parent
}

// firstKept returns the first entry that survives a compaction. Version 1 gives its line.
func (t *tree) firstKept(e *entry) (*node, bool) {
	if e.FirstKeptIndex > 0 && e.FirstKeptIndex < len(t.Nodes) {
		return &t.Nodes[e.FirstKeptIndex], true
	}
	return t.find(e.FirstKeptID)
}

// enter moves to an entry's parent, rewinding the context if that is on another branch.
func (p *parser) enter(e *entry) {
	parent := p.Tree.parentOf(e)
	if parent.End != p.Tree.leaf().End {
		if last := len(p.Rewinds) - 1; last >= 0 && p.Rewinds[last].At == p.Here() {
			p.Rewinds = p.Rewinds[:last]
		}
		p.AddRewind(parent.End)
	}
	p.at = *parent
	p.at.ID, p.at.Time, p.at.Start = e.ID, e.time, p.Here()
}

// leave adds the entry's node. An entry that added nothing keeps its parent's context, which after a
// rewind is not the point that the thread has reached.
func (p *parser) leave() {
	if here := p.Here(); here != p.at.Start {
		p.at.End = here
	}
	if p.at.ID != "" {
		p.Tree.byID[p.at.ID] = len(p.Tree.Nodes)
	}
	p.Tree.Nodes = append(p.Tree.Nodes, p.at)
}

// markReverted gives each turn its outcome. Those that are off the current branch count as reverted, until
// the session goes back to them.
func (p *parser) markReverted() {
	if p.Builder == nil {
		return
	}
	for i := range p.Turns {
		p.Turns[i].Outcome = transcript.OutcomeReverted
	}
	for i := p.Tree.leaf().Turn; i != transcript.None; i = p.Tree.Turns[i].Above {
		p.Turns[i].Outcome = p.Tree.Turns[i].Outcome
	}
	if turn := p.TurnIndex(); turn != transcript.None {
		p.State = format.StateAfter(p.Tree.Turns[turn].Outcome)
	}
}
