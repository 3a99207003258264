package analyze

import (
	"maps"
	"slices"

	"github.com/convo/convo/analyze/internal/freeze"
	"github.com/convo/convo/parse/transcript"
)

// Most of a long history never changes again, so the sums of its settled families are kept from one
// overview to the next, and only the others are read. They are a cache: whenever anything that they
// rest on differs, all the families are summed again.

// worthRemembering is how many calls must be spared before sums are stored. Fewer take only a few milliseconds.
const worthRemembering = 2000

// A memory is the sums of some settled families.
type memory struct {
	// basis is that of the ledger, and top the number of rows that the lists keep.
	basis uint64
	top   int
	// revisions are those of the families.
	revisions []uint64
	sums      *overviewSums
}

// rememberedSums returns the sums of an overview with the help of the ledger's memo, or nil if that is no help.
func (v *View) rememberedSums(top int) *overviewSums {
	memo := v.ledger.Options.Memo
	if memo == nil || v.filtered || v.only != nil || top == All {
		return nil
	}
	settled := v.ledger.Settled()
	if callsOf(settled) < worthRemembering {
		return nil
	}
	sumOf := func(chosen func(revision uint64) bool) *overviewSums {
		return v.On(v.ledger.Part(chosen)).sumOverview(top)
	}
	m := recall(memo.Load(), v.ledger.Basis(), top, settled)
	newly := maps.Clone(settled)
	for _, revision := range m.revisions {
		delete(newly, revision)
	}
	if m.sums == nil || callsOf(newly) >= worthRemembering {
		m.add(sumOf(func(revision uint64) bool { return newly[revision] > 0 }), newly)
		if data, err := freeze.Encode(m); err == nil {
			memo.Store(data)
		}
		clear(newly)
	}
	m.sums.merge(sumOf(func(revision uint64) bool { return settled[revision] == 0 || newly[revision] > 0 }))
	// A bill that is too large to sum is cut down by looking at all its families together.
	if len(m.sums.summary.leftOut) > 0 || m.sums.summary.totals.Cost > transcript.Money(ceiling) {
		return nil
	}
	return m.sums
}

// RememberedDays returns the view's [View.Group] by day from the sums that [View.Overview] keeps for the
// same top. It is nil where such sums are no help.
func (v *View) RememberedDays(top int) []Group {
	sums := v.rememberedSums(top)
	if sums == nil {
		return nil
	}
	v.summary.Store(sums.summary)
	return sums.days.rows("day")
}

func callsOf(families map[uint64]int) (calls int) {
	for _, count := range families {
		calls += count
	}
	return calls
}

// recall returns the stored memory if it still holds, and otherwise an empty one.
func recall(data []byte, basis uint64, top int, settled map[uint64]int) *memory {
	m, err := freeze.Decode[memory](data)
	if err != nil || m.basis != basis || m.top != top || slices.ContainsFunc(m.revisions, func(r uint64) bool { return settled[r] == 0 }) {
		return &memory{basis: basis, top: top}
	}
	return m
}

func (m *memory) add(sums *overviewSums, families map[uint64]int) {
	if m.revisions = slices.AppendSeq(m.revisions, maps.Keys(families)); m.sums == nil {
		m.sums = sums
	} else {
		m.sums.merge(sums)
	}
	m.sums.sessions.cut()
	m.sums.turns.cut()
	m.sums.findings.trim()
	m.sums.splits.activities.byKind = nil
}
