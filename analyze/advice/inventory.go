package advice

import (
	"cmp"
	"maps"
	"slices"

	"github.com/convo/convo/analyze/timeline"
	"github.com/convo/convo/analyze/timeline/lever"
	"github.com/convo/convo/parse/transcript"
)

// An inventory lists, for each agent, what the picked conversations hold that a lever could act on.
type inventory map[string]*stock

// A stock is one agent's part of an inventory.
type stock struct {
	// models has what the conversations that called a model cost. subagentModels is the same for subagents alone.
	models, subagentModels map[string]transcript.Money
	// labelled has the most tokens that each named text took in any one conversation.
	labelled map[timeline.Account]int64
	// peak is the largest prompt, and largestResult the largest tool result.
	peak, largestResult int64
	// openings sums, over so many sessions, what the client put before the first message.
	openings, sessions int64
}

func (inv inventory) of(agent string) *stock {
	if inv[agent] == nil {
		inv[agent] = &stock{
			models: map[string]transcript.Money{}, subagentModels: map[string]transcript.Money{}, labelled: map[timeline.Account]int64{},
		}
	}
	return inv[agent]
}

func (inv inventory) add(c *lever.Conversation, actual *Figures) {
	s := inv.of(c.Agent)
	models := s.models
	if c.Subagent {
		models = s.subagentModels
	} else if opening := c.Opening(); opening > 0 {
		s.openings, s.sessions = s.openings+opening, s.sessions+1
	}
	for _, model := range c.Models() {
		models[model] += actual.Costs.Total()
	}
	for account, tokens := range c.Labelled() {
		s.labelled[account] = max(s.labelled[account], tokens)
	}
	s.peak, s.largestResult = max(s.peak, c.Peak()), max(s.largestResult, c.LargestResult())
}

func (inv inventory) merge(other inventory) {
	for agent, more := range other {
		inv.of(agent).merge(more)
	}
}

func (s *stock) merge(other *stock) {
	for model, cost := range other.models {
		s.models[model] += cost
	}
	for model, cost := range other.subagentModels {
		s.subagentModels[model] += cost
	}
	for account, tokens := range other.labelled {
		s.labelled[account] = max(s.labelled[account], tokens)
	}
	s.peak, s.largestResult = max(s.peak, other.peak), max(s.largestResult, other.largestResult)
	s.openings, s.sessions = s.openings+other.openings, s.sessions+other.sessions
}

// within returns the stock of one agent or, for none, of them all.
func (inv inventory) within(agent string) *stock {
	all := inventory{}.of("")
	for name, s := range inv {
		if agent == "" || agent == name {
			all.merge(s)
		}
	}
	return all
}

// accounts returns the named texts, the largest first.
func (s *stock) accounts() []timeline.Account {
	return slices.SortedFunc(maps.Keys(s.labelled), func(a, b timeline.Account) int {
		return cmp.Or(cmp.Compare(s.labelled[b], s.labelled[a]), cmp.Compare(a.Part, b.Part), cmp.Compare(a.Label, b.Label))
	})
}

// byCost returns models, the one whose conversations cost most first.
func byCost(models map[string]transcript.Money) []string {
	return slices.SortedFunc(maps.Keys(models), func(a, b string) int { return cmp.Or(cmp.Compare(models[b], models[a]), cmp.Compare(a, b)) })
}
