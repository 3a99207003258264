package view

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// These bound the size of a page, however long the history or the session.
const (
	pageDays   = 240
	pageLabels = 25
	pageCharts = 5
	pageTop    = 5
	pageTurns  = 500
	pageSteps  = 4000
)

// page lays the overview out as a page.
func (r *Request) page(s *analyze.Overview) []report.Block {
	if r.Totals().Sessions == 0 {
		return []report.Block{report.Line(report.Text("No calls."))}
	}
	var findings, turns []report.Block
	for i := range s.Findings {
		f := &s.Findings[i]
		findings = append(findings,
			report.Line(report.Money(f.Cost).In(report.Caution), report.Text("  "+evidence(f, r.IDs))),
			report.Line(report.Code(r.findingCommand(f)).In(report.Accent)))
	}
	for i := range s.Turns {
		t := &s.Turns[i]
		turns = append(turns, report.Fold(turnSummary(t, s.Turns[0].Cost), r.turnExcerpt(t, t.Session)...))
	}
	return slices.Concat(r.headline(), titled("Worth a look", findings...), r.adviceBlocks(r.Advice()), r.dayCard(s.Days), r.splitCards(s.Tools, s.Context),
		[]report.Block{report.Gap(), report.Beside(r.groupCard("Models", "model", s.Models), r.groupCard("Projects", "project", s.Projects))},
		titled("Most expensive turns", turns...), titled("Context growth in the most expensive sessions", r.growthFolds(s.Sessions)...))
}

func (r *Request) dayCard(days []analyze.Group) []report.Block {
	if len(days) == 0 {
		return nil
	}
	unit, points := timeline(days, axisWidth+pageDays)
	label, listed := "Each day", days[max(0, len(days)-pageDays):]
	if len(listed) < len(days) {
		label = "The latest " + Counted(len(listed), "day")
	}
	table := report.TableOf(append(groupColumns(r.IDs, "day"), barColumn(1, listed, groupCost)), listed)
	return titled("Cost by "+unit, report.Chart(chartLines, points), report.Fold([]report.Cell{report.Text(label)}, table.Block()))
}

func (r *Request) groupCard(title, dimension string, groups []analyze.Group) []report.Block {
	if len(groups) == 0 {
		return nil
	}
	return pane(r, title, pageLabels/2, showing(groupColumns(r.IDs, dimension), dimension, "calls", costField), groups, groupCost)
}

func (r *Request) splitCards(tools []analyze.Activity, context []analyze.ContextShare) []report.Block {
	activity := split[analyze.Activity]{
		coarse: r.View.Buckets(), fine: tools, cost: activityCost, name: func(a *analyze.Activity) string { return a.Bucket },
		columns: showing(activityColumns(), "label", "uses", "errors", "carry_usd", costField),
	}
	parts := split[analyze.ContextShare]{
		coarse: r.View.Parts(), fine: context, cost: contextCost, name: func(c *analyze.ContextShare) string { return c.Part },
		columns: showing(contextColumns(), "label", "carried_tokens", costField),
	}
	r.sizesGuessed = slices.ContainsFunc(context, func(c analyze.ContextShare) bool { return c.Estimated })
	return []report.Block{report.Gap(), report.Beside(
		titled("Activity: what the agent was doing", activity.folds(r.Totals().Cost)...),
		titled("Context: what was paid for", parts.folds(r.Totals().Cost)...),
	)}
}

// folds gives each coarse row of a split a line, which opens to its most expensive labels.
func (s *split[R]) folds(bill transcript.Money) []report.Block {
	cost := s.columns[slices.IndexFunc(s.columns, func(c report.Column[R]) bool { return c.Name == costField })]
	bar, share := barColumn(0, s.coarse, s.cost), shareColumn(0, bill, s.cost)
	var folds []report.Block
	for i := range s.coarse {
		coarse := &s.coarse[i]
		fine := slices.DeleteFunc(slices.Clone(s.fine), func(row R) bool { return s.name(&row) != s.name(coarse) })
		table := report.TableOf(s.columns, fine).Top(pageLabels)
		if table.Len() < len(fine) {
			table = (&Listing[R]{Rows: analyze.RowsOf(fine), Cost: s.cost}).withRest(table, &analyze.Spend{Cost: s.cost(coarse)})
		}
		summary := []report.Cell{report.Text(s.name(coarse)), bar.Cell(coarse), share.Cell(coarse), cost.Cell(coarse)}
		folds = append(folds, report.Fold(summary, table.Block()))
	}
	return folds
}

func turnSummary(t *analyze.Turn, top transcript.Money) []report.Cell {
	return []report.Cell{promptCell(t), report.Bar(float64(t.Cost) / float64(top)), Cost(&t.Spend)}
}

// turnExcerpt shows a turn from the stored excerpts, with the command that shows it in full.
func (r *Request) turnExcerpt(t *analyze.Turn, conversation string) []report.Block {
	blocks := []report.Block{report.Line(report.Time(t.Start).In(report.Faint), report.Text(" · "+dotted(t.Project, r.turnFacts(t))).In(report.Faint))}
	if t.Reply != "" {
		blocks = append(blocks, report.Quote(t.Reply, report.Plain, 0))
	}
	return append(blocks, r.turnHint("Open it: ", conversation, t.Number))
}

func (r *Request) growthFolds(sessions []analyze.Session) []report.Block {
	var blocks []report.Block
	for i := range sessions[:min(len(sessions), pageCharts)] {
		s := &sessions[i]
		detail, err := r.View.Detail(s.ID)
		if err != nil {
			continue // A session without an id cannot be asked for.
		}
		if chart := growthChart(detail.Growth); chart != nil {
			summary := []report.Cell{r.IDs.Cell(s.ID).In(report.Faint), report.Text(cmp.Or(s.Title, s.Project)), Cost(&s.Spend)}
			chart = append(chart, hint("Turn by turn: ", r.Command("show", r.IDs.Short(s.ID))))
			if blocks == nil {
				blocks = append([]report.Block{report.Fold(summary)}, chart...)
			} else {
				blocks = append(blocks, report.Fold(summary, chart...))
			}
		}
	}
	return blocks
}

// storyPage is what a session's page has below its chart.
func (r *Request) storyPage(s *Story, turns report.Table) []report.Block {
	days, _ := r.View.Group("day") // The dimension exists.
	var top []report.Block
	if rows := r.View.Turns(pageTop); rows.Count > 1 {
		for _, t := range rows.List() {
			top = append(top, report.Fold(numberedSummary(&t, rows.Top[0].Cost), r.turnExcerpt(&t, s.Session.ID)...))
		}
	}
	return slices.Concat(r.splitCards(r.View.Tools(), r.View.Context()), r.dayCard(days),
		titled("Most expensive turns", top...), titled("Turns", r.turnFolds(s, turns)...))
}

func numberedSummary(t *analyze.Turn, top transcript.Money) []report.Cell {
	return append([]report.Cell{report.Code("#" + strconv.Itoa(t.Number)).In(report.Faint)}, turnSummary(t, top)...)
}

// turnFolds lets each turn open to its steps. Where a page cannot hold them all, the most expensive come first.
func (r *Request) turnFolds(s *Story, turns report.Table) []report.Block {
	if turns.Len() == 0 {
		return nil
	}
	turnAt := func(row int) *analyze.Turn { return &s.Turns[turns.Origin(row)] }
	rows := make([]int, turns.Len())
	for i := range rows {
		rows[i] = i
	}
	slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(turnAt(b).Cost, turnAt(a).Cost) })
	room, anyClipped, top := len(s.Steps), false, turnAt(rows[0]).Cost
	if !s.Full {
		room, rows = pageSteps, rows[:min(len(rows), pageTurns)]
	}
	folds := map[int]report.Block{}
	for _, row := range rows {
		t := turnAt(row)
		body := r.turnExcerpt(t, s.Session.ID)
		if steps := s.stepsOf(t.Number); len(steps) <= room {
			told, clipped := r.stepBlocks(s, steps)
			body, room, anyClipped = append(body[:1], told...), room-len(steps), anyClipped || clipped
		}
		folds[row] = report.Fold(numberedSummary(t, top), body...)
	}
	var blocks []report.Block
	for _, row := range slices.Sorted(slices.Values(rows)) {
		blocks = append(blocks, folds[row])
	}
	if len(rows) < len(s.Turns) {
		blocks = append(blocks, report.Note(fmt.Sprintf("Showing %s of %s.", report.Int(len(rows)), Counted(len(s.Turns), "turn"))))
	}
	if anyClipped {
		blocks = append(blocks, clippedNote())
	}
	return blocks
}
