package analyze

import (
	"cmp"
	"maps"
	"slices"

	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/parse/transcript"
)

// A summary is what every answer needs besides its own rows: the totals, and the causes of warnings.
type summary struct {
	totals  Totals
	caveats map[Caveat]int
	// warnings has the count of each warning about the picked calls.
	warnings map[Warning]int
	doubts   dateDoubts

	// bills are those of the families that were summed, and leftOut has the order of the others.
	bills   []familyBill
	leftOut map[int64]bool
}

// ceiling is the most that a view sums. It leaves room in a Money for the bill at other rates.
const ceiling = float64(1e9 * transcript.Dollar)

// CanSum reports whether a family's bill is small enough to be summed. Views leave any other out.
func CanSum(f *ledger.Family) bool { return f.Bill <= ceiling }

type familyBill struct {
	order int64
	bill  float64
	// path is the first of the family's sources.
	path string
}

func billOf(f *ledger.Family) familyBill {
	b := familyBill{order: f.Order, bill: f.Bill}
	for t := range f.Threads() {
		b.path = min(cmp.Or(b.path, t.Source.Path), t.Source.Path)
	}
	return b
}

func newSummary() *summary {
	return &summary{caveats: map[Caveat]int{}, warnings: map[Warning]int{}, leftOut: map[int64]bool{}}
}

// summarised returns the view's summary, with a pass of its own if there has been none.
func (v *View) summarised() *summary {
	if v.summary.Load() == nil {
		var pass Pass
		pass.taskOf(v)
		pass.run()
	}
	return v.summary.Load()
}

func (s *summary) add(p *Picked) {
	s.bills = append(s.bills, billOf(p.Family))
	s.addTotals(p)
	s.addUnpriced(p)
	s.addMissing(p)
}

func (s *summary) leaveOut(b familyBill) {
	const message = "a session is left out, as its usage would take the bill past $1 billion; its counts are probably damaged"
	s.leftOut[b.order] = true
	s.warnings[Warning{Kind: "excessive_cost", Message: message, Path: b.path}]++
}

// leaveOutExcess leaves out the most expensive families until the rest can be summed. If it had to,
// it reports true, and the sums must be made again.
func (s *summary) leaveOutExcess() bool {
	var sum float64
	slices.SortFunc(s.bills, func(a, b familyBill) int { return cmp.Or(cmp.Compare(a.bill, b.bill), cmp.Compare(a.order, b.order)) })
	for _, b := range s.bills {
		if sum += b.bill; sum > ceiling {
			s.leaveOut(b)
		}
	}
	s.bills = nil
	return sum > ceiling
}

// mergeSummaries returns the first of some summaries with all the others in it, or nil for none.
func mergeSummaries(parts []*summary) *summary {
	if len(parts) == 0 {
		return nil
	}
	s := parts[0]
	for _, other := range parts[1:] {
		s.totals.merge(&other.totals)
		addCounts(s.caveats, other.caveats)
		addCounts(s.warnings, other.warnings)
		s.bills = append(s.bills, other.bills...)
		s.doubts.undated += other.doubts.undated
		s.doubts.straddling += other.doubts.straddling
		maps.Copy(s.leftOut, other.leftOut)
	}
	return s
}

func addCounts[K comparable, N int | int64](sums, counts map[K]N) {
	for key, count := range counts {
		sums[key] += count
	}
}
