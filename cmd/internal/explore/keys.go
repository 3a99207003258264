package explore

import (
	"math"
	"slices"

	tea "charm.land/bubbletea/v2"
)

// A binding is what some keys do.
type binding struct {
	// keys are named as Bubble Tea names them.
	keys []string
	// label and help are its line in the list of keys. One without a label shares the line before it.
	label, help string
	act         func(m *model) tea.Cmd
}

// bindings returns every key, in the order in which ? lists them.
func bindings() []binding {
	keys := func(names ...string) []string { return names }
	const all = math.MaxInt32
	return []binding{
		{keys("up", "k"), "↑ ↓  k j", "Move", moving(-1, 0)},
		{keys("down", "j"), "", "", moving(+1, 0)},
		{keys("pgup", "ctrl+b"), "PgUp PgDn", "Move by a screen; Home and End (g, G) go all the way", moving(0, -1)},
		{keys("pgdown", "ctrl+f", "space"), "", "", moving(0, +1)},
		{keys("home", "g"), "", "", moving(-all, 0)},
		{keys("end", "G"), "", "", moving(+all, 0)},
		{keys("enter", "right"), "Enter  →", "Open the row: period, project, session, turn, step, text", doing((*model).openRow)},
		{keys("esc", "left", "backspace"), "Esc  ←", "Go back", doing((*model).back)},
		{keys("i"), "i", "Sum up the row's session or turn", doing((*model).openSummary)},
		{keys("s"), "s", "Sort by a column", opening(sortDialog)},
		{keys("r"), "r", "Reverse the order", doing((*model).reverse)},
		{keys("f"), "f", "Filter, as in model=*opus* or since=7d", opening(filterDialog)},
		{keys("/"), "/", "Search the prompts", opening(searchDialog)},
		{keys("d"), "d", "Break these calls down by another dimension", opening(dimensionDialog)},
		{keys("t"), "t", "Their tool results, most expensive first", showing("results")},
		{keys("o"), "o", "Their overview", showing("stats")},
		{keys("a"), "a", "Advice: what to change", showing("advise")},
		{keys("l"), "l", "The limits of your subscriptions", doing((*model).openLimits)},
		{keys("v"), "v", "Any other report", opening(reportDialog)},
		{keys("c"), "c", "Show and copy the command that prints this screen", (*model).copyCommand},
		{keys("?"), "?", "List these keys", opening(helpDialog)},
		{keys("q"), "q  Ctrl-C", "Quit", func(*model) tea.Cmd { return tea.Quit }},
	}
}

func doing(act func(*model)) func(*model) tea.Cmd {
	return func(m *model) tea.Cmd {
		act(m)
		return nil
	}
}

func moving(rows, screens int) func(*model) tea.Cmd {
	return doing(func(m *model) {
		height := m.bodyHeight()
		m.page().move(rows+screens*max(1, height-headingLines), height)
	})
}

func opening(dialogOf func(*model) *dialog) func(*model) tea.Cmd {
	return doing(func(m *model) { m.dialog = dialogOf(m) })
}

func showing(report string) func(*model) tea.Cmd {
	return doing(func(m *model) { m.push(&page{title: titleOf(report), query: list(m.page().query, report)}) })
}

func titleOf(report string) string {
	switch report {
	case "stats":
		return "overview"
	case "advise":
		return "advice"
	}
	return report
}

func (m *model) press(key tea.KeyPressMsg) tea.Cmd {
	switch name := key.String(); {
	case name == "ctrl+c":
		return tea.Quit
	case name == "ctrl+z":
		return tea.Suspend
	case key.Mod == tea.ModAlt:
		// A terminal sends the same bytes for Alt and a key as for a quick Esc and that key.
		m.press(tea.KeyPressMsg{Code: tea.KeyEscape})
		if key.Mod = 0; key.Code > ' ' && key.Code <= '~' {
			key.Text = string(key.Code)
		}
		return m.press(key)
	case m.dialog != nil:
		if m.dialog.press(key) {
			m.dialog = nil
		}
	default:
		for _, b := range bindings() {
			if slices.Contains(b.keys, name) {
				return b.act(m)
			}
		}
	}
	return nil
}

func (m *model) openRow() {
	if row := m.page().selected(); row != nil {
		next := opened(m.page().query, *row)
		if m.push(next); next == nil {
			m.notice = "This row has no parts."
		}
	}
}

func (m *model) back() {
	if len(m.pages) == 1 {
		m.notice = "This is the first screen. q quits."
		return
	}
	m.pages = m.pages[:len(m.pages)-1]
	m.page().reveal(m.bodyHeight())
}

func (m *model) openSummary() {
	next := summary(m.page().query, m.page().selected())
	if m.push(next); next == nil {
		m.notice = "Select a session or a turn first."
	}
}

// openLimits takes the first screen's filter, since a limit belongs to an account and not to a row.
func (m *model) openLimits() { m.push(&page{title: "limits", query: list(m.pages[0].query, "limits")}) }

func (m *model) reverse() {
	if p := m.page(); p.screen == nil || p.selected() != nil {
		_ = m.reorder(p.query.Order.Sort, !p.query.Order.Reverse) // The field has been accepted before.
	}
}

// copyCommand also shows the command, since not every terminal lets a program set the clipboard.
func (m *model) copyCommand() tea.Cmd {
	m.dialog = &dialog{title: "This command prints the screen. It is copied, if your terminal allows that.", notes: m.commandLines()}
	return tea.SetClipboard(m.command())
}
