package fold

import (
	"slices"

	"github.com/convo/convo/parse/internal/agents/claude/record"
	"github.com/convo/convo/parse/internal/format"
)

func (c *conversation) foldTitle(title *record.RareFields) {
	t := c.thread
	if title.Text.IsZero() || t.Named && !title.Named {
		return
	}
	// A title is repeated after every turn, and the pool would keep each copy.
	if same := record.LinkOf(title.Text.Raw); same != c.Title {
		c.Title, t.Title = same, t.ExcerptJSON(title.Text, format.SummaryLength)
	}
	t.Named = title.Named
}

// foldSummary takes an early client's title. It names a record and no session, and is often
// written into another session's file.
func (p *parser) foldSummary(summary *record.RareFields) {
	switch c := p.current(); {
	case c == nil:
		p.headline, p.headlineLeaf = slices.Clone(format.Excerpt(summary.Text.Bytes(), format.SummaryLength)), summary.Leaf
	case summary.Leaf == c.Last || c.isOpening(summary.Leaf):
		c.foldTitle(summary)
	}
}
