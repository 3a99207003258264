package explore

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/report"
)

const (
	// The margin of each line shows the cursor, also where a terminal has no reverse video.
	atCursor, noCursor = "> ", "  "
	// commandHeight is the room for the command line, which wraps. The c key shows a longer one whole.
	commandHeight = 2
	// frameHeight is what the body cannot use: the trail, the command line and the line of hints.
	frameHeight = 1 + commandHeight + 1

	pageHints   = "Enter open  Esc back  s sort  f filter  / search  t results  ? keys  q quit"
	dialogHints = "Type or pick with ↑ ↓  Enter accept  Esc cancel"
)

// The styles use no colour of their own, so they suit light and dark terminals.
const (
	bold    = "\x1b[1m"
	faint   = "\x1b[2m"
	reverse = "\x1b[7m"
)

// View draws the present page, or the dialog that covers it.
func (m *model) View() tea.View {
	lines, hints := m.pageLines(), m.styled(faint, pageHints)
	if warning := cmp.Or(m.notice, m.trouble); warning != "" {
		hints = m.styled(bold, inert(warning))
	}
	if m.dialog != nil {
		lines, hints = m.dialogLines(m.dialog), m.styled(faint, dialogHints)
		if m.dialog.accept == nil {
			hints = m.styled(faint, "Any key goes back")
		}
	}
	lines = append(fitted(lines, m.height-1), hints)
	for i, line := range lines {
		lines[i] = ansi.Truncate(line, m.width, "…")
	}
	v := tea.NewView(strings.Join(lines, "\n"))
	v.AltScreen = true
	return v
}

func (m *model) bodyHeight() int { return max(1, m.height-frameHeight) }

func (m *model) pageLines() []string {
	command := m.commandLines()
	if len(command) > commandHeight {
		command[commandHeight-1] = ansi.Truncate(command[commandHeight-1], m.width-1, "") + "…"
	}
	// A command of one line stands at the bottom, with a gap above it.
	command = slices.Concat(fitted(nil, commandHeight-len(command)), command)[:commandHeight]
	return slices.Concat([]string{m.trail()}, fitted(m.body(), m.bodyHeight()), command)
}

// command returns the command line of the present page.
func (m *model) command() string { return inert(m.requestFor(m.page().query).command) }

// commandLines breaks the command at the terminal's edge, and drops none of its spaces.
func (m *model) commandLines() []string {
	return strings.Split(ansi.Hardwrap(m.command(), m.width, true), "\n")
}

// trail is the top line: the way down to this page, and the place in it.
func (m *model) trail() string {
	titles := make([]string, len(m.pages))
	for i, p := range m.pages {
		titles[i] = inert(p.title)
	}
	trail, place := strings.Join(titles, " › "), m.place()
	room := max(1, m.width-ansi.StringWidth(place)-2)
	if over := ansi.StringWidth(trail) - room; over > 0 {
		trail = ansi.TruncateLeft(trail, over+1, "…")
	}
	return m.styled(bold, padded(trail, room)) + "  " + m.styled(faint, place)
}

func (m *model) place() string {
	p := m.page()
	if p.screen == nil || p.screen.request != m.requestFor(p.query) {
		return "working…"
	}
	var facts []string
	if p.query.Demo {
		facts = append(facts, "sample data")
	}
	if p.screen.remarks > 0 {
		facts = append(facts, view.Counted(p.screen.remarks, "note")+" at the end")
	}
	switch lines := len(p.screen.Lines); {
	case p.mayHaveMoreRows():
		facts = append(facts, fmt.Sprintf("%d/%d+", p.cursor+1, len(p.screen.Rows)))
	case p.selected() != nil:
		facts = append(facts, fmt.Sprintf("%d/%d", p.cursor+1, len(p.screen.Rows)))
	case lines > m.bodyHeight():
		facts = append(facts, fmt.Sprintf("lines %d-%d/%d", p.top+1, min(lines, p.top+m.bodyHeight()), lines))
	}
	return strings.Join(facts, " · ")
}

// body returns the lines of the page that are in view. The headings of a table stay above its rows.
func (m *model) body() []string {
	p := m.page()
	if p.screen == nil {
		return nil
	}
	var lines []string
	for at := p.top; at < min(p.top+m.bodyHeight(), len(p.screen.Lines)); at++ {
		lines = append(lines, m.margined(p.screen.Lines[at], p.selected() != nil && p.selected().Line == at))
	}
	first := slices.IndexFunc(p.screen.Rows, func(row report.Row) bool { return row.Line == p.top+headingLines })
	if first >= 0 && len(lines) > headingLines && p.screen.Rows[first].Headings >= 0 {
		for i := range headingLines {
			lines[i] = noCursor + p.screen.Lines[p.screen.Rows[first].Headings+i]
		}
	}
	return lines
}

// margined gives a line its margin. The selected one is in reverse video, which is no colour.
func (m *model) margined(line string, selected bool) string {
	if !selected {
		return noCursor + line
	}
	return reverse + padded(atCursor+ansi.Strip(line), m.width) + ansi.ResetStyle
}

func (m *model) dialogLines(d *dialog) []string {
	lines := []string{m.styled(bold, d.title), ""}
	if d.accept != nil {
		typed := ansi.TruncateLeft(d.typed, ansi.StringWidth(d.typed)-(m.width-len(d.title)-len(": _")), "")
		lines[0] = m.styled(bold, d.title+": ") + typed + reverse + " " + ansi.ResetStyle
	}
	notes := d.notes
	if d.failure != "" {
		notes = []string{inert(d.failure)}
	}
	for _, note := range notes {
		lines = append(lines, strings.Split(ansi.Wrap(note, m.width, ""), "\n")...)
	}
	if len(notes) > 0 {
		lines = append(lines, "")
	}
	offered, room := d.offered(), max(1, m.height-1-len(lines))
	for i := max(0, d.cursor-room+1); i < len(offered); i++ {
		lines = append(lines, m.margined(padded(inert(offered[i].name), 13)+m.styled(faint, inert(offered[i].about)), i == d.cursor))
	}
	return lines
}

// styled sets text in a style, unless the user wants no colour.
func (m *model) styled(style, text string) string {
	if text == "" || !m.source.con.Colored(report.Options{}).Color {
		return text
	}
	return style + text + ansi.ResetStyle
}

func padded(text string, width int) string {
	return text + strings.Repeat(" ", max(0, width-ansi.StringWidth(text)))
}

// fitted cuts or fills lines to a height.
func fitted(lines []string, height int) []string {
	fit := make([]string, max(0, height))
	copy(fit, lines)
	return fit
}
