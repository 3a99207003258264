package doc

import (
	"cmp"
	"slices"
)

// A Chart draws a series as upright bars.
type Chart struct {
	Height int
	Points []Point
}

// A Point is one bar of a [Chart].
type Point struct {
	Label string
	Value Cell
	Mark  rune
}

// Peak returns the highest value of a chart that has points.
func (c *Chart) Peak() Cell { return highest(c.Points) }

func highest(points []Point) Cell {
	return slices.MaxFunc(points, func(a, b Point) int { return cmp.Compare(a.Value.Number, b.Value.Number) }).Value
}

// Thin returns at most room points. Neighbouring points are merged into the highest of them, so
// that no peak or mark is lost.
func (c *Chart) Thin(room int) []Point {
	kept := make([]Point, min(room, len(c.Points)))
	for i := range kept {
		run := c.Points[i*len(c.Points)/len(kept) : (i+1)*len(c.Points)/len(kept)]
		kept[i].Label, kept[i].Value = run[0].Label, highest(run)
		for j := range run {
			kept[i].Mark = cmp.Or(kept[i].Mark, run[j].Mark)
		}
	}
	return kept
}

// Unfolded returns a fold's line and body as plain blocks, for formats that cannot open and close it.
func (f *Fold) Unfolded() []Block {
	var line []Cell
	for i := range f.Summary {
		if f.Summary[i].Kind != KindBar {
			line = append(line, f.Summary[i], Cell{Valid: true, Text: "  "})
		}
	}
	return append([]Block{{Line: line}}, f.Body...)
}
