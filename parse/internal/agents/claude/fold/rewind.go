package fold

import (
	"slices"

	"github.com/convo/convo/parse/internal/agents/claude/record"
	"github.com/convo/convo/parse/transcript"
)

// rootPoint is the point before a conversation's first record. It is no record's link.
const rootPoint = 1 << 32

// An aside is a record of a local command, such as /model, or an attachment that follows one. A rewind is
// found by two prompts having the same parent record. Asides lie between a prompt and the parent that
// it would have had, so each remembers that parent as its Point.
type aside struct {
	Link  record.Link `json:"link"`
	Point int64       `json:"point"`
}

// forkPoint names the last record before r that is no aside, or is 0 if the source does not say.
func (c *conversation) forkPoint(r *record.Record) int64 {
	if r.Root {
		return rootPoint
	}
	for _, a := range slices.Backward(c.Asides) {
		if a.Link == r.Parent {
			return a.Point
		}
	}
	return int64(r.Parent)
}

func (c *conversation) addAside(r *record.Record) {
	if r.Link != 0 {
		c.Asides = keepLast(c.Asides, aside{Link: r.Link, Point: c.forkPoint(r)}, searchReach)
	}
}

// extendAside takes a record of the client's own for an aside if it follows one.
func (c *conversation) extendAside(r *record.Record) {
	if n := len(c.Asides); n > 0 && c.Asides[n-1].Link == r.Parent {
		c.addAside(r)
	}
}

// rewind notices a person going back: the new prompt then stands at the same point as an earlier one.
// The prompt arrived at the mark, and follows is the record before it in the file.
func (c *conversation) rewind(point int64, at transcript.Mark, follows record.Link) {
	t := c.thread
	if point == 0 || follows == 0 || point == int64(follows) || t.Subagent {
		return
	}
	for i := len(t.Turns) - 1; i >= max(0, len(t.Turns)-searchReach); i-- {
		if t.Turns[i].Position != point {
			continue
		}
		t.Rewinds = append(t.Rewinds, transcript.Rewind{At: at, To: t.Turns[i].At})
		for undone := i; undone < len(t.Turns); undone++ {
			t.Turns[undone].Outcome = transcript.OutcomeReverted
		}
		return
	}
}
