package claude

import (
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// rootPoint is the point before a conversation's first record. It is no record's link.
const rootPoint = 1 << 32

// An aside is a record of a local command, such as /model, or one that trails it. It is in the chain
// of records, but a prompt stands at the same point of the conversation with it or without.
type aside struct {
	Link  link  `json:"link"`
	Point int64 `json:"point"`
}

// forkPoint names the last record before r that is no aside, or is 0 if the source does not say.
func (c *conversation) forkPoint(r *record) int64 {
	if r.root {
		return rootPoint
	}
	for _, a := range slices.Backward(c.Asides) {
		if a.Link == r.parent {
			return a.Point
		}
	}
	return int64(r.parent)
}

func (c *conversation) addAside(r *record) {
	if r.link != 0 {
		c.Asides = keepLast(c.Asides, aside{Link: r.link, Point: c.forkPoint(r)}, searchReach)
	}
}

// extendAside takes a record of the client's own for an aside if it follows one.
func (c *conversation) extendAside(r *record) {
	if n := len(c.Asides); n > 0 && c.Asides[n-1].Link == r.parent {
		c.addAside(r)
	}
}

// rewind notices a person going back: the new prompt then stands at the same point as an earlier one.
// The prompt arrived at the mark, and follows is the record before it in the file.
func (c *conversation) rewind(point int64, at transcript.Mark, follows link) {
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
