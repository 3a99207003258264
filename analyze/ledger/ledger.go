package ledger

import (
	"cmp"
	"iter"
	"regexp"
	"slices"
	"sync"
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
	// Tickets finds the ticket in the name of a branch. Nil means the usual pattern.
	Tickets *regexp.Regexp
	// Clients holds what is known of each agent's program, by the agent's name.
	Clients map[string]transcript.Client
	// AccountOf, if set, names the account that a source's path belongs to, or "". It may be called from any goroutine.
	AccountOf func(path string) string
	// NoText leaves out all prompts, replies, titles, descriptions, commands and paths. It changes no figure.
	NoText bool
	// Location is the zone in which hours, days, weeks and months are cut. Nil means UTC.
	Location *time.Location
	// Now is the present, by which a conversation that has been silent for over a day has stopped.
	// If it is zero, every conversation stands as its source left it.
	Now transcript.Time
	// Memo, if set, keeps sums from one run to the next.
	Memo *Memo
	// KeepCalls, if it is above 0, keeps the families that were last used in memory, up to about so many
	// calls. It is for a caller that asks one question after another about the same sessions.
	KeepCalls int
}

// Canonical returns the one id that stands for all the spellings of a model.
func (o *Options) Canonical(model string) string {
	if o.Prices == nil {
		return model
	}
	return o.Prices.Canonical(model)
}

// A Ledger is all the families of some sources. Its methods may be called from several goroutines.
type Ledger struct {
	Options Options

	groups  []group
	sources func() []transcript.Source
	// recent is nil unless [Options.KeepCalls] asks for it.
	recent *recentGroups
	// These look across all families, and are worked out when they are first needed.
	spellings    func() projectSpellings
	pullRequests func() map[branchID]string
	launching    func() []launchingGroup
}

// A group is one family that has been worked out, or some sources that hold whole families.
type group struct {
	outline *transcript.Outline
	built   *Family
	read    func() []*transcript.Transcript
	// revision is that of the stored family, and leftOut is set in a [Ledger.Part].
	revision uint64
	leftOut  bool
}

// Open returns the ledger of some stored families, and reads none of them yet. sources lists the
// sources that they are from, and any others that have problems.
func Open(stored []transcript.Family, sources func() []transcript.Source, options Options) *Ledger {
	groups := make([]group, len(stored))
	for i := range stored {
		groups[i] = group{outline: &stored[i].Outline, read: stored[i].Read, revision: stored[i].Revision}
	}
	return newLedger(groups, sources, options)
}

// New returns the ledger of transcripts that are in memory. Their order and any repeats among them
// change nothing.
func New(transcripts []*transcript.Transcript, options Options) *Ledger {
	return NewLive(transcripts, options).Ledger()
}

func newLedger(groups []group, sources func() []transcript.Source, options Options) *Ledger {
	options.Location = cmp.Or(options.Location, time.UTC)
	l := &Ledger{Options: options, groups: groups, sources: sources}
	l.spellings, l.pullRequests = sync.OnceValue(l.learnSpellings), sync.OnceValue(l.placePullRequests)
	if options.KeepCalls > 0 {
		l.recent = &recentGroups{room: options.KeepCalls}
	}
	l.launching = sync.OnceValue(l.findLaunchingGroups)
	return l
}

// IsEmpty reports whether no source has any conversation.
func (l *Ledger) IsEmpty() bool { return len(l.groups) == 0 }

// Begins returns the earliest time in any source, or 0 if none has a time.
func (l *Ledger) Begins() (first transcript.Time) {
	for i := range l.groups {
		if at := l.groups[i].outline.First; at != 0 {
			first = min(cmp.Or(first, at), at)
		}
	}
	return first
}

// A Test tells from an outline whether the families behind it are worth reading. The nil Test accepts all.
type Test func(*transcript.Outline) bool

func (test Test) accepts(g *group) bool { return !g.leftOut && (test == nil || test(g.outline)) }

// Walk visits the wanted families on all cores, in no order. It calls newVisitor once for each core,
// before any visit, and that visitor is given one family at a time. The test is tried just before a
// family is read, from any of those cores.
func (l *Ledger) Walk(wanted Test, newVisitor func() func(*Family)) {
	// With the largest first, no core is left alone with a long task at the end.
	var order []int
	for i := range l.groups {
		if wanted.accepts(&l.groups[i]) {
			order = append(order, i)
		}
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(l.groups[b].outline.Calls, l.groups[a].outline.Calls) })
	inParallel(len(order), func() func(int) {
		b, visit := newBuilder(&l.Options, l.spellings), newVisitor()
		return func(task int) {
			if wanted.accepts(&l.groups[order[task]]) {
				for f := range l.familiesOf(order[task], b) {
					visit(f)
				}
			}
		}
	})
}

// InOrder yields the wanted families one after another, in the order of their sources.
func (l *Ledger) InOrder(wanted Test) iter.Seq[*Family] {
	return func(yield func(*Family) bool) {
		b := newBuilder(&l.Options, l.spellings)
		for i := range l.groups {
			if !wanted.accepts(&l.groups[i]) {
				continue
			}
			for f := range l.familiesOf(i, b) {
				if !yield(f) {
					return
				}
			}
		}
	}
}

// familiesOf yields the families of one group.
func (l *Ledger) familiesOf(index int, b *builder) iter.Seq[*Family] {
	switch g := &l.groups[index]; {
	case g.built != nil:
		return func(yield func(*Family) bool) { yield(g.built) }
	case l.recent != nil:
		return slices.Values(l.recent.families(g.outline, l.build(index, b)))
	default:
		return l.build(index, b)
	}
}

// build reads one group, and works its families out one by one as they are asked for.
func (l *Ledger) build(index int, b *builder) iter.Seq[*Family] {
	return func(yield func(*Family) bool) {
		families := b.kinship.split(membersOf(l.groups[index].read()))
		for i, f := range families {
			f.Order, families[i] = int64(index)<<32|int64(i), nil
			if b.build(f); !yield(f) {
				return
			}
		}
	}
}
