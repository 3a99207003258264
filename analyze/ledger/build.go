package ledger

import (
	"github.com/convo/convo/analyze/price"
	"github.com/convo/convo/parse/transcript"
)

// A builder works out one family after another, reusing its tables.
type builder struct {
	options   *Options
	spellings func() projectSpellings
	tariffs   map[tariffID]*price.Tariff

	kinship kinship

	*Family
	byName                       map[transcript.Conversation]*Conversation
	callKeys, toolKeys, turnKeys keyIndex
	requests                     map[requestID]int32
}

func newBuilder(options *Options, spellings func() projectSpellings) *builder {
	return &builder{
		options:   options,
		spellings: spellings,
		tariffs:   map[tariffID]*price.Tariff{},
		requests:  map[requestID]int32{},
		byName:    map[transcript.Conversation]*Conversation{},
	}
}

// build takes the steps that the package comment lists.
func (b *builder) build(f *Family) {
	b.Family = f
	clear(b.byName)

	b.correctAgents()
	b.matchRoundedTimes()
	b.gatherConversations()
	b.assignCalls()
	b.linkSubagents()
	b.deductSubagents()
	b.assignTurns()
	b.stopSilent()
	b.assignCompactions()
	b.assignCommits()
	b.reconcileTotals()
	b.priceEntries()
	b.dropText()
}
