package html

import "github.com/convo/convo/report/internal/doc"

// Lengths across a chart are shares of its width, so that it fits any screen and its text is not stretched.
const (
	mostBars = 240
	// widestSlot and widestBar keep a few bars from filling the chart.
	widestSlot, widestBar = 0.2, 0.08
	// labelRoom is the width of a label on a phone.
	labelRoom = 0.19
)

type chart struct {
	Peak, Width   string
	Values        int
	Bars          []bar
	Labels, Marks []caption
}

type bar struct {
	X, Y, Height, Title, Link string
	Marked                    bool
}

type caption struct{ X, Text string }

func (s *setter) chart(c *doc.Chart) *chart {
	if len(c.Points) == 0 {
		return nil
	}
	points, peak := c.Thin(mostBars), c.Peak()
	slot := min(1/float64(len(points)), widestSlot)
	width := min(slot*0.84, widestBar)
	set := &chart{Width: percent(width), Values: len(c.Points)}
	last, free := "", 0.0
	for i := range points {
		p, x, height := &points[i], float64(i)*slot, 0.0
		if p.Value.Number > 0 {
			height = max(0.01, float64(p.Value.Number)/float64(peak.Number))
		}
		label := s.text(p.Label)
		set.Bars = append(set.Bars, bar{
			X: percent(x), Y: percent(1 - height), Height: percent(height), Marked: p.Mark != 0, Link: p.Value.Link,
			Title: label + ": " + doc.Words(&p.Value, s.locale),
		})
		if p.Value.Number == peak.Number {
			set.Peak = set.Bars[i].Title
		}
		if p.Mark != 0 {
			set.Marks = append(set.Marks, caption{percent(x + width/2), doc.Inert(string(p.Mark))})
		}
		if label != last && x >= free && x <= 1-labelRoom*0.7 {
			set.Labels, last, free = append(set.Labels, caption{percent(x), label}), label, x+labelRoom
		}
	}
	return set
}
