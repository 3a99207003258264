package show

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/cmd/internal/view/tables"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// These bound the size of a session's page, however long the session.
const (
	pageTop   = 5
	pageTurns = 500
	pageSteps = 4000
)

// storyPage is what a session's page has below its chart.
func storyPage(r *view.Request, s *Story, turns report.Table) []report.Block {
	days, _ := r.View.Group("day") // The dimension exists.
	var top []report.Block
	if rows := r.View.Turns(pageTop); rows.Count > 1 {
		for _, t := range rows.List() {
			top = append(top, report.Fold(numberedSummary(&t, rows.Top[0].Cost), TurnExcerpt(r, &t, s.Session.ID)...))
		}
	}
	return slices.Concat(tables.SplitCards(r, nil), tables.DayCard(r, days, nil),
		view.Titled("Most expensive turns", top...), view.Titled("Turns", turnFolds(r, s, turns)...))
}

func numberedSummary(t *analyze.Turn, top transcript.Money) []report.Cell {
	return append([]report.Cell{report.Code("#" + strconv.Itoa(t.Number)).In(report.Faint)}, turnSummary(t, top)...)
}

// turnFolds lets each turn open to its steps. Where a page cannot hold them all, the most expensive come first.
func turnFolds(r *view.Request, s *Story, turns report.Table) []report.Block {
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
		body := TurnExcerpt(r, t, s.Session.ID)
		if steps := s.stepsOf(t.Number); len(steps) <= room {
			told, clipped := stepBlocks(r, s, steps)
			body, room, anyClipped = append(body[:1], told...), room-len(steps), anyClipped || clipped
		}
		folds[row] = report.Fold(numberedSummary(t, top), body...)
	}
	var blocks []report.Block
	for _, row := range slices.Sorted(slices.Values(rows)) {
		blocks = append(blocks, folds[row])
	}
	if len(rows) < len(s.Turns) {
		blocks = append(blocks, report.Note(fmt.Sprintf("Showing %s of %s.", report.Int(len(rows)), view.Counted(len(s.Turns), "turn"))))
	}
	if anyClipped {
		blocks = append(blocks, clippedNote())
	}
	return blocks
}

func turnSummary(t *analyze.Turn, top transcript.Money) []report.Cell {
	return []report.Cell{tables.PromptCell(t), report.Bar(float64(t.Cost) / float64(top)), view.Cost(&t.Spend)}
}

// TurnExcerpt shows a turn from the stored excerpts, with the command that shows it in full.
func TurnExcerpt(r *view.Request, t *analyze.Turn, conversation string) []report.Block {
	blocks := []report.Block{report.Line(report.Time(t.Start).In(report.Faint), report.Text(" · "+view.Dotted(t.Project, turnFacts(r, t))).In(report.Faint))}
	if t.Reply != "" {
		blocks = append(blocks, report.Quote(t.Reply, report.Plain, 0))
	}
	return append(blocks, turnHint(r, "Open it: ", conversation, t.Number))
}
