package fold

import (
	"slices"

	"github.com/convo/convo/parse/internal/agents/claude/record"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// fixedSizes are the sizes of the shape that was last logged.
type fixedSizes struct {
	System int            `json:"system,omitempty"`
	Tools  map[string]int `json:"tools,omitempty"`
	// Sent is true once the sizes are from a request. A snapshot words things a little differently,
	// so only requests are compared with each other.
	Sent bool `json:"sent,omitempty"`
}

// foldShape takes the shape of a request that was sent, or of a snapshot.
func (c *conversation) foldShape(s *record.Shape, sent bool) {
	known := &c.Fixed
	if sent && len(s.Tools) == 0 && len(known.Tools) > 0 {
		return // a side request, such as the one for a title
	}
	compare := sent && known.Sent
	switch system := (record.Piece{Part: transcript.PartSystem, Size: s.System}); {
	case s.System == 0:
	case known.System == 0:
		c.prepend([]record.Piece{system})
	case compare:
		c.change(system, known.System)
	}
	switch {
	case len(known.Tools) == 0:
		c.prepend(s.Tools)
	case compare:
		c.changeTools(s.Tools)
	}

	if sent && s.System > 0 || known.System == 0 {
		known.System = s.System
	}
	if sent || len(known.Tools) == 0 {
		known.Tools = make(map[string]int, len(s.Tools))
		for _, p := range s.Tools {
			known.Tools[p.Label] = p.Size
		}
	}
	known.Sent = known.Sent || sent
}

func (c *conversation) changeTools(tools []record.Piece) {
	kept := 0
	for _, p := range tools {
		before, existed := c.Fixed.Tools[p.Label]
		if existed {
			kept++
		}
		c.change(p, before)
	}
	if kept < len(c.Fixed.Tools) {
		c.arrive(record.Piece{Part: transcript.PartToolDefinitions}, transcript.Fixed|transcript.Changed)
	}
}

func (c *conversation) change(now record.Piece, before int) {
	if now.Size != before {
		now.Size = max(0, now.Size-before)
		c.arrive(now, transcript.Fixed|transcript.Changed)
	}
}

// prepend puts pieces at the head of the first prompt. They are logged later than that: after the
// typed text, and in a snapshot after the first reply.
func (c *conversation) prepend(pieces []record.Piece) {
	t := c.thread
	head := make([]transcript.Arrival, len(pieces))
	for i, p := range pieces {
		head[i] = transcript.Arrival{Bytes: format.Size(p.Size), Ref: t.AddLabel(p.Label), Part: p.Part, Flags: transcript.Fixed}
	}
	if len(head) == 0 {
		return
	}
	t.Arrivals = slices.Insert(t.Arrivals, 0, head...)
	shift := int32(len(head))
	if c.Command != nil {
		c.Command.Turn.At.Arrivals += shift
	}
	for i := range t.Turns {
		t.Turns[i].At.Arrivals += shift
	}
	for i := range t.Compactions {
		t.Compactions[i].At.Arrivals += shift
		t.Compactions[i].Keep.Arrivals += shift
	}
	for i := range t.Clearings {
		t.Clearings[i].At.Arrivals += shift
	}
	for i := range t.Rewinds {
		t.Rewinds[i].At.Arrivals += shift
		t.Rewinds[i].To.Arrivals += shift
	}
}
