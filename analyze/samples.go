package analyze

import (
	"cmp"
	"slices"

	"github.com/convo/convo/analyze/ledger"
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
func (v *View) ActivitySamples() []Sample { return v.samples((*Picked).activitySamples) }

// ContextSamples splits the bill by conversation, part and label.
func (v *View) ContextSamples() []Sample { return v.samples((*Picked).contextSamples) }

// samples lists those of every family, by project and session.
func (v *View) samples(of func(*Picked) []Sample) []Sample {
	byFamily := joinList(new(Pass), v, All, func(p *Picked, rows *ranking[[]Sample]) {
		if r := (rank{family: p.Family.Order}); rows.admits(&r) {
			rows.put(&r, func() []Sample { return of(p) })
		}
	})
	samples := slices.Concat(byFamily().List()...)
	slices.SortStableFunc(samples, func(a, b Sample) int {
		return cmp.Or(cmp.Compare(a.Project, b.Project), cmp.Compare(a.Session, b.Session))
	})
	return samples
}

func (p *Picked) activitySamples() (samples []Sample) {
	type row struct {
		conversation *ledger.Conversation
		activity
	}
	index := map[row]int{}
	for e := range p.Calls() {
		for doing, s := range p.shares(e) {
			if !p.wants(doing.bucket) {
				continue
			}
			r := row{e.Conversation(), doing}
			if _, known := index[r]; !known {
				index[r], samples = len(samples), append(samples, sampleOf(r.conversation, doing.bucket.String(), doing.label))
			}
			sample := &samples[index[r]]
			if sample.Cost += s.Cost; s.Counts {
				sample.Tokens += e.Call.Usage.Total()
			}
		}
	}
	return samples
}

func (p *Picked) contextSamples() (samples []Sample) {
	for _, b := range p.carry().balances {
		account := p.Accounts().At(b.account)
		sample := sampleOf(b.conversation, account.Part.String(), account.Label)
		sample.Cost, sample.Tokens = b.Cost, b.Tokens
		samples = append(samples, sample)
	}
	return samples
}

func sampleOf(c *ledger.Conversation, category, label string) Sample {
	s := Sample{Project: c.Session.Project, Session: c.Session.ID, Category: category, Label: label}
	for ; c.Parent != nil; c = c.Parent {
		s.Subagents = append(s.Subagents, c.SubagentType)
	}
	slices.Reverse(s.Subagents)
	return s
}
