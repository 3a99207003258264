package table

import (
	"strings"

	"github.com/convo/convo/report/internal/doc"
)

const widestStep = 7

// chart draws upright bars, with the highest value on the axis and marks and labels below.
func (p *printer) chart(c *doc.Chart) {
	if len(c.Points) == 0 {
		return
	}
	peak := c.Peak()
	scale := doc.Words(&peak, p.Locale)
	margin := strings.Repeat(" ", widthOf(scale))
	room := max(1, p.Width-len(margin)-2)
	points := c.Thin(room)
	step := min(widestStep, room/len(points))

	for level := c.Height - 1; level >= 0; level-- {
		var bars strings.Builder
		for i := range points {
			filled := eighths(float64(points[i].Value.Number)/float64(peak.Number), c.Height) - level*8
			block := [...]string{" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"}[min(max(filled, 0), 8)]
			bars.WriteString(pad(strings.Repeat(block, max(1, step-1)), step))
		}
		axis := margin + " │"
		if level == c.Height-1 {
			axis = scale + " ┤"
		}
		p.line(p.paint(axis, doc.Faint) + p.paint(strings.TrimRight(bars.String(), " "), doc.Accent))
	}
	if line := marks(points, step); line != "" {
		p.line(margin + "  " + p.paint(line, doc.Caution))
	}
	if line := labels(points, step, room); line != "" {
		p.line(margin + "  " + p.paint(line, doc.Faint))
	}
}

func marks(points []doc.Point, step int) string {
	line := ""
	for i := range points {
		if points[i].Mark != 0 {
			line = pad(line, i*step) + doc.Inert(string(points[i].Mark))
		}
	}
	return line
}

// labels sets each label under its bar, skipping those that would crowd or repeat the one before.
func labels(points []doc.Point, step, room int) string {
	line, last := "", ""
	for i := range points {
		label := doc.Inert(points[i].Label)
		if label != "" && label != last && (line == "" || widthOf(line)+2 <= i*step) && i*step+widthOf(label) <= room {
			line, last = pad(line, i*step)+label, label
		}
	}
	return line
}
