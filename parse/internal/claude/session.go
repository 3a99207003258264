package claude

import (
	"slices"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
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

func (c *conversation) foldPullRequest(pull transcript.PullRequest) {
	t := c.thread
	recent := t.PullRequests[max(0, len(t.PullRequests)-searchReach):]
	known := slices.ContainsFunc(recent, func(other transcript.PullRequest) bool {
		return other.Number == pull.Number && other.Repository == pull.Repository
	})
	if !known && pull.Number > 0 {
		pull.Branch = c.Branch
		t.PullRequests = append(t.PullRequests, pull)
	}
}
