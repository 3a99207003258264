package show

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/narrative"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/cmd/internal/view/tables"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// mostTurnLines is the length beyond which one turn is summed up, and not told step by step.
const mostTurnLines = 120

// oneTurn lays out the turn that was asked for, under the header.
func oneTurn(r *view.Request, s *Story, header []report.Block) []report.Block {
	t := &s.opened()[0]
	whole := func() []report.Block { return slices.Concat(header, openTurn(r, s, t), launchedBlocks(r, s)) }
	if s.Full || r.Format == report.HTML || len(s.Steps) < mostTurnLines && fitsTurn(r, whole()) {
		return whole()
	}
	// A narrow terminal wraps more lines, which leaves room for fewer rows.
	for rows := 10; ; rows /= 2 {
		if summary := slices.Concat(header, turnSummaryBlocks(r, s, t, rows)); rows == 1 || fitsTurn(r, summary) {
			return summary
		}
	}
}

// fitsTurn reports whether blocks stay within mostTurnLines, with the most that an answer adds to them.
func fitsTurn(r *view.Request, blocks []report.Block) bool {
	var written strings.Builder
	body := slices.Concat(blocks, []report.Block{report.Gap(), view.DemoLine(), report.Gap(), report.Note(r.Footnote())})
	err := report.Write(&written, report.Document{Body: body}, report.Options{Format: r.Format, Width: r.Width, Zone: r.Zone, Currency: r.Currency})
	return err == nil && strings.Count(written.String(), "\n") <= mostTurnLines
}

// turnSummaryBlocks sum a turn up, with at most so many rows in each table.
func turnSummaryBlocks(r *view.Request, s *Story, t *analyze.Turn, rows int) []report.Block {
	calls, steps := s.OfTurn(t.Number), s.stepsOf(t.Number)
	session, number := r.IDs.Short(s.Session.ID), strconv.Itoa(t.Number)
	section := func(title string, table report.Table, count int, fullReport string) []report.Block {
		if count == 0 {
			return nil
		}
		blocks := view.Titled(title, table.Block())
		if count > table.Len() {
			blocks = append(blocks, view.Hint(fmt.Sprintf("All %s: ", report.Int(count)), r.Command(fullReport, "--session", session, "--turn", number)))
		}
		return blocks
	}
	room, few := textRoom{runes: 60 * rows, lines: rows}, (rows+1)/2
	results, misses, subagents := calls.Results(rows, ""), calls.Cache(few).Misses, calls.Subagents(rows).Rows
	return slices.Concat(
		view.Titled("Turn "+number, turnFactsLine(r, t), report.Note(view.Dotted(append([]string{"A summary of " + view.Counted(len(steps), "step")}, incidents(steps)...)...))),
		quoted("Asked", firstText(slices.All(steps), "prompt"), room),
		view.Titled("Phases of work", phaseBlocks(r, narrative.Phases(s.Detail, t.Number, rows), steps)...),
		section("Most expensive results to carry", report.TableOf(
			view.Showing(tables.ResultColumns(r.IDs), "turn", "tool", "Failed", "result_tokens", "carry_usd", "summary"), results.List()), results.Count, "results"),
		section("Cache misses", report.TableOf(
			view.Showing(tables.MissColumns(r.IDs), "subagent", "time", "cause", "idle_ms", "rewritten_tokens", "extra_usd"), misses.List()), misses.Count, "cache"),
		section("Subagents", report.TableOf(
			view.Showing(tables.SubagentColumns(r.IDs), "id", "type", "state", "calls", view.CostField, "description"), subagents.List()), subagents.Count, "subagents"),
		launchedList(r, s.launched(), few),
		quoted("Last reply", cmp.Or(firstText(slices.Backward(steps), "text"), t.Reply), room),
		[]report.Block{
			report.Gap(),
			view.Hint("A line for each step: ", r.Command("steps", session, "--turn", number)),
			view.Hint("Every step, with its text: ", r.Command("show", session, "--turn", number, "--full")),
		},
	)
}

// incidents counts the steps that a reader of the summary should know of.
func incidents(steps []narrative.Step) []string {
	counts := map[string]int{}
	for i := range steps {
		if step := &steps[i]; step.Kind != "tool_call" || step.Failed {
			counts[step.Kind]++
		}
	}
	var words []string
	for _, kind := range [][2]string{{"tool_call", "failed tool call"}, {"error", "API error"}, {"compaction", "compaction"}} {
		if count := counts[kind[0]]; count > 0 {
			words = append(words, view.Counted(count, kind[1]))
		}
	}
	return words
}

func firstText(steps iter.Seq2[int, narrative.Step], kind string) string {
	for _, step := range steps {
		if text := strings.TrimSpace(step.Text); step.Kind == kind && text != "" {
			return text
		}
	}
	return ""
}

func quoted(title, text string, room textRoom) []report.Block {
	if text == "" {
		return nil
	}
	text, _ = clip(text, room)
	return view.Titled(title, report.Quote(text, report.Plain, 2))
}

// A shownPhase has the first thing that the agent said in it, which most often tells what it was about.
type shownPhase struct {
	narrative.Phase
	said string
}

func phaseBlocks(r *view.Request, phases []narrative.Phase, steps []narrative.Step) []report.Block {
	if len(phases) == 0 {
		return nil
	}
	type row = shownPhase
	rows := make([]row, len(phases))
	for i, phase := range phases {
		// A reply is logged a little before or after its call, so a phase has all that follows the one before.
		during := slices.DeleteFunc(slices.Clone(steps), func(step narrative.Step) bool {
			return i > 0 && step.Time <= phases[i-1].End || step.Time > phase.End
		})
		rows[i] = row{phase, view.CutTo(strings.Join(strings.Fields(firstText(slices.All(during), "text")), " "), 100)}
	}
	return []report.Block{report.TableOf([]report.Column[row]{
		{Heading: "From", Cell: func(p *row) report.Cell { return report.Text(clock(r, p.Start)) }},
		{Heading: "Took", Drop: 3, Cell: func(p *row) report.Cell { return report.Elapsed(transcript.Between(p.Start, p.End)) }},
		{Heading: "Calls", Drop: 2, Cell: func(p *row) report.Cell { return view.CallsCell(&p.Spend) }},
		{Heading: "Cost", Cell: func(p *row) report.Cell { return view.Cost(&p.Spend) }},
		{Heading: "Mostly", Width: 28, Cell: func(p *row) report.Cell { return report.Text(workWords(p.Work)) }},
		{Heading: "The agent said", Drop: 1, Width: 20, Cell: func(p *row) report.Cell { return report.Text(p.said) }},
	}, rows).Block()}
}

// workWords gives a phase's main buckets with their calls, as in "12 bash (go), 5 edit".
func workWords(work []narrative.BucketCalls) string {
	var words []string
	for i, w := range work[:min(len(work), 3)] {
		word := report.Int(w.Calls).String() + " " + w.Bucket.String()
		if i == 0 && w.Label != "" && w.Label != w.Bucket.String() {
			word += " (" + view.CutTo(w.Label, 16) + ")"
		}
		words = append(words, word)
	}
	return strings.Join(words, ", ")
}
