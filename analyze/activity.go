package analyze

import (
	"iter"

	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/parse/transcript"
)

// An activity is a row of the split by what the agent was doing.
type activity struct {
	bucket transcript.Bucket
	label  string
}

// A Share is a part of an entry's cost.
type Share struct {
	Cost transcript.Money
	// Counts marks the one share under which the call itself, and its tokens, count.
	Counts bool
	// Picked is false for an entry that a filter leaves out altogether.
	Picked bool
	// use is the tool call whose share it is, or nil.
	use *ledger.Use
}

func wholeOf(e *ledger.Entry) Share { return Share{Cost: e.Cost, Counts: true, Picked: true} }

// Activity returns the bucket and label under which a call itself counts.
func (p *Picked) Activity(e *ledger.Entry) (transcript.Bucket, string) {
	doing := p.activityOf(e)
	return doing.bucket, doing.label
}

// activityOf returns the activity under which a call itself counts.
func (p *Picked) activityOf(e *ledger.Entry) activity {
	switch {
	case e.Call.Grain != transcript.GrainCall:
		return activity{bucket: transcript.BucketUnexplained}
	case e.Call.Purpose == transcript.PurposeCompaction:
		return activity{transcript.BucketCompaction, e.Trigger.String()}
	case e.FirstUse != transcript.None:
		return activityOfKind(p.Family.Uses[e.FirstUse].Kind())
	case e.Is(ledger.Prompted):
		return activity{transcript.BucketMsg, "prompt"}
	default:
		return activity{transcript.BucketMsg, "replies"}
	}
}

func activityOfKind(kind *transcript.ToolKind) activity { return activity{kind.Bucket, kind.Label} }

// shares splits an entry's cost among activities: the injected context first, and the rest equally
// among its tools. The first tools take the remainder.
func (p *Picked) shares(e *ledger.Entry) iter.Seq2[activity, Share] {
	return func(yield func(activity, Share) bool) {
		if e.Injected > 0 && !yield(activity{bucket: transcript.BucketContext}, Share{Cost: e.Injected, Picked: true}) {
			return
		}
		left := e.Cost - e.Injected
		if !paysForTools(e) {
			yield(p.activityOf(e), Share{Cost: left, Counts: true, Picked: true})
			return
		}
		f := p.Family
		var tools transcript.Money
		for i := e.FirstUse; i != transcript.None; i = f.Uses[i].Next {
			tools++
		}
		for i := e.FirstUse; i != transcript.None; i = f.Uses[i].Next {
			u, cost := &f.Uses[i], left
			if tools > 1 {
				cost = (left + tools - 1) / tools
			}
			if !yield(activityOfKind(u.Kind()), Share{Cost: cost, Counts: i == e.FirstUse, Picked: true, use: u}) {
				return
			}
			left, tools = left-cost, tools-1
		}
	}
}

func paysForTools(e *ledger.Entry) bool {
	return e.FirstUse != transcript.None && e.Call.Grain == transcript.GrainCall && e.Call.Purpose != transcript.PurposeCompaction
}
