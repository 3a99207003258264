package cmd

import "runtime/debug"

// rowPerCall is the annotation of a command whose rows are as many as the calls.
const rowPerCall = "convo_row_per_call"

// collectEagerly keeps the heap near the ledger's own size until it is undone. Rows are dropped as
// soon as they are written, but at the usual pace their garbage would double the peak.
func collectEagerly() (undo func()) {
	const headroomPercent = 15
	before := debug.SetGCPercent(headroomPercent)
	return func() { debug.SetGCPercent(before) }
}
