package analyze

import (
	"cmp"
	"slices"

	"github.com/convo/convo/analyze/timeline"
	"github.com/convo/convo/parse/transcript"
)

// A Sample is what one conversation spent on one row of a split.
type Sample struct {
	Project, Session string
	// Subagents are the types of the subagents from the session down to the conversation.
	Subagents []string
	// Category is a bucket or a part.
	Category, Label string
	Cost            transcript.Money
	Tokens          int64
}

// ActivitySamples splits the bill by conversation, bucket and label.
func (v *View) ActivitySamples() []Sample {
	type row struct {
		conversation *conversation
		activity
	}
	var samples []Sample
	for _, f := range v.families {
		index := map[row]int{}
		for e := range v.picked(f) {
			for doing, s := range f.shares(e) {
				if !v.wants(doing.bucket) {
					continue
				}
				r := row{e.conversation(), doing}
				if _, known := index[r]; !known {
					index[r], samples = len(samples), append(samples, r.conversation.sample(doing.bucket.String(), doing.label))
				}
				sample := &samples[index[r]]
				if sample.Cost += s.cost; s.whole {
					sample.Tokens += e.call.Usage.Total()
				}
			}
		}
	}
	return sortSamples(samples)
}

// ContextSamples splits the bill by conversation, part and label.
func (v *View) ContextSamples() []Sample {
	var samples []Sample
	r := newReplayer(v)
	r.onBalance = func(c *conversation, account int32, amount *timeline.Balance) {
		a := r.measurer.Accounts.At(account)
		sample := c.sample(a.Part.String(), a.Label)
		sample.Cost, sample.Tokens = amount.Cost, amount.Tokens
		samples = append(samples, sample)
	}
	for _, f := range v.families {
		r.replay(f)
	}
	return sortSamples(samples)
}

func (c *conversation) sample(category, label string) Sample {
	s := Sample{Project: c.session.project, Session: c.session.ID, Category: category, Label: label}
	for ; c.parent != nil; c = c.parent {
		s.Subagents = append(s.Subagents, c.subagentType)
	}
	slices.Reverse(s.Subagents)
	return s
}

func sortSamples(samples []Sample) []Sample {
	slices.SortStableFunc(samples, func(a, b Sample) int {
		return cmp.Or(cmp.Compare(a.Project, b.Project), cmp.Compare(a.Session, b.Session))
	})
	return samples
}
