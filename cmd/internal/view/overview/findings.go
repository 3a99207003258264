package overview

import (
	"strings"
	"unicode/utf8"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/report"
)

// findingCommand returns the command that shows more of a finding.
func findingCommand(r *view.Request, f *analyze.Finding) string {
	words := []string{f.ShownBy.Report}
	for _, flag := range [][]string{{"--session", r.IDs.Short(f.ShownBy.Session)}, {"--bucket", f.ShownBy.Bucket}, {"--part", f.ShownBy.Part}} {
		if flag[1] != "" {
			words = append(words, flag...)
		}
	}
	return r.Command(words...)
}

func findingColumns(r *view.Request) []report.Column[analyze.Finding] {
	type row = analyze.Finding
	return []report.Column[row]{
		{Name: "kind", Cell: func(f *row) report.Cell { return report.Text(string(f.Kind)) }},
		{Name: view.CostField, Heading: "Cost", Cell: func(f *row) report.Cell { return report.Money(f.Cost).In(report.Caution) }},
		{Name: "evidence", Heading: "Evidence", Cell: func(f *row) report.Cell { return report.Text(evidence(f, r.IDs)) }},
		{Name: "session", Cell: func(f *row) report.Cell { return report.Text(f.Top.Session) }},
		{Name: "command", Heading: "Command", Cell: func(f *row) report.Cell { return report.Code(findingCommand(r, f)).In(report.Accent) }},
	}
}

func widthOf(r *view.Request, amount report.Cell) int {
	return utf8.RuneCountInString(r.Currency.Words(amount))
}

// findingBlocks gives a table where it has room, and otherwise a paragraph for each finding, so that
// no evidence is cut.
func findingBlocks(r *view.Request, findings []analyze.Finding) []report.Block {
	const gap = "  "
	var cost, words, command int
	for i := range findings {
		cost = max(cost, widthOf(r, report.Money(findings[i].Cost)))
		words = max(words, len(evidence(&findings[i], r.IDs)))
		command = max(command, utf8.RuneCountInString(findingCommand(r, &findings[i])))
	}
	if r.Format == report.Markdown || cost+words+command+2*len(gap) <= r.Width {
		return []report.Block{report.TableOf(findingColumns(r), findings).Bare().Block()}
	}
	var blocks []report.Block
	for i := range findings {
		f := &findings[i]
		amount := report.Money(f.Cost)
		indent := cost - widthOf(r, amount)
		blocks = append(blocks, report.Line(
			report.Blank().Shown(strings.Repeat(" ", indent)), amount.In(report.Caution), report.Text(gap+evidence(f, r.IDs)+": "),
			report.Code(findingCommand(r, f)).In(report.Accent),
		).Hanging(cost-indent+len(gap)))
	}
	return blocks
}
