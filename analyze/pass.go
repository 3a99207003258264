package analyze

import (
	"slices"
	"sync"

	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/parse/transcript"
)

// A Fold is the running sums of a report. F is the type itself, such as *mySums.
type Fold[F any] interface {
	// Add takes in one family. A fold must keep no pointer into it, or the whole family stays in memory.
	Add(*Picked)
	// Merge takes in a fold that was given other families, and that is not used again.
	Merge(other F)
}

// Sum gives every family of a view to folds that begin makes, and returns them merged.
func Sum[F Fold[F]](v *View, begin func() F) F { return Join(new(Pass), v, begin)() }

// A Pass reads each family once, for any number of folds and of views on one ledger. The zero Pass is
// ready for use, and serves one goroutine.
type Pass struct {
	tasks []*task
	done  bool
}

// A task is all that a pass does for one view.
type task struct {
	view  *View
	folds []foldSet
}

// A foldSet is the folds of one report, one for each core.
type foldSet struct {
	// begin makes one more, and returns its Add.
	begin func() func(*Picked)
	// discard forgets all that were made.
	discard func()
}

// Join adds a fold to a pass, and returns the function that gives its result. The first such function
// to be called runs the pass, after which nothing more may join.
func Join[F Fold[F]](pass *Pass, v *View, begin func() F) func() F {
	var folds []F
	t := pass.taskOf(v)
	t.folds = append(t.folds, foldSet{
		begin: func() func(*Picked) {
			folds = append(folds, begin())
			return folds[len(folds)-1].Add
		},
		discard: func() { folds = nil },
	})
	return sync.OnceValue(func() F {
		if pass.run(); len(folds) == 0 {
			return begin()
		}
		for _, other := range folds[1:] {
			folds[0].Merge(other)
		}
		return folds[0]
	})
}

func (pass *Pass) taskOf(v *View) *task {
	if pass.done {
		panic("analyze: a fold joined a pass that has run")
	}
	for _, t := range pass.tasks {
		if t.view == v {
			return t
		}
	}
	pass.tasks = append(pass.tasks, &task{view: v})
	return pass.tasks[len(pass.tasks)-1]
}

// run walks the families. It walks them again in the rare case that a bill turns out too large to sum.
func (pass *Pass) run() {
	if pass.done {
		return
	}
	pass.done = true
	leftOut := make([]map[int64]bool, len(pass.tasks))
	for i, t := range pass.tasks {
		if known := t.view.summary.Load(); known != nil {
			leftOut[i] = known.leftOut
		}
	}
	for again := true; again; {
		again = false
		for i, sum := range pass.walk(leftOut) {
			if sum == nil {
				continue
			}
			if leftOut[i] = sum.leftOut; sum.leaveOutExcess() {
				again = true
			} else {
				pass.tasks[i].view.summary.Store(sum)
			}
		}
	}
}

// walk gives each family to every fold, and returns the summary of each view that has none yet.
func (pass *Pass) walk(leftOut []map[int64]bool) []*summary {
	summaries := make([][]*summary, len(pass.tasks))
	for i, t := range pass.tasks {
		for _, set := range t.folds {
			set.discard()
		}
		if t.view.summary.Load() == nil {
			summaries[i] = []*summary{newSummary()}
		}
	}
	newVisitor := func() func(*ledger.Family) {
		replayer, workers := newReplayer(), make([]worker, len(pass.tasks))
		for i, t := range pass.tasks {
			if workers[i] = t.newWorker(replayer, leftOut[i]); summaries[i] != nil {
				workers[i].summary = newSummary()
				summaries[i] = append(summaries[i], workers[i].summary)
			}
		}
		return func(f *ledger.Family) {
			for i := range workers {
				workers[i].visit(f)
			}
		}
	}
	if first := pass.tasks[0].view; first.only != nil {
		newVisitor()(first.only)
	} else {
		first.ledger.Walk(pass.mayTouch, newVisitor)
	}
	merged := make([]*summary, len(summaries))
	for i, parts := range summaries {
		merged[i] = mergeSummaries(parts)
	}
	return merged
}

func (pass *Pass) mayTouch(o *transcript.Outline) bool {
	return slices.ContainsFunc(pass.tasks, func(t *task) bool { return t.view.mayTouch(o) })
}

// A worker does one task on one core.
type worker struct {
	picker *picker
	adders []func(*Picked)
	// leftOut has the order of each family that would make the bill too large.
	leftOut map[int64]bool
	// summary is nil if the view has one already.
	summary *summary
}

func (t *task) newWorker(r *replayer, leftOut map[int64]bool) worker {
	w := worker{picker: t.view.newPicker(r), leftOut: leftOut}
	for _, set := range t.folds {
		w.adders = append(w.adders, set.begin())
	}
	return w
}

func (w *worker) visit(f *ledger.Family) {
	p := w.picker.pick(f)
	summed := p != nil && CanSum(f) && !w.leftOut[f.Order]
	if w.summary != nil {
		w.summary.doubts = w.picker.doubts
		if summed {
			w.summary.add(p)
		} else if p != nil {
			w.summary.leaveOut(billOf(f))
		}
	}
	for i := 0; summed && i < len(w.adders); i++ {
		w.adders[i](p)
	}
}
