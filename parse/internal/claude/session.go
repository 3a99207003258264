package claude

import (
	"slices"

	"github.com/convo/convo/parse/internal/format"
)

func (p *parser) foldTitle(c *conversation, title *rareFields) {
	t := c.thread
	if title.text.IsZero() || t.Named && !title.named {
		return
	}
	// A title is repeated after every turn, and the pool would keep each copy.
	if same := linkOf(title.text.Raw); same != c.Title {
		c.Title, t.Title = same, p.excerptOf(t, title.text, format.SummaryLength)
	}
	t.Named = title.named
}

// foldSummary takes an early client's title. It names a record and no session, and is often
// written into another session's file.
func (p *parser) foldSummary(summary *rareFields) {
	switch c := p.current(); {
	case c == nil:
		p.headline, p.headlineLeaf = slices.Clone(format.Excerpt(summary.text.Bytes(), format.SummaryLength)), summary.leaf
	case summary.leaf == c.Last || c.isOpening(summary.leaf):
		p.foldTitle(c, summary)
	}
}
