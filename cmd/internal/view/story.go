package view

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/convo/convo/analyze"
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

// story lays a conversation out for people. turns are those to list, in the order asked for.
func (r *Request) story(s *Story, turns report.Table) []report.Block {
	blocks := r.storyHeader(s)
	if s.Turn != nil {
		return r.oneTurn(s, blocks)
	}
	blocks = append(blocks, titled("Tasks", taskLines(s.Tasks)...)...)
	// Markdown has no charts.
	if r.Format != report.Markdown {
		blocks = append(blocks, titled("Context size", growthChart(s.Growth)...)...)
	}
	if r.Format == report.HTML {
		return slices.Concat(blocks, r.storyPage(s, turns), r.launchedBlocks(s))
	}
	if turns.Len() == 0 {
		return append(blocks, report.Gap(), report.Line(report.Text("No turns.")))
	}
	blocks = append(blocks, report.Gap(), turns.Block())
	if turns.Len() < len(s.Turns) {
		blocks = append(blocks, report.Note(fmt.Sprintf("Showing %s of %s.", report.Int(turns.Len()), Counted(len(s.Turns), "turn"))))
	}
	blocks = append(blocks, r.launchedBlocks(s)...)
	if s.Full {
		for i := range turns.Len() {
			blocks = append(blocks, r.openTurn(s, &s.Turns[turns.Origin(i)])...)
		}
		return blocks
	}
	top := slices.MaxFunc(s.Turns, func(a, b analyze.Turn) int { return cmp.Compare(a.Cost, b.Cost) })
	return append(blocks, report.Gap(), r.turnHint("Open a turn: ", s.Session.ID, top.Number))
}

// titled returns a section, unless it would be empty.
func titled(title string, content ...report.Block) []report.Block {
	if len(content) == 0 {
		return nil
	}
	return append([]report.Block{report.Gap(), report.Heading(title)}, content...)
}

func (r *Request) turnHint(lead, session string, turn int) report.Block {
	return hint(lead, r.Command("show", r.IDs.Short(session), "--turn", strconv.Itoa(turn)))
}

func hint(lead, command string) report.Block {
	return report.Line(report.Text(lead).In(report.Faint), report.Code(command).In(report.Accent))
}

// worded formats a figure if it is worth saying, and otherwise returns "".
func worded(worth bool, format string, figure report.Cell) string {
	if !worth {
		return ""
	}
	return fmt.Sprintf(format, figure)
}

// wordedAmount is worded for an amount, which is worth saying if it is above 0.
func (r *Request) wordedAmount(format string, amount transcript.Money) string {
	return worded(amount > 0, format, report.Text(r.Currency.Words(report.Money(amount))))
}

func (r *Request) storyHeader(s *Story) []report.Block {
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
		report.Line(Cost(&session.Spend).In(report.Strong), report.Text("  "+dotted(
			r.wordedAmount("%s in subagents", session.SubagentCost),
			r.wordedAmount("%s more unlogged", session.Unlogged),
			worded(s.Subagent == nil, "%s", report.Text(Counted(session.Turns, "turn"))),
			worded(session.Calls > 0, "%s", report.Text(Counted(session.Calls, "call"))),
			worded(session.TotalTokens > 0, "%s tokens", report.Quantity(session.TotalTokens)),
			worded(session.Tokens.CacheRead > 0, "%s cached", report.Share(float64(session.Tokens.CacheRead)/float64(prompt))),
		))),
		report.Line(report.Text(kind).In(report.Faint), report.Code(session.ID)),
		report.Note(dotted(session.Agent, session.Project, session.Branch, strings.Join(session.Models, ", "))),
	)
	if session.Start != 0 {
		blocks = append(blocks, report.Line(
			report.Time(session.Start).In(report.Faint), report.Text(" to ").In(report.Faint), report.Time(session.End).In(report.Faint),
			report.Text(strings.TrimSuffix(" · "+dotted(worded(timed, "%s active", report.Elapsed(session.Active)), session.State), " · ")).In(report.Faint),
		))
	}
	for _, parent := range s.Parents {
		blocks = append(blocks, r.parentLine(parent))
	}
	blocks = append(blocks, r.launcherLines(session)...)
	switch {
	case s.Gone:
		blocks = append(blocks, report.Line(report.Text("Its transcript is gone: these are the stored numbers.").In(report.Caution)))
	case s.Subagent != nil && s.Subagent.Missing:
		blocks = append(blocks, report.Line(report.Text("Its transcript is missing.").In(report.Caution)))
	}
	return blocks
}

func (r *Request) parentLine(p analyze.Parent) report.Block {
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

// growthChart draws the prompt of each call, labelled by turn.
func growthChart(growth []analyze.ContextPoint) []report.Block {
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
	return []report.Block{report.Chart(growthLines, points), report.Note(dotted(
		"Tokens sent by each call",
		worded(compactions > 0, string(compactionMark)+" after a compaction (%s)", report.Int(compactions)),
		worded(misses > 0, string(missMark)+" cache miss (%s)", report.Int(misses)),
	))}
}

func (r *Request) turnFacts(t *analyze.Turn) string {
	_, timed := t.Duration.Millis()
	return dotted(
		r.wordedAmount("%s in subagents", t.SubagentCost),
		worded(t.Calls > 0, "%s", report.Text(Counted(t.Calls, "call"))), Counted(t.ToolCalls, "tool call"),
		worded(timed, "%s", report.Elapsed(t.Duration)), t.Outcome,
	)
}

func (r *Request) turnFactsLine(t *analyze.Turn) report.Block {
	return report.Line(Cost(&t.Spend).In(report.Strong), report.Text("  "+r.turnFacts(t)))
}

func (r *Request) openTurn(s *Story, t *analyze.Turn) []report.Block {
	steps, clipped := r.stepBlocks(s, s.stepsOf(t.Number))
	blocks := titled("Turn "+strconv.Itoa(t.Number), r.turnFactsLine(t))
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
