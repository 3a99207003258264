package analyze

import (
	"github.com/convo/convo/analyze/price"
	"github.com/convo/convo/parse/transcript"
)

// A builder works out one family after another, reusing its tables.
type builder struct {
	options   *Options
	spellings projectSpellings
	tariffs   map[tariffID]*price.Tariff

	*family
	byName                       map[transcript.Conversation]*conversation
	callKeys, toolKeys, turnKeys keyIndex
	requests                     map[requestID]int32
}

func newBuilder(options *Options, spellings projectSpellings) *builder {
	return &builder{
		options:   options,
		spellings: spellings,
		tariffs:   map[tariffID]*price.Tariff{},
		byName:    map[transcript.Conversation]*conversation{},
	}
}

func (b *builder) build(f *family) {
	b.family = f
	clear(b.byName)

	b.gatherConversations()
	b.settleCalls()
	b.linkSubagents()
	b.settleTurns()
	b.stopSilent()
	b.settleCompactions()
	b.reconcileTotals()
	b.priceEntries()
}
