package view

import (
	"strings"
	"unicode/utf8"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

// FindingCommand returns the command that shows more of a finding.
func (r *Request) FindingCommand(f *analyze.Finding) string {
	switch f.Kind {
	case "oversized_result":
		return r.Command("results")
	case "cache_misses":
		return r.Command("cache")
	case "unused_mcp":
		return r.Command("context", "--part", "tool_definitions")
	case "unused_skills":
		return r.Command("context", "--part", "skills")
	case "heavy_instructions":
		return r.Command("context", "--part", "instructions")
	case "heavy_hooks":
		return r.Command("context", "--part", "injected")
	case "repeated_read":
		return r.Command("results", "--session", r.IDs.Short(f.Session), "--bucket", "read")
	default:
		return r.Command("tools", "--bucket", r.pollingBucket())
	}
}

// pollingBucket returns the bucket that holds most of what waiting cost: a sleep is a shell command.
func (r *Request) pollingBucket() string {
	wait, bash := transcript.BucketWait.String(), transcript.BucketBash.String()
	costs := map[string]transcript.Money{}
	for _, row := range r.View.Tools() {
		if row.Bucket == wait || row.Bucket == bash && row.Label == "sleep" {
			costs[row.Bucket] += row.Cost
		}
	}
	if costs[bash] > costs[wait] {
		return bash
	}
	return wait
}

func (r *Request) findingColumns() []report.Column[analyze.Finding] {
	type row = analyze.Finding
	return []report.Column[row]{
		{Name: "kind", Cell: func(f *row) report.Cell { return report.Text(f.Kind) }},
		{Name: costField, Heading: "Cost", Cell: func(f *row) report.Cell { return report.Money(f.Cost).In(report.Caution) }},
		{Name: "evidence", Heading: "Evidence", Cell: func(f *row) report.Cell { return report.Text(f.Evidence) }},
		{Name: "session", Cell: func(f *row) report.Cell { return report.Text(f.Session) }},
		{Name: "command", Heading: "Command", Cell: func(f *row) report.Cell { return report.Code(r.FindingCommand(f)).In(report.Accent) }},
	}
}

// findingBlocks gives a table where it has room, and otherwise a paragraph for each finding, so that
// no evidence is cut.
func (r *Request) findingBlocks(findings []analyze.Finding) []report.Block {
	const gap = "  "
	var cost, evidence, command int
	for i := range findings {
		cost = max(cost, len(report.Money(findings[i].Cost).String()))
		evidence = max(evidence, len(findings[i].Evidence))
		command = max(command, utf8.RuneCountInString(r.FindingCommand(&findings[i])))
	}
	if r.Format == report.Markdown || cost+evidence+command+2*len(gap) <= r.Width {
		return []report.Block{report.TableOf(r.findingColumns(), findings).Bare().Block()}
	}
	var blocks []report.Block
	for i := range findings {
		f := &findings[i]
		amount := report.Money(f.Cost)
		indent := cost - len(amount.String())
		blocks = append(blocks, report.Line(
			report.Blank().Shown(strings.Repeat(" ", indent)), amount.In(report.Caution), report.Text(gap+f.Evidence+": "),
			report.Code(r.FindingCommand(f)).In(report.Accent),
		).Hanging(cost-indent+len(gap)))
	}
	return blocks
}
