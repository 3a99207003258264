package analyze

import (
	"slices"

	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/parse/transcript"
)

// A Subagent is a conversation that another one started. Its Spend includes those below it.
type Subagent struct {
	Spend
	Own Spend
	// Parent is the id of the session or subagent that started it, in the session's Turn.
	ID, Session, Parent      string
	Turn, Depth              int
	Type, Description, State string
	Start, End               transcript.Time
	Forked                   bool
	// NoUsage is true when it was started and left no usage of its own. Missing is true when no sum on
	// the bill holds that usage either.
	NoUsage, Missing bool
	Replies          []string
}

// Subagents is the tree of subagents as a list: each is followed by those that it started, and
// siblings are most expensive first.
type Subagents struct {
	Rows[Subagent]
	// Spend is that of them all, listed or not.
	Spend Spend
}

// A SubagentNode is what a view picked of one subagent.
type SubagentNode struct {
	*ledger.Conversation
	// Own is its own spend, and Tree includes that of the subagents below it.
	Own, Tree Spend

	picked   bool
	children []*SubagentNode
}

// Subagents lists the top of the tree of subagents.
func (v *View) Subagents(top int) Subagents {
	sum := Sum(v, func() *subagentTrees { return &subagentTrees{trees: ranking[[]Subagent]{top: top}} })
	rows := slices.Concat(sum.trees.result().List()...)
	if top != All {
		rows = rows[:min(len(rows), top)]
	}
	return Subagents{Rows[Subagent]{Top: RowsOf(rows).Top, Count: sum.count}, sum.spend}
}

// subagentTrees ranks the subagents that sessions started, each with the rows of all below it.
type subagentTrees struct {
	trees ranking[[]Subagent]
	count int
	spend Spend
}

func (s *subagentTrees) Add(p *Picked) {
	for _, root := range p.subagentRoots() {
		nodes := p.depthFirst(root)
		s.count += len(nodes)
		s.spend.Merge(&root.Tree)
		if r := p.rankOfSubagent(root); s.trees.admits(&r) {
			s.trees.put(&r, func() (rows []Subagent) {
				for _, node := range nodes {
					rows = append(rows, node.Row())
				}
				return rows
			})
		}
	}
	s.trees.endFamily()
}

func (s *subagentTrees) Merge(other *subagentTrees) {
	s.trees.merge(&other.trees)
	s.spend.Merge(&other.spend)
	s.count += other.count
}

func (p *Picked) rankOfSubagent(n *SubagentNode) rank {
	r := p.rankOf(n.Conversation, n.Order, mostExpensive(&n.Tree))
	r.number = int64(n.Turn.Number)
	return r
}

// Subagents returns the subagents that are in view, each before those that it started.
func (p *Picked) Subagents() (nodes []*SubagentNode) {
	for _, root := range p.subagentRoots() {
		nodes = append(nodes, p.depthFirst(root)...)
	}
	return nodes
}

// depthFirst lists a subagent and all below it. It keeps a stack of its own, since the depth is the
// transcript's to choose.
func (p *Picked) depthFirst(root *SubagentNode) (nodes []*SubagentNode) {
	for pending := []*SubagentNode{root}; len(pending) > 0; {
		last := len(pending) - 1
		node := pending[last]
		slices.SortFunc(node.children, func(a, b *SubagentNode) int { return new(p.rankOfSubagent(b)).compare(new(p.rankOfSubagent(a))) })
		nodes, pending = append(nodes, node), append(pending[:last], node.children...)
	}
	return nodes
}

// subagentRoots returns the children of a family's sessions.
func (p *Picked) subagentRoots() []*SubagentNode {
	f := p.Family
	if len(f.Conversations) == len(f.Sessions) {
		return nil
	}
	nodes := make([]SubagentNode, len(f.Conversations))
	for e, s := range p.Calls() {
		node := &nodes[e.Conversation().Order]
		node.picked = true
		node.Own.Add(e, s)
		// Its turn may be short for the sake of another subagent.
		node.Tree.LowerBound = node.Tree.LowerBound || e.Is(ledger.Undercounted)
	}
	var roots []*SubagentNode
	for _, s := range f.Sessions {
		for _, c := range slices.Backward(s.Subagents) {
			node := &nodes[c.Order]
			if !p.hasConversation(c, node.picked || node.children != nil) {
				continue
			}
			node.Conversation = c
			node.Own.LowerBound = node.Tree.LowerBound || c.Incomplete != "" || c.Missing && !c.Covered
			node.Tree = node.Own
			for _, child := range node.children {
				node.Tree.Merge(&child.Tree)
			}
			if c.Depth == 1 {
				roots = append(roots, node)
			} else {
				nodes[c.Parent.Order].children = append(nodes[c.Parent.Order].children, node)
			}
		}
	}
	return roots
}

// Row returns the subagent's row.
func (n *SubagentNode) Row() Subagent {
	row := Subagent{
		Spend: n.Tree, Own: n.Own, ID: n.ID, Session: n.Session.ID, Parent: n.Parent.ID, Turn: int(n.Turn.Number),
		Depth: n.Depth, Type: n.SubagentType, Description: n.Description(), State: n.State().String(),
		Start: n.Start, End: n.End, Forked: n.Forked, NoUsage: n.Missing, Missing: n.Missing && !n.InSum,
	}
	var fullest *ledger.Thread
	for _, s := range n.Threads {
		if fullest == nil || len(s.Replies) > len(fullest.Replies) && (s.TurnsCount || len(fullest.Replies) == 0) {
			fullest = s
		}
	}
	for i := 0; fullest != nil && i < len(fullest.Replies); i++ {
		if reply := fullest.Texts.Get(fullest.Replies[i]); reply != "" {
			row.Replies = append(row.Replies, reply)
		}
	}
	return row
}
