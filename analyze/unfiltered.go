package analyze

import (
	"iter"
	"slices"
	"strings"

	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/parse/transcript"
)

// What follows serves reports whose figures depend on every call, and in which a filter only picks rows.

// Filter returns the filter that the view was selected with.
func (v *View) Filter() Filter { return v.filter }

// Admits reports whether a value meets the filter's conditions on a dimension, if it has any. It knows
// nothing of the spellings of models or the prefixes of sessions.
func (f *Filter) Admits(dimension, value string) bool {
	on := func(c Condition) bool { return c.Dimension == dimension }
	return !slices.ContainsFunc(f.Where, on) || slices.ContainsFunc(f.Where, func(c Condition) bool {
		return on(c) && matches(strings.ToLower(c.Value), strings.ToLower(value))
	})
}

// SumAll is [Sum] over all the calls of the wanted families, whatever the view's filter. Each fold is
// begun with a function that applies that filter to a family, and returns nil if it picks nothing.
func SumAll[F Fold[F]](v *View, wanted ledger.Test, begin func(pick func(*ledger.Family) *Picked) F) F {
	var pass Pass
	whole := v
	if v.filtered {
		// The view's own totals come from the same pass.
		pass.taskOf(v)
		whole = (&View{ledger: v.ledger}).Narrowed(wanted)
	}
	return Join(&pass, whole, func() F { return begin(v.newPicker(newReplayer()).pick) })()
}

// Buckets splits an entry's cost by bucket, which may come more than once. A share is picked if the
// entry is and the filter wants its bucket.
func (p *Picked) Buckets(index int32) iter.Seq2[transcript.Bucket, Share] {
	return func(yield func(transcript.Bucket, Share) bool) {
		picked := p.Share(index).Picked
		for doing, s := range p.shares(&p.Family.Entries[index]) {
			if s.Picked = picked && p.wants(doing.bucket); !yield(doing.bucket, s) {
				return
			}
		}
	}
}

// DimensionNamed returns one of the [Dimensions], with the values that it has when no filter is given.
func DimensionNamed(l *ledger.Ledger, name string) (Dimension, error) {
	return dimensionNamed(l, Filter{}, name)
}
