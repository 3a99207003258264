package analyze

import (
	"cmp"
	"iter"
	"slices"
	"sync"

	"github.com/convo/convo/parse/transcript"
)

// A View is the calls that a filter picked. Money and tokens sum those calls; descriptive fields
// describe whole sessions. Its methods may be called from several goroutines.
type View struct {
	ledger   *Ledger
	families []*family
	selection
	// excessive are the families that are left out because their money could not be summed.
	excessive []*family

	// These are shared by several reports, and each is worked out when first needed.
	sums     func() []familySums
	carry    func() *carry
	cache    func() *cacheStudy
	activity func() map[activity]*Activity
}

// Rows is a list whose rows are built when they are asked for, so that a long one takes little
// memory and a short excerpt of it little time.
type Rows[T any] struct {
	Len int
	At  func(index int) T
}

// rowsOf makes each item into a row on demand.
func rowsOf[I, T any](items []I, build func(I) T) Rows[T] {
	return Rows[T]{Len: len(items), At: func(i int) T { return build(items[i]) }}
}

func newView(l *Ledger, families []*family, sel selection) *View {
	v := &View{ledger: l, selection: sel}
	v.families, v.excessive = withinCeiling(families)
	v.sums, v.carry = sync.OnceValue(v.sumTurns), sync.OnceValue(v.replayAll)
	v.cache, v.activity = sync.OnceValue(v.studyCache), sync.OnceValue(v.sumActivity)
	return v
}

// ceiling is the most that a view sums. It leaves room in a Money for the bill at other rates.
const ceiling = float64(1e9 * transcript.Dollar)

// withinCeiling sets the dearest families aside until the rest can be summed.
func withinCeiling(families []*family) (kept, excessive []*family) {
	var sum float64
	for _, f := range families {
		sum += f.bill
	}
	if sum <= ceiling {
		return families, nil
	}
	sorted := slices.SortedStableFunc(slices.Values(families), func(a, b *family) int { return cmp.Compare(a.bill, b.bill) })
	fit := 0
	for sum = 0; fit < len(sorted) && sum+sorted[fit].bill <= ceiling; fit++ {
		sum += sorted[fit].bill
	}
	return sorted[:fit], sorted[fit:]
}

// picked yields the family's picked entries, each with the share of it that was picked.
func (v *View) picked(f *family) iter.Seq2[*entry, share] {
	return func(yield func(*entry, share) bool) {
		left := v.left[f]
		for i := range f.entries {
			if left != nil && left[i] {
				continue
			}
			// This is shareOf by hand, as the call would cost more than most bodies of this loop.
			e := &f.entries[i]
			s := wholeOf(e)
			if v.picksPartOf(e) {
				s = v.partialShare(f, e)
			}
			if s.any && !yield(e, s) {
				return
			}
		}
	}
}

// pick returns the picked share of one entry.
func (v *View) pick(f *family, index int32) share {
	if v.filtered {
		if left := v.left[f]; left != nil && left[index] {
			return share{}
		}
	}
	return v.shareOf(f, &f.entries[index])
}

func (v *View) shareOf(f *family, e *entry) share {
	if v.picksPartOf(e) {
		return v.partialShare(f, e)
	}
	return wholeOf(e)
}

func (v *View) picksPartOf(e *entry) bool { return v.buckets != nil || e.is(entryWithheld) }

func (v *View) partialShare(f *family, e *entry) (sum share) {
	for doing, s := range f.shares(e) {
		if v.wants(doing.bucket) && !e.is(entryWithheld) {
			sum = share{cost: sum.cost + s.cost, whole: sum.whole || s.whole, any: true}
		}
	}
	return sum
}

func (v *View) wants(bucket transcript.Bucket) bool {
	return v.buckets == nil || slices.Contains(v.buckets, bucket)
}

// familySums holds what the view picked of each turn of a family.
type familySums []turnSums

type turnSums struct {
	Spend
	subagents, background transcript.Money
	toolCalls, toolErrors int32
	// shown is true if the turn has a picked call, or nothing is filtered.
	shown bool
}

func (v *View) sumTurns() []familySums {
	all := make([]familySums, len(v.families))
	eachFamily(v.families, func() struct{} { return struct{}{} }, func(_ struct{}, index int) {
		f := v.families[index]
		sums := make(familySums, len(f.turns))
		for i, t := range f.turns {
			sums[i].shown, sums[i].LowerBound = v.keeps(t.session), t.short
			sums[i].uncounted = t.firstEntry == transcript.None && (t.short || t.said != nil && t.said.Reply != 0)
		}
		for e, s := range v.picked(f) {
			t, c := &sums[e.turn.index], e.conversation()
			t.shown = true
			t.add(e, s)
			if c.parent != nil {
				t.subagents += s.cost
			}
			if c.background || e.call.Flags&transcript.Background != 0 {
				t.background += s.cost
			}
		}
		for i := range f.uses {
			if u := &f.uses[i]; v.hasUse(f, u) {
				t := &sums[u.turn.index]
				t.toolCalls++
				t.uncounted = t.uncounted || u.turn.firstEntry == transcript.None
				if u.tool.Flags&transcript.Failed != 0 {
					t.toolErrors++
				}
			}
		}
		all[index] = sums
	})
	return all
}

// keeps reports whether a session's rows without calls remain.
func (v *View) keeps(s *session) bool { return !v.filtered && !s.filtered || s == v.whole }

// hasUse reports whether a tool use is in the view.
func (v *View) hasUse(f *family, u *use) bool {
	return u.turn != nil && (v.buckets == nil || v.wants(u.kind().Bucket)) && v.goesWith(f, u.turn, u.entry)
}

// goesWith reports whether something that is no call itself is in the view. Filters pick calls, so
// it goes with the entry beside it or, for want of one, with its turn's first.
func (v *View) goesWith(f *family, t *turn, beside int32) bool {
	if beside == transcript.None {
		beside = t.firstEntry
	}
	if beside == transcript.None && t.lump != nil {
		beside = *t.lump
	}
	return v.keeps(t.session) || beside != transcript.None && v.pick(f, beside).any
}
