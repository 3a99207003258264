package overview

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/cmd/internal/view/show"
	"github.com/convo/convo/cmd/internal/view/tables"
	"github.com/convo/convo/parse/mask"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// pageCharts is how many sessions have a chart of their context. Each takes another reading of its family.
const pageCharts = 5

func (p *overviewPage) sessionsCard() []report.Block {
	return p.topCard("sessions", "Most expensive sessions", p.sessionTable(p.Sessions.List()))
}

func (p *overviewPage) turnsCard() []report.Block {
	columns := p.turnColumns(p.Turns.List(), "session", "project", "calls")
	return p.topCard("turns", "Most expensive turns", report.TableOf(columns, p.Turns.List()))
}

func (p *overviewPage) resultsCard() []report.Block {
	return p.topCard("results", "Most expensive tool results", p.linkedResultTable(p.Results.List()), report.Note(tables.CarryLegend))
}

// topCard shows the first half of the usual rows, since these lists are for those who want to look closer.
func (p *overviewPage) topCard(anchor, title string, table report.Table, notes ...report.Block) []report.Block {
	if table.Len() == 0 {
		return nil
	}
	top := table.Top(frontRows / 2)
	blocks := append([]report.Block{top.Block()}, notes...)
	if top.Len() < table.Len() {
		blocks = append(blocks, p.linkToWhole(anchor, title, table, notes...))
	}
	return view.Titled(title, blocks...)
}

// withCount says how many rows a table leaves out. An empty table gives nothing.
func withCount(table report.Table, count int, noun string) []report.Block {
	switch table.Len() {
	case 0:
		return nil
	case count:
		return []report.Block{table.Block()}
	default:
		return []report.Block{table.Block(), report.Note(fmt.Sprintf("The top %d of %s.", table.Len(), view.Counted(count, noun)))}
	}
}

// ifAny returns the name of a column of text, or none if no row has that text, as in an export.
func ifAny[R any](name string, rows []R, text func(*R) string) string {
	for i := range rows {
		if text(&rows[i]) != "" {
			return name
		}
	}
	return ""
}

func (p *overviewPage) sessionTable(sessions []analyze.OpenedSession) report.Table {
	type row = analyze.OpenedSession
	title := ifAny("title", sessions, func(s *row) string { return s.Title })
	columns := view.Lift(view.Showing(tables.SessionColumns(p.IDs), "id", "start", "project", view.CostField, title), func(s *row) *analyze.Session { return &s.Session })
	columns = view.Linking(columns, "id", func(s *row) string { return p.anchors.session(s.Agent, s.ID) })
	columns = replacing(columns, "title", func(s *row) report.Cell { return report.Text(p.brief(s.Title)) })
	person := report.Column[row]{Heading: "Person", Drop: 1, Cell: func(s *row) report.Cell { return report.Text(s.User) }}
	return report.TableOf(costLast(slices.Insert(columns, 2, person), sessions, func(s *row) transcript.Money { return s.Cost }), sessions)
}

// brief shortens a prompt, or a title that may be one, to a line or two of a table.
func (p *overviewPage) brief(text string) string {
	const longest = 120
	return view.CutTo(mask.WithoutHomes(text, p.Home), longest)
}

// replacing gives the column that has a name other cells.
func replacing[R any](columns []report.Column[R], name string, cell func(*R) report.Cell) []report.Column[R] {
	columns[slices.IndexFunc(columns, func(c report.Column[R]) bool { return c.Name == name })].Cell = cell
	return columns
}

// costLast moves the cost to the end of a row, and draws it as a bar.
func costLast[R any](columns []report.Column[R], rows []R, cost func(*R) transcript.Money) []report.Column[R] {
	at := slices.IndexFunc(columns, func(c report.Column[R]) bool { return c.Name == view.CostField })
	return slices.Concat(columns[:at], columns[at+1:], []report.Column[R]{columns[at], view.BarColumn(4, rows, cost)})
}

// turnColumns returns a turn's number, prompt and cost, and the other columns that are named.
func (p *overviewPage) turnColumns(turns []analyze.Turn, others ...string) []report.Column[analyze.Turn] {
	type row = analyze.Turn
	prompt := ifAny("prompt", turns, func(t *row) string { return t.Prompt })
	columns := view.Showing(tables.TurnColumns(p.IDs), append(others, "turn", prompt, view.CostField)...)
	columns = replacing(columns, "turn", func(t *row) report.Cell {
		return report.Int(t.Number).Shown(turnName(t.Number)).Linked(p.anchors.turn(t.Agent, t.Session, t.Number))
	})
	columns = replacing(columns, "prompt", func(t *row) report.Cell { return tables.PromptCell(&row{Number: t.Number, Prompt: p.brief(t.Prompt)}) })
	if prompt != "" {
		// On a phone the prompt says more than the session's id.
		columns[slices.IndexFunc(columns, func(c report.Column[row]) bool { return c.Name == "session" })].Drop = 1
	}
	return costLast(view.Linking(columns, "session", func(t *row) string { return p.anchors.session(t.Agent, t.Session) }), turns, tables.TurnCost)
}

func turnName(number int) string { return "Turn " + strconv.Itoa(number) }

// briefResultColumns are few, as an overview may hold ten thousand results.
func briefResultColumns() []report.Column[analyze.Result] {
	what := report.Column[analyze.Result]{Name: "result", Heading: "Result", Cell: func(r *analyze.Result) report.Cell {
		return report.Text(view.Dotted(r.Tool, cmp.Or(r.Summary, r.Label)))
	}}
	return slices.Insert(view.Showing(tables.ResultColumns(view.IDs{}), "result_tokens", "carry_usd"), 0, what)
}

// linkedResultTable leads from each result to its turn.
func (p *overviewPage) linkedResultTable(results []analyze.Result) report.Table {
	type row = analyze.Result
	columns := view.Linking(briefResultColumns(), "result", func(r *row) string { return p.anchors.turn(r.Agent, r.Session, r.Turn) })
	place := report.Column[row]{Heading: "Turn", Drop: 1, Cell: func(r *row) report.Cell {
		return report.Code(p.IDs.Short(r.Session) + " #" + strconv.Itoa(r.Turn)).In(report.Faint)
	}}
	return report.TableOf(slices.Insert(columns, 1, place), results)
}

func (p *overviewPage) addSessionPages() {
	for i, s := range p.Sessions.Top {
		place, turns := i+1, make([]analyze.Turn, len(s.TopTurns.Top))
		for n, t := range s.TopTurns.Top {
			turns[n] = t.Turn
		}
		trail := p.trailTo(s)
		facts := view.Dotted(s.Agent, s.Branch, view.Counted(s.Turns, "turn"), view.Counted(s.Calls, "call"), view.Worded(s.TotalTokens > 0, "%s tokens", report.Quantity(s.TotalTokens)))
		body := slices.Concat(
			[]report.Block{report.Line(view.Cost(&s.Spend).In(report.Strong), report.Text("  "+facts)), view.Hint("Turn by turn: ", p.Command("show", p.IDs.Short(s.ID)))},
			view.Titled("Most expensive turns", withCount(report.TableOf(p.turnColumns(turns, "start", "calls"), turns), s.TopTurns.Count, "turn")...))
		if place <= pageCharts {
			body = append(body, p.growthCard(s.ID)...)
		}
		name := "Session " + p.IDs.Short(s.ID)
		p.subpages = append(p.subpages, report.Subpage{Anchor: sessionAnchor(place), Title: cmp.Or(p.brief(s.Title), name), Trail: trail, Body: body})
		for _, t := range s.TopTurns.Top {
			p.subpages = append(p.subpages, report.Subpage{
				Anchor: turnID{place, t.Number}.anchor(), Title: turnName(t.Number), Body: p.turnBody(t),
				Trail: append(slices.Clip(trail), report.Text(name).Linked(sessionAnchor(place))),
			})
		}
	}
}

// trailTo links a session's person and project.
func (p *overviewPage) trailTo(s *analyze.OpenedSession) (trail []report.Cell) {
	if s.User != "" {
		trail = append(trail, report.Text(s.User).Linked(p.anchors.group("user", s.User)))
	}
	if s.Project != "" {
		trail = append(trail, report.Text(s.Project).Linked(p.anchors.group("project", s.Project)))
	}
	return trail
}

func (p *overviewPage) growthCard(session string) []report.Block {
	detail, err := p.View.Detail(session)
	if err != nil {
		return nil // A session without an id cannot be asked for.
	}
	return view.Titled("Context size", show.GrowthChart(detail.Growth)...)
}

func (p *overviewPage) turnBody(t *analyze.OpenedTurn) []report.Block {
	body := []report.Block{report.Line(view.Cost(&t.Spend).In(report.Strong))}
	if t.Prompt != "" {
		body = append(body, report.Quote(t.Prompt, report.Strong, 0))
	}
	results := report.TableOf(briefResultColumns(), t.Results.List())
	return slices.Concat(body, show.TurnExcerpt(p.Request, &t.Turn, t.Session), view.Titled("Most expensive tool results", withCount(results, t.Results.Count, "result")...))
}
