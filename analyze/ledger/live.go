package ledger

import (
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// A Live ledger keeps every family in memory, and takes in sources as they change.
type Live struct {
	options   Options
	sources   map[sourceID]*liveSource
	kinship   kinship
	spellings projectSpellings
	groups    []group
	// built counts the families that have been worked out, and so gives each its order.
	built int64
}

type sourceID struct {
	path, part string
	gone       bool
}

func idOf(t *transcript.Transcript) sourceID { return sourceID{t.Path, t.Part, t.Gone} }

type liveSource struct {
	transcript *transcript.Transcript
	members    []*member
}

// A Change is what one update did to a [Live] ledger.
type Change struct {
	// Ledger holds the sources that changed, and the families that were worked out again.
	Ledger *Ledger
	// Replaced are the families that those take the place of.
	Replaced []*Family
}

// NewLive returns the live ledger of some transcripts.
func NewLive(transcripts []*transcript.Transcript, options Options) *Live {
	l := &Live{options: options, sources: make(map[sourceID]*liveSource, len(transcripts)), spellings: projectSpellings{}}
	l.Update(transcripts)
	l.kinship.forgetHolders()
	// A source that changes from here on is alive, whatever the times in its records.
	l.options.Now = 0
	return l
}

// Ledger returns the whole ledger as it stands. It must not be used after the next update.
func (l *Live) Ledger() *Ledger { return l.ledgerOf(l.groups, l.sources) }

func (l *Live) ledgerOf(groups []group, sources map[sourceID]*liveSource) *Ledger {
	return newLedger(groups, func() []transcript.Source {
		places := make(map[*Family]int, len(groups))
		for i := range groups {
			places[groups[i].built] = i
		}
		list := make([]transcript.Source, 0, len(sources))
		for id, s := range sources {
			source := transcript.Source{Path: id.path, Part: id.part, Gone: id.gone, Problems: s.transcript.Problems, Family: transcript.None}
			if len(s.members) > 0 {
				source.Family = places[s.members[0].family]
			}
			list = append(list, source)
		}
		return list
	}, l.options)
}

// Update takes in transcripts that are new or have changed. Each replaces the earlier one of the
// same Path, Part and Gone, so one without threads removes it.
func (l *Live) Update(changed []*transcript.Transcript) Change {
	var added, removed []*member
	sources := make(map[sourceID]*liveSource, len(changed))
	for i, t := range changed {
		id := idOf(t)
		if sources[id] == nil {
			if earlier := l.sources[id]; earlier != nil {
				removed = append(removed, earlier.members...)
			}
			sources[id] = &liveSource{transcript: t}
			l.sources[id] = sources[id]
		}
		members := membersOf(changed[i : i+1])
		sources[id].members, added = append(sources[id].members, members...), append(added, members...)
	}
	redone := l.build(l.kinship.regroup(added, removed))
	change := Change{Ledger: l.ledgerOf(redone, sources)}
	l.groups = append(slices.DeleteFunc(l.groups, func(g group) bool {
		if g.built.dissolved {
			change.Replaced = append(change.Replaced, g.built)
		}
		return g.built.dissolved
	}), redone...)
	return change
}

func (l *Live) build(families []*Family) []group {
	groups := make([]group, len(families))
	for i, f := range families {
		groups[i] = group{outline: f.outline(), built: f, read: f.transcripts}
		f.Order, l.built = l.built, l.built+1
		l.spellings.learn(groups[i].outline.Projects)
	}
	inParallel(len(families), func() func(int) {
		b := newBuilder(&l.options, func() projectSpellings { return l.spellings })
		return func(i int) { b.build(families[i]) }
	})
	return groups
}
