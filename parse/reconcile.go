package parse

import (
	"context"
	"slices"

	"github.com/convo/convo/parse/internal/history"
	"github.com/convo/convo/parse/internal/index"
	"github.com/convo/convo/parse/internal/reconcile"
)

// noteUnreconciled finds the entries that a run stored and then, perhaps because it was killed, did
// not reconcile. Without a gone entry there is nothing to reconcile them with.
func (t *tracker) noteUnreconciled(loaded *history.Loaded) {
	if slices.ContainsFunc(loaded.Entries, isGone) {
		for _, e := range loaded.Unreconciled() {
			t.unreconciled[e] = true
		}
	}
}

func isGone(e *index.Entry) bool { return e.Gone }

// reconcile compares the gone entries with the live ones, in each family that has changed.
func (t *tracker) reconcile(ctx context.Context) {
	if t.revise(ctx, reconcile.Family.Rekey) && t.revise(ctx, reconcile.Family.DropRedundant) && !t.saver.Behind() {
		t.saver.Save(index.Reconciled(t.allEntries))
		t.saver.Flush()
	}
	if !t.saver.Behind() {
		clear(t.unreconciled)
	}
}

// revise stores the changes that plan makes to each changed family with a gone entry, and reports
// whether there is any such family.
func (t *tracker) revise(ctx context.Context, plan func(reconcile.Family) []index.Change) (some bool) {
	if len(t.unreconciled) == 0 {
		return false
	}
	entries := t.visibleEntries()
	if !slices.ContainsFunc(entries, isGone) {
		return false
	}
	// What is left of a failed read is not stored, so nothing may be dropped for its sake.
	entries = slices.DeleteFunc(entries, func(e *index.Entry) bool { return e.Format == "" })
	for _, family := range index.Families(ctx, t.saver.DB(), entries) {
		if !slices.ContainsFunc(family, isGone) || !slices.ContainsFunc(family, func(e *index.Entry) bool { return t.unreconciled[e] }) {
			continue
		}
		// An entry that cannot be opened is left as it is, and no other is dropped for its sake.
		opened, _, _ := t.openAll(family)
		for _, change := range plan(reconcile.Family{Entries: opened, HasOlderParser: t.hasOlderParser}) {
			t.commit(t.files[change.Drop[0].Name.File], change)
		}
		some = true
	}
	t.saver.Flush()
	return some
}
