// Package timeline follows a conversation call by call, so that its cost can be shared out or
// worked out again under another setting. There are three stages.
//
// Measure: a [Measurer] turns a thread into a [Timeline] of steps, one for each call. A step says
// what the call's prompt held, as a stack of pieces: the system prompt at the bottom, then each
// message and tool result, and the newest on top. Transcripts log only the size of a whole prompt,
// so a piece is sized by how much the prompt grew when it arrived. A step also says what happened
// since the call before: a pause, a prompt, a compaction or a rewind.
//
// Policy: a [Policy] maps a timeline to another one, such as the same work with smaller tool
// results. Without a policy, a timeline is what really happened.
//
// Charge: [Step.Cost] prices a step, and a [Split] shares that cost among the pieces that it sent.
// The steps of all measured timelines add up to the bill.
package timeline

import (
	"cmp"

	"github.com/convo/convo/analyze/price"
	"github.com/convo/convo/parse/transcript"
)

// A Timeline yields the steps of one thread in order. A step is valid until the next one, and
// whoever receives it may change its fields, but not the pieces that Added points to.
type Timeline func(yield func(*Step) bool)

// A Policy returns the timeline that another would have been under some setting.
type Policy func(Timeline) Timeline

// A Call is a request as the ledger has it, once its copies have been merged.
type Call struct {
	Logged *transcript.Call
	// Entry is the ledger's number for the call.
	Entry int32
	// Conversation is the number of the conversation that the call is billed to.
	Conversation int32
	// Own is false where the thread holds only a copy, as a fork does. A copy shows how the prompt
	// grew, and is billed elsewhere.
	Own bool
	// Setting is what was in force, and Model the id by which the call is priced.
	Setting *transcript.Setting
	Model   string
	// Tariff is nil where the tokens have no price.
	Tariff *price.Tariff
	// Billed is the call's cost on the bill. Priced is false where that is unknown.
	Billed transcript.Money
	Priced bool
}

// A Step is one call, with what it sent.
type Step struct {
	Call
	// Usage is what the call is charged for, and Size the size of its prompt, or 0 for usage that
	// sums many prompts.
	Usage transcript.Usage
	Size  int64

	// Sent is true where the prompt is the conversation so far. It is false for a side request, such
	// as the one for a title, and for usage that is too coarse to follow. The other fields are then unset.
	Sent bool
	// Kept is how many pieces at the bottom of the last sent prompt are still there, and Added are
	// the pieces on top of them. After a rewind or a compaction, Kept is less than all.
	Kept  int
	Added []Piece
	// Prompted is true for the first call after a prompt.
	Prompted bool
	// Compaction is the one that took place since the last sent call, or nil. PaysFor is the one
	// whose summary this call wrote.
	Compaction, PaysFor *transcript.Compaction
	// Fresh is true where a policy began a new conversation with this call.
	Fresh bool
	// Reuse is how the cache served the call.
	Reuse Reuse
}

// stepOf returns the step of a call whose prompt has not been followed.
func stepOf(c Call) Step { return Step{Call: c, Usage: c.Logged.Usage, Size: PromptSize(c.Logged)} }

// Lone returns the timeline of usage that belongs to no thread's calls, such as a client's total.
func Lone(c Call) Timeline {
	return func(yield func(*Step) bool) { yield(new(stepOf(c))) }
}

// PromptSize is the size of the one prompt behind a call, or 0 for usage that sums many.
func PromptSize(call *transcript.Call) int64 {
	if call.Grain != transcript.GrainCall {
		return 0
	}
	return cmp.Or(int64(call.Context), call.Usage.Prompt())
}

// CanFollow is false for a thread that keeps too few of its calls for their prompts to be followed.
func CanFollow(t *transcript.Thread) bool { return t.Incomplete == "" || t.Log }

// SendsConversation reports whether the prompt of a thread's call is the conversation so far.
func SendsConversation(t *transcript.Thread, call *transcript.Call) bool {
	return call.Purpose <= transcript.PurposeCompaction && PromptSize(call) > 0 && CanFollow(t)
}

// A Recording holds a timeline in memory, so that it can be replayed many times. Its zero value is empty.
type Recording struct {
	steps  []Step
	pieces []Piece
}

// Record replaces what the recording holds.
func (r *Recording) Record(t Timeline) {
	r.steps, r.pieces = r.steps[:0], r.pieces[:0]
	for step := range t {
		r.pieces = append(r.pieces, step.Added...)
		r.steps = append(r.steps, *step)
	}
	// The pieces may have moved while they grew, so the steps are pointed at them only now.
	rest := r.pieces
	for i := range r.steps {
		count := len(r.steps[i].Added)
		r.steps[i].Added, rest = rest[:count:count], rest[count:]
	}
}

// Steps returns the recorded steps, which must not be changed.
func (r *Recording) Steps() []Step { return r.steps }

// Replay is the timeline that was recorded.
func (r *Recording) Replay(yield func(*Step) bool) {
	step := new(Step)
	for i := range r.steps {
		if *step = r.steps[i]; !yield(step) {
			return
		}
	}
}
