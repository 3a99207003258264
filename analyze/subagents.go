package analyze

import (
	"cmp"
	"slices"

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
	// Missing is true when it was started and none of its usage was found.
	Missing bool
	Replies []string
}

type subagentNode struct {
	*conversation
	own, tree Spend
	picked    bool
	children  []*subagentNode
}

// Subagents lists the subagents as a tree: each is followed by those that it started, and siblings
// are dearest first.
func (v *View) Subagents() Rows[Subagent] {
	var roots []*subagentNode
	for _, f := range v.families {
		roots = append(roots, v.subagentTrees(f)...)
	}
	// An explicit stack, since the depth is the transcript's to choose.
	var items []*subagentNode
	for pending := cheapestFirst(roots); len(pending) > 0; {
		last := len(pending) - 1
		node := pending[last]
		items, pending = append(items, node), append(pending[:last], cheapestFirst(node.children)...)
	}
	return rowsOf(items, (*subagentNode).row)
}

func cheapestFirst(nodes []*subagentNode) []*subagentNode {
	slices.SortStableFunc(nodes, func(a, b *subagentNode) int {
		return cmp.Or(compareSpend(&b.tree, &a.tree), compareConversations(b.conversation, a.conversation), compareTurns(b.turn, a.turn))
	})
	return nodes
}

// subagentTrees returns the children of a family's sessions.
func (v *View) subagentTrees(f *family) []*subagentNode {
	if len(f.conversations) == len(f.sessions) {
		return nil
	}
	nodes := make([]subagentNode, len(f.conversations))
	for e, s := range v.picked(f) {
		node := &nodes[e.conversation().order]
		node.picked = true
		node.own.add(e, s)
		// Its turn may be short for the sake of another subagent.
		node.tree.LowerBound = node.tree.LowerBound || e.is(entryShort)
	}
	var roots []*subagentNode
	for _, s := range f.sessions {
		for _, c := range slices.Backward(s.subagents) {
			node := &nodes[c.order]
			if !v.hasConversation(f, c, node.picked || node.children != nil) {
				continue
			}
			node.conversation = c
			node.own.LowerBound = node.tree.LowerBound || c.incomplete != "" || c.missing && !c.covered
			node.tree = node.own
			for _, child := range node.children {
				node.tree.merge(&child.tree)
			}
			if c.depth == 1 {
				roots = append(roots, node)
			} else {
				nodes[c.parent.order].children = append(nodes[c.parent.order].children, node)
			}
		}
	}
	return roots
}

func (n *subagentNode) row() Subagent {
	row := Subagent{
		Spend: n.tree, Own: n.own, ID: n.ID, Session: n.session.ID, Parent: n.parent.ID, Turn: int(n.turn.number),
		Depth: n.depth, Type: n.subagentType, Description: n.description(), State: n.state().String(),
		Start: n.start, End: n.end, Forked: n.forked, Missing: n.missing,
	}
	var fullest *strand
	for _, s := range n.strands {
		if fullest == nil || len(s.Replies) > len(fullest.Replies) && (s.narrated || len(fullest.Replies) == 0) {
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

func (c *conversation) description() string {
	own := stated(c, func(s *strand) string { return s.Texts.Get(s.Description) })
	if c.spawn != nil {
		return cmp.Or(c.spawn.strand.Texts.Get(c.spawn.Description), own)
	}
	return own
}
