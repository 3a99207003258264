package explore

import (
	"cmp"
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/convo/convo/cmd/internal/query"
	"github.com/convo/convo/report"
)

const (
	// mostQueries is how many queries may run at once. Not every query can be stopped, so one that the
	// user has walked away from must leave room for the next.
	mostQueries = 3
	// mostPrepared is how many screens are kept for rows that the cursor has passed.
	mostPrepared = 16
	// slowScreen is the time from which a screen rests before it is made again for new data.
	slowScreen = 250 * time.Millisecond
	// growth is the factor by which a list is lengthened when the cursor reaches its end.
	growth = 4
)

// A model is the state of the explorer.
type model struct {
	source        *source
	width, height int
	// pages are the way down from the first screen. The last is shown.
	pages []*page
	// dialog, if set, takes the keys.
	dialog *dialog
	// notice is shown until the next key, and trouble for as long as new work cannot be followed.
	notice, trouble string

	// running has the function that stops each query at work.
	running map[request]context.CancelFunc
	// resting has the slow screens that are not yet to be made again, and prepared the latest answers.
	resting  map[request]bool
	prepared map[request]*screen
	// following is true once the source has been told to follow new work.
	following bool
}

// rested says that a slow screen may be made again.
type rested request

func newModel(s *source, first query.Query) *model {
	return &model{
		source: s, width: 80, height: 24, pages: []*page{{title: "convo", query: first}},
		running: map[request]context.CancelFunc{}, resting: map[request]bool{}, prepared: map[request]*screen{},
		following: first.Demo, // The sample never changes.
	}
}

func (m *model) page() *page { return m.pages[len(m.pages)-1] }

// Init asks for the first screen.
func (m *model) Init() tea.Cmd { return m.nextQuery() }

// Update takes in a key, a new size or the end of some background work.
func (m *model) Update(message tea.Msg) (tea.Model, tea.Cmd) {
	var command tea.Cmd
	switch message := message.(type) {
	case tea.KeyPressMsg:
		m.notice = ""
		command = m.press(message)
	case tea.PasteMsg:
		if m.dialog != nil {
			m.dialog.write(message.Content)
		}
	case tea.WindowSizeMsg:
		m.width, m.height = message.Width, message.Height
		m.page().reveal(m.bodyHeight())
	case answered:
		command = m.take(message)
	case rested:
		delete(m.resting, request(message))
	case reloaded:
		m.trouble, command = "", m.source.reloadOnChange()
		if message.err != nil {
			m.trouble = "Cannot read the new work: " + message.err.Error()
		}
	case followFailed:
		m.trouble = "New work is not followed: " + message.err.Error()
	}
	return m, tea.Batch(command, m.nextQuery())
}

// take keeps an answer until a page wants it.
func (m *model) take(a answered) tea.Cmd {
	m.running[a.request]()
	if delete(m.running, a.request); a.screen == nil {
		return nil
	}
	if len(m.prepared) >= mostPrepared {
		clear(m.prepared)
	}
	m.prepared[a.request] = a.screen
	var commands []tea.Cmd
	if !m.following {
		// Following starts with a walk of its own, which must not hold the first screen up.
		m.following, commands = true, []tea.Cmd{m.source.follow(), m.source.reloadOnChange()}
	}
	if a.screen.took >= slowScreen {
		m.resting[a.request] = true
		commands = append(commands, tea.Tick(restShare*a.screen.took, func(time.Time) tea.Msg { return rested(a.request) }))
	}
	return tea.Batch(commands...)
}

// nextQuery gives the present page the newest screen that is ready, and starts the query that is most
// needed: that of the page itself or, when nothing else runs, that of the row under the cursor.
func (m *model) nextQuery() tea.Cmd {
	p := m.page()
	if p.mayHaveMoreRows() && p.cursor == len(p.screen.Rows)-1 {
		p.query.Order.Top = new(*p.query.Order.Top * growth)
	}
	wanted := m.requestFor(p.query)
	if ready := m.prepared[wanted]; ready != nil && ready != p.screen {
		p.show(ready, m.bodyHeight())
	}
	// next is the page that Enter would show.
	next := p
	if row := p.selected(); row != nil {
		next = cmp.Or(opened(p.query, *row), p)
	}
	ahead := m.requestFor(next.query)
	m.stopAllBut(wanted, ahead)
	switch {
	case !m.serves(p.screen, wanted):
		return m.ask(p.query, mostQueries)
	case next != p && m.prepared[ahead] == nil:
		// An old screen would be good enough to open with, as it is replaced once it is shown.
		return m.ask(next.query, 1)
	}
	return nil
}

// serves reports whether a screen answers a request, and is not due to be made again for new data.
func (m *model) serves(s *screen, r request) bool {
	return s != nil && s.request == r && (s.load == m.source.latest.Load().number || m.resting[r])
}

// ask starts a query, unless it is running already or most others are.
func (m *model) ask(q query.Query, most int) tea.Cmd {
	r := m.requestFor(q)
	if m.running[r] != nil || len(m.running) >= most {
		return nil
	}
	ctx, stop := context.WithCancel(m.source.ctx)
	m.running[r] = stop
	return m.source.answer(ctx, r, q)
}

// stopAllBut stops the queries for pages that the user has left and rows that the cursor has passed.
func (m *model) stopAllBut(wanted ...request) {
	for r, stop := range m.running {
		if !slices.Contains(wanted, r) {
			stop()
		}
	}
}

func (m *model) requestFor(q query.Query) request {
	return request{command: q.CommandLine(m.source.con.OS), width: max(1, m.width-len(noCursor))}
}

// push goes down to a page, unless that is nil or the one that is shown.
func (m *model) push(next *page) {
	if next != nil && m.requestFor(next.query) != m.requestFor(m.page().query) {
		m.pages = append(m.pages, next)
	}
}

// pushChecked is push for a query that the user's own words went into.
func (m *model) pushChecked(title string, q query.Query) error {
	err := q.Check(m.source.now())
	if err == nil {
		m.push(&page{title: title, query: q})
	}
	return err
}

// reorder shows the present page in another order, from its first row.
func (m *model) reorder(sort string, reverse bool) error {
	p := m.page()
	q := p.query
	q.Order.Sort, q.Order.Reverse = sort, reverse
	err := q.Check(m.source.now())
	if err == nil {
		*p = page{title: p.title, query: q}
	}
	return err
}

// inert returns text that cannot act on a terminal.
func inert(text string) string {
	if text == "" {
		return ""
	}
	return report.Text(text).String()
}
