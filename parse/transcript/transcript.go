// Package transcript is the neutral model: what a source said, in words that name no agent.
//
// It holds facts and no conclusions. Prices, the owner of a repeated call and local dates are
// worked out by package analyze on each run.
//
// Calls, tool uses and arrivals number in the millions, so they hold no pointers: they name
// their strings by an index or a reference into their [Thread]. Structs here only gain fields,
// and the numbers of the enumerations are stored, so they never change.
package transcript

// A Transcript is everything that one source said.
type Transcript struct {
	// Path names the source in messages. It is "-" for standard input.
	Path string
	// Part names the piece of a source that holds many, such as one session of a database.
	Part string
	// Gone marks facts that survive only in the history: the source was deleted or rewritten.
	Gone     bool
	Threads  []*Thread
	Problems []Problem
}

// A Problem is something in a source that could not be read, or that makes a figure doubtful.
type Problem struct {
	// Kind is a stable snake_case name, such as "bad_line".
	Kind string
	// Message gives the cause. It never quotes transcript text.
	Message string
	// Line is where it first happened, from 1. It is 0 for the source as a whole.
	Line int
	// Count is how often it happened.
	Count int
}

// NoResult is the kind of the problem of a saved log that stops before its result. It goes with
// [Thread.Incomplete], and is dropped where another source tells the rest.
const NoResult = "no_result"

// Warn records a problem, folding it into an earlier one of the same kind and cause.
func (t *Transcript) Warn(kind, message string, line int) {
	for i := range t.Problems {
		if p := &t.Problems[i]; p.Kind == kind && p.Message == message {
			p.Count++
			return
		}
	}
	t.Problems = append(t.Problems, Problem{Kind: kind, Message: message, Line: line, Count: 1})
}
