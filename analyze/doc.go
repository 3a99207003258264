// Package analyze answers questions about a [ledger.Ledger]: options in, rows out.
//
// [Select] applies a [Filter] and returns a [View], and each report is a method of that. No report
// holds the whole ledger. It is a [Fold]: a small type that is given one family after another, with
// the calls that the filter picked, and keeps only its sums. Each core has a fold of its own, and they
// are merged at the end. Money is an integer and every order is total, so the result does not depend
// on which core saw which family.
//
// A new report, in this package or another, needs no more than this:
//
//	type searches struct{ count int32 }
//
//	func (s *searches) Add(p *analyze.Picked) {
//		for e := range p.Calls() {
//			s.count += e.Call.Searches
//		}
//	}
//
//	func (s *searches) Merge(other *searches) { s.count += other.count }
//
//	count := analyze.Sum(view, func() *searches { return new(searches) }).count
//
// Reading the families is most of the work, so reports that are shown together share one [Pass]. A
// view's first pass also gives its [View.Totals] and [View.Warnings]: ask for those last.
//
// In rows, an empty string, a zero time and a nil pointer all mean that the source does not say.
package analyze
