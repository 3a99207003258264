package table

import (
	"math"
	"strings"

	"github.com/clipperhouse/uax29/v2/graphemes"
	"github.com/olekukonko/tablewriter/pkg/twwidth"

	"github.com/convo/convo/report/internal/doc"
)

// widthOf returns the columns that text takes, by the same measure as tablewriter pads with.
func widthOf(text string) int {
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return twwidth.Width(text)
	}
	return len(text)
}

// split returns the longest head of text that fits in width, and the rest.
func split(text string, width int) (head, rest string) {
	for clusters := graphemes.FromString(text); clusters.Next(); {
		if width -= widthOf(clusters.Value()); width < 0 {
			return text[:clusters.Start()], text[clusters.Start():]
		}
	}
	return text, ""
}

// shorten keeps the start of a text, but the end of an absolute path, which is where paths differ.
func shorten(text string, width int) string {
	over, room := widthOf(text)-width, width-widthOf("…")
	if over <= 0 {
		return text
	}
	if isPath(text) {
		_, tail := split(text, over+widthOf("…"))
		if widthOf(tail) > room {
			_, tail = split(tail, 2) // A wide character lay across the cut.
		}
		return "…" + tail
	}
	head, _ := split(text, room)
	return strings.TrimRight(head, " ") + "…"
}

func isPath(text string) bool {
	return strings.HasPrefix(text, "/") && !strings.Contains(text, " ") || strings.Index(text, `:\`) == 1
}

func pad(text string, width int) string {
	return text + strings.Repeat(" ", max(0, width-widthOf(text)))
}

const resetColour = "\x1b[0m"

func (p *printer) paint(text string, tone doc.Tone) string {
	if !p.Color || tone == doc.Plain || text == "" {
		return text
	}
	codes := [...]string{doc.Strong: "1", doc.Faint: "2", doc.Accent: "36", doc.Good: "32", doc.Caution: "33", doc.Bad: "31"}
	return "\x1b[" + codes[tone] + "m" + text + resetColour
}

// eighths returns how many eighths of length characters a share fills. Any share above zero fills at least one.
func eighths(share float64, length int) int {
	if !(share > 0) {
		return 0
	}
	return max(1, int(math.Round(min(share, 1)*float64(length*8))))
}

func bar(share float64, width int) string {
	filled := eighths(share, width/widthOf("█"))
	return strings.Repeat("█", filled/8) + [...]string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[filled%8]
}

// wrap breaks a line between words, and indents what follows as the line itself is.
func (p *printer) wrap(cells []doc.Cell, hang int) {
	var line strings.Builder
	used, indent := 0, -1
	for i := range cells {
		cell := &cells[i]
		text := doc.Words(cell, p.Locale)
		if indent < 0 {
			indent = min(hang+len(text)-len(strings.TrimLeft(text, " ")), p.Width/2)
		}
		prose, width := cell.Kind == doc.KindText, p.Width
		if !prose && i+1 < len(cells) && strings.IndexAny(cells[i+1].Text, ".,:;") == 0 {
			width-- // The punctuation after a figure stays with it.
		}
		for widthOf(text) > width-used {
			head, rest := breakLine(text, width-used, prose, used > indent)
			if rest == "" {
				text = head
				break
			}
			p.line(line.String() + p.paint(head, cell.Tone))
			line.Reset()
			line.WriteString(strings.Repeat(" ", indent))
			text, used = rest, indent
		}
		line.WriteString(p.paint(text, cell.Tone))
		used += widthOf(text)
	}
	p.line(line.String())
}

// breakLine splits text into the part that fits in the room left on a line, and the part for the next line.
// Figures and commands are not prose: they stay whole even where they overflow.
func breakLine(text string, room int, prose, lineBegun bool) (head, rest string) {
	if prose {
		head, rest = split(text, room)
		if space := strings.LastIndexByte(text[:min(len(head)+1, len(text))], ' '); space >= 0 && (lineBegun || strings.TrimSpace(text[:space]) != "") {
			return text[:space], strings.TrimLeft(text[space:], " ")
		}
	}
	switch {
	case lineBegun:
		return "", text
	case head == "":
		return text, ""
	default:
		return head, rest
	}
}
