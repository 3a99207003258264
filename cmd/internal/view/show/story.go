package show

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

const (
	growthLines    = 6
	compactionMark = 'C'
	missMark       = '!'
)

func (s *Story) title() string {
	title, _ := clip(cmp.Or(s.Session.Title, s.Session.ID), textRoom{runes: 120, lines: 1})
	return title
}

// storyBlocks lays a conversation out for people. turns are those to list, in the order asked for.
func storyBlocks(r *view.Request, s *Story, turns report.Table) []report.Block {
	blocks := storyHeader(r, s)
	if s.Turn != nil {
		return oneTurn(r, s, blocks)
	}
	blocks = append(blocks, view.Titled("Tasks", taskLines(s.Tasks)...)...)
	// Markdown has no charts.
	if r.Format != report.Markdown {
		blocks = append(blocks, view.Titled("Context size", GrowthChart(s.Growth)...)...)
	}
	if r.Format == report.HTML {
		return slices.Concat(blocks, storyPage(r, s, turns), launchedBlocks(r, s))
	}
	if turns.Len() == 0 {
		return append(blocks, report.Gap(), report.Line(report.Text("No turns.")))
	}
	blocks = append(blocks, report.Gap(), turns.Block())
	if turns.Len() < len(s.Turns) {
		blocks = append(blocks, report.Note(fmt.Sprintf("Showing %s of %s.", report.Int(turns.Len()), view.Counted(len(s.Turns), "turn"))))
	}
	blocks = append(blocks, launchedBlocks(r, s)...)
	if s.Full {
		for i := range turns.Len() {
			blocks = append(blocks, openTurn(r, s, &s.Turns[turns.Origin(i)])...)
		}
		return blocks
	}
	top := slices.MaxFunc(s.Turns, func(a, b analyze.Turn) int { return cmp.Compare(a.Cost, b.Cost) })
	return append(blocks, report.Gap(), turnHint(r, "Open a turn: ", s.Session.ID, top.Number))
}

func turnHint(r *view.Request, lead, session string, turn int) report.Block {
	return view.Hint(lead, r.Command("show", r.IDs.Short(session), "--turn", strconv.Itoa(turn)))
}

// wordedAmount is [view.Worded] for an amount, which is worth saying if it is above 0.
func wordedAmount(r *view.Request, format string, amount transcript.Money) string {
	return view.Worded(amount > 0, format, report.Text(r.Currency.Words(report.Money(amount))))
}

func storyHeader(r *view.Request, s *Story) []report.Block {
	var blocks []report.Block
	session, kind := &s.Session, "Session "
	if r.Format != report.HTML {
		blocks = append(blocks, report.Heading(s.title()))
	}
	if s.Subagent != nil {
		kind = strings.TrimSpace("Subagent "+s.Subagent.Type) + " "
	}
	_, timed := session.Active.Millis()
	prompt := session.Tokens.Prompt()
	blocks = append(blocks,
		report.Line(view.Cost(&session.Spend).In(report.Strong), report.Text("  "+view.Dotted(
			wordedAmount(r, "%s in subagents", session.SubagentCost),
			wordedAmount(r, "%s more unlogged", session.Unlogged),
			view.Worded(s.Subagent == nil, "%s", report.Text(view.Counted(session.Turns, "turn"))),
			view.Worded(session.Calls > 0, "%s", report.Text(view.Counted(session.Calls, "call"))),
			view.Worded(session.TotalTokens > 0, "%s tokens", report.Quantity(session.TotalTokens)),
			view.Worded(session.Tokens.CacheRead > 0, "%s cached", report.Share(float64(session.Tokens.CacheRead)/float64(prompt))),
		))),
		report.Line(report.Text(kind).In(report.Faint), report.Code(session.ID)),
		report.Note(view.Dotted(session.Agent, session.Project, session.Branch, strings.Join(session.Models, ", "))),
	)
	if session.Start != 0 {
		blocks = append(blocks, report.Line(
			report.Time(session.Start).In(report.Faint), report.Text(" to ").In(report.Faint), report.Time(session.End).In(report.Faint),
			report.Text(strings.TrimSuffix(" · "+view.Dotted(view.Worded(timed, "%s active", report.Elapsed(session.Active)), session.State), " · ")).In(report.Faint),
		))
	}
	for _, parent := range s.Parents {
		blocks = append(blocks, parentLine(r, parent))
	}
	blocks = append(blocks, launcherLines(r, session)...)
	switch {
	case s.Gone:
		blocks = append(blocks, report.Line(report.Text("Its transcript is gone: these are the stored numbers.").In(report.Caution)))
	case s.Subagent != nil && s.Subagent.Missing:
		blocks = append(blocks, report.Line(report.Text("Its transcript is missing.").In(report.Caution)))
	}
	return blocks
}

func parentLine(r *view.Request, p analyze.Parent) report.Block {
	lead := "↑ started by "
	if p.Relation == "forked" {
		lead = "↑ forked from "
	}
	if p.Missing {
		p.Title = "(not found)"
	}
	return report.Line(report.Text(lead).In(report.Faint), r.IDs.Cell(p.ID).In(report.Accent), report.Text("  "+p.Title)).Hanging(2)
}

func taskLines(tasks []transcript.Task) []report.Block {
	lines := make([]report.Block, len(tasks))
	for i, task := range tasks {
		box := report.Text("[ ] ").In(report.Faint)
		switch task.Status {
		case "completed":
			box = report.Text("[x] ").In(report.Good)
		case "in_progress":
			box = report.Text("[>] ").In(report.Caution)
		}
		lines[i] = report.Line(box, report.Text(task.Subject)).Hanging(len("[ ] "))
	}
	return lines
}

// GrowthChart draws the prompt of each call, labelled by turn.
func GrowthChart(growth []analyze.ContextPoint) []report.Block {
	if !slices.ContainsFunc(growth, func(p analyze.ContextPoint) bool { return p.Tokens > 0 }) {
		return nil
	}
	points := make([]report.Point, len(growth))
	var compactions, misses int
	for i, p := range growth {
		points[i].Value, points[i].Label = report.Quantity(p.Tokens), "#"+strconv.Itoa(p.Turn)
		switch {
		case p.Compacted:
			points[i].Mark, compactions = compactionMark, compactions+1
		case p.Miss:
			points[i].Mark, misses = missMark, misses+1
		}
	}
	return []report.Block{report.Chart(growthLines, points), report.Note(view.Dotted(
		"Tokens sent by each call",
		view.Worded(compactions > 0, string(compactionMark)+" after a compaction (%s)", report.Int(compactions)),
		view.Worded(misses > 0, string(missMark)+" cache miss (%s)", report.Int(misses)),
	))}
}

func turnFacts(r *view.Request, t *analyze.Turn) string {
	_, timed := t.Duration.Millis()
	return view.Dotted(
		wordedAmount(r, "%s in subagents", t.SubagentCost),
		view.Worded(t.Calls > 0, "%s", report.Text(view.Counted(t.Calls, "call"))), view.Counted(t.ToolCalls, "tool call"),
		view.Worded(timed, "%s", report.Elapsed(t.Duration)), t.Outcome,
	)
}

func turnFactsLine(r *view.Request, t *analyze.Turn) report.Block {
	return report.Line(view.Cost(&t.Spend).In(report.Strong), report.Text("  "+turnFacts(r, t)))
}

func openTurn(r *view.Request, s *Story, t *analyze.Turn) []report.Block {
	steps, clipped := stepBlocks(r, s, s.stepsOf(t.Number))
	blocks := view.Titled("Turn "+strconv.Itoa(t.Number), turnFactsLine(r, t))
	if r.Format != report.HTML {
		blocks = append(blocks, report.Gap())
	}
	if blocks = append(blocks, steps...); clipped {
		blocks = append(blocks, report.Gap(), clippedNote())
	}
	return blocks
}

func clippedNote() report.Block {
	return report.Note("Texts that end in … are clipped; --full shows them whole.")
}
