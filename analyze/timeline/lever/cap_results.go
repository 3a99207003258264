package lever

import (
	"slices"

	"github.com/convo/convo/analyze/timeline"
	"github.com/convo/convo/parse/transcript"
)

const flagCapResults = "cap-results"

// CapResults limits each tool result to a number of tokens, in the way that its client does.
type CapResults struct{ Tokens int64 }

func parseCapResults(text string) (Change, error) {
	tokens, err := parseTokens(text, 100, "4k")
	return CapResults{tokens}, err
}

// Flag implements [Change].
func (CapResults) Flag() string    { return flagCapResults }
func (r CapResults) value() string { return formatTokens(r.Tokens) }
func (CapResults) subject() string { return "" }

func (r CapResults) policy(c *Conversation) timeline.Policy {
	// No client takes a token for less than a byte, so a result of so few bytes is never cut.
	if max(c.largestResult, c.longestResult) <= r.Tokens {
		return nil
	}
	return resizing(func(p *timeline.Piece) int64 {
		if p.Part != transcript.PartToolResults || max(p.Tokens, int64(p.Bytes)) <= r.Tokens {
			return p.Tokens
		}
		if rule, capped := c.capOf(p); capped {
			return min(p.Tokens, r.cut(p, rule))
		}
		return p.Tokens
	})
}

// capOf returns the client's rule for a result. Where its rules are unknown, every result is plainly cut.
func (c *Conversation) capOf(p *timeline.Piece) (*transcript.ResultCap, bool) {
	for i := range c.Client.Caps {
		rule := &c.Client.Caps[i]
		switch {
		case rule.Tool != "":
			if p.Use != transcript.None && c.KindOf(p.Use).Name == rule.Tool {
				return rule, true
			}
		case len(rule.Buckets) == 0 || slices.Contains(rule.Buckets, p.Bucket()):
			return rule, true
		}
	}
	return &transcript.ResultCap{}, len(c.Client.Caps) == 0
}

// cut returns the tokens that are left of a result.
func (r CapResults) cut(p *timeline.Piece, rule *transcript.ResultCap) int64 {
	tokensPerByte := float64(p.Tokens) / float64(max(1, p.Bytes))
	limit := r.Tokens
	if rule.BytesPerToken > 0 {
		limit = times(max(rule.LeastBytes, times(r.Tokens, rule.BytesPerToken)), tokensPerByte)
	}
	notice := times(rule.NoticeBytes, tokensPerByte)
	switch {
	case p.Tokens <= limit:
		return p.Tokens
	case rule.Replaces:
		return notice
	}
	return limit + notice
}
