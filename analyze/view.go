package analyze

import (
	"iter"
	"slices"
	"sync/atomic"

	"github.com/convo/convo/analyze/ledger"
)

// A View is the calls that a filter picked. Money and tokens sum those calls; descriptive fields
// describe whole sessions. Its methods may be called from several goroutines.
type View struct {
	ledger *ledger.Ledger
	selection
	// only, if set, is the one family in view, which is then not read again.
	only *ledger.Family

	// These are small and serve several reports, so they are kept once a pass has worked them out.
	summary atomic.Pointer[summary]
	splits  atomic.Pointer[splits]
}

// Select returns the view of the calls that a filter picks. It reads only the families in which it
// must look for a session. Its errors are all mistakes in the filter.
func Select(l *ledger.Ledger, filter Filter) (*View, error) {
	sel, err := compile(l, filter)
	if err != nil {
		return nil, err
	}
	return &View{ledger: l, selection: sel}, nil
}

// Ledger returns the ledger that the view picks from.
func (v *View) Ledger() *ledger.Ledger { return v.ledger }

// On returns the view's calls in a part of its ledger. Sessions that the filter names stay those of the whole.
func (v *View) On(part *ledger.Ledger) *View { return &View{ledger: part, selection: v.selection} }

// Families yields the families in view one after another, in the order of their sources. It is for
// output that is written as it goes. Sums are quicker with a [Fold].
func (v *View) Families() iter.Seq[*Picked] {
	return func(yield func(*Picked) bool) {
		families := v.ledger.InOrder(v.mayTouch)
		if v.only != nil {
			families = slices.Values([]*ledger.Family{v.only})
		}
		picker, leftOut := v.newPicker(newReplayer()), v.summarised().leftOut
		for f := range families {
			if p := picker.pick(f); p != nil && !leftOut[f.Order] && !yield(p) {
				return
			}
		}
	}
}

// Narrowed returns the view of only those families whose outlines pass a test.
func (v *View) Narrowed(test ledger.Test) *View {
	narrow := v.On(v.ledger)
	narrow.outlines = append(slices.Clip(v.outlines), test)
	return narrow
}

// ViewOf returns the view of all the calls of a ledger.
func ViewOf(l *ledger.Ledger) *View { return &View{ledger: l} }
