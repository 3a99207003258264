package analyze

import (
	"iter"

	"github.com/convo/convo/parse/transcript"
)

// An activity is a row of the split by what the agent was doing.
type activity struct {
	bucket transcript.Bucket
	label  string
}

// A share is a part of an entry's cost.
type share struct {
	cost transcript.Money
	// whole marks the one share under which the call itself, and its tokens, count.
	whole bool
	// any is false for an entry that a filter leaves out altogether.
	any bool
	// kind is that of the tool whose share it is, or nil.
	kind *transcript.ToolKind
}

func wholeOf(e *entry) share { return share{cost: e.cost, whole: true, any: true} }

// activityOf returns the activity under which a call itself counts.
func (f *family) activityOf(e *entry) activity {
	switch {
	case e.call.Grain != transcript.GrainCall:
		return activity{bucket: transcript.BucketUnexplained}
	case e.call.Purpose == transcript.PurposeCompaction:
		return activity{transcript.BucketCompaction, e.trigger.String()}
	case e.firstUse != transcript.None:
		return f.uses[e.firstUse].activity()
	case e.is(entryPrompted):
		return activity{transcript.BucketMsg, "prompt"}
	default:
		return activity{transcript.BucketMsg, "replies"}
	}
}

func (u *use) activity() activity {
	kind := u.kind()
	return activity{kind.Bucket, kind.Label}
}

// shares splits an entry's cost among activities: the injected context first, and the rest equally
// among its tools. The first tools take the remainder.
func (f *family) shares(e *entry) iter.Seq2[activity, share] {
	return func(yield func(activity, share) bool) {
		if e.injected > 0 && !yield(activity{bucket: transcript.BucketContext}, share{cost: e.injected, any: true}) {
			return
		}
		left := e.cost - e.injected
		if !e.paysForTools() {
			yield(f.activityOf(e), share{cost: left, whole: true, any: true})
			return
		}
		var tools transcript.Money
		for i := e.firstUse; i != transcript.None; i = f.uses[i].next {
			tools++
		}
		for i := e.firstUse; i != transcript.None; i = f.uses[i].next {
			kind, cost := f.uses[i].kind(), left
			if tools > 1 {
				cost = (left + tools - 1) / tools
			}
			if !yield(activity{kind.Bucket, kind.Label}, share{cost: cost, whole: i == e.firstUse, any: true, kind: kind}) {
				return
			}
			left, tools = left-cost, tools-1
		}
	}
}

func (e *entry) paysForTools() bool {
	return e.firstUse != transcript.None && e.call.Grain == transcript.GrainCall && e.call.Purpose != transcript.PurposeCompaction
}
