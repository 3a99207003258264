// Package analyze turns transcripts into one ledger of priced calls, and answers questions about it.
//
// [New] settles duplicates, links subagents and prices each call. [Ledger.Select] picks calls, and
// every method of the resulting [View] is a sum over them. In rows, an empty string, a zero time
// and a nil pointer all mean that the source does not say.
package analyze

import (
	"cmp"
	"slices"
	"time"

	"github.com/convo/convo/analyze/price"
	"github.com/convo/convo/parse/transcript"
)

// Options say how usage is priced and named.
type Options struct {
	// Prices is the price table. Without one, all usage is unpriced.
	Prices *price.Table
	// AssumeModel prices usage that names no model.
	AssumeModel string
	// Projects renames projects.
	Projects map[string]string
	// Location is the zone in which hours, days, weeks and months are cut. Nil means UTC.
	Location *time.Location
	// Now is the present, by which a conversation that has been silent for over a day has stopped.
	// If it is zero, every conversation stands as its source left it.
	Now transcript.Time
}

// A Ledger holds every call once, with its owner and its price. It does no I/O.
type Ledger struct {
	options   Options
	sources   map[sourceID]*source
	kin       kinship
	families  []*family
	spellings projectSpellings
}

type sourceID struct {
	path, part string
	gone       bool
}

type source struct {
	transcript *transcript.Transcript
	members    []*member
}

// New returns the ledger of the transcripts. Their order and any repeats among them change nothing.
func New(transcripts []*transcript.Transcript, options Options) *Ledger {
	options.Location = cmp.Or(options.Location, time.UTC)
	l := &Ledger{options: options, spellings: projectSpellings{}, sources: make(map[sourceID]*source, len(transcripts))}
	l.Update(transcripts)
	l.kin.forgetHolders()
	// A source that changes from here on is alive, whatever the times in its records.
	l.options.Now = 0
	return l
}

// Update takes in transcripts that are new or have changed. Each replaces the earlier one of the
// same Path, Part and Gone, so one without threads removes it. Only the families of sessions that
// they touch are worked out again, and the view returned holds just those, unfiltered.
//
// Views made earlier must not be used during or after it.
func (l *Ledger) Update(changed []*transcript.Transcript) *View {
	var added, removed []*member
	seen := make(map[sourceID]bool, len(changed))
	for _, t := range changed {
		id := sourceID{t.Path, t.Part, t.Gone}
		src := l.sources[id]
		if !seen[id] {
			if src != nil {
				removed = append(removed, src.members...)
			}
			seen[id], src = true, &source{transcript: t}
			l.sources[id] = src
		}
		for _, thread := range t.Threads {
			l.spellings.learn(thread)
			m := &member{thread: thread, source: t}
			src.members, added = append(src.members, m), append(added, m)
		}
	}

	redone := l.kin.regroup(added, removed)
	eachFamily(redone, func() *builder { return newBuilder(&l.options, l.spellings) }, func(b *builder, i int) { b.build(redone[i]) })
	l.families = append(slices.DeleteFunc(l.families, func(f *family) bool { return f.dissolved }), redone...)
	return newView(l, redone, selection{})
}
