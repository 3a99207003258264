package html

import (
	"cmp"
	"fmt"

	"github.com/convo/convo/report/internal/doc"
)

// Lengths across a chart are shares of its width, so that it fits any screen and its text is not stretched.
const (
	mostBars = 240
	// fewestSlots keeps a few bars from growing wide.
	fewestSlots = 10
	// labelRoom is the width of a label on a phone.
	labelRoom = 0.19
)

type chart struct {
	Peak, Description string
	Width             string
	Bars              []bar
	Labels, Marks     []caption
}

type bar struct {
	X, Y, Height, Title string
	Marked              bool
}

type caption struct{ X, Text string }

func (s setter) chart(c *doc.Chart) *chart {
	if len(c.Points) == 0 {
		return nil
	}
	points, peak := c.Thin(mostBars), c.Peak()
	slot := 1 / float64(max(len(points), fewestSlots))
	set := &chart{Peak: doc.Words(&peak, s.zone), Width: percent(slot * 0.84)}
	set.Description = fmt.Sprintf("A chart of %d values, of which the highest is %s", len(c.Points), set.Peak)
	label, free := "", 0.0
	for i := range points {
		p, x, height := &points[i], float64(i)*slot, 0.0
		if p.Value.Number > 0 {
			height = max(0.01, float64(p.Value.Number)/float64(peak.Number))
		}
		label = cmp.Or(doc.Inert(p.Label), label)
		set.Bars = append(set.Bars, bar{
			X: percent(x), Y: percent(1 - height), Height: percent(height), Marked: p.Mark != 0,
			Title: label + ": " + doc.Words(&p.Value, s.zone),
		})
		if p.Mark != 0 {
			set.Marks = append(set.Marks, caption{percent(x + slot*0.42), doc.Inert(string(p.Mark))})
		}
		if p.Label != "" && x >= free && x <= 1-labelRoom*0.7 {
			set.Labels, free = append(set.Labels, caption{percent(x), label}), x+labelRoom
		}
	}
	return set
}
