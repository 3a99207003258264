package view

import "github.com/convo/convo/report"

// Titled returns a section, unless it would be empty.
func Titled(title string, content ...report.Block) []report.Block {
	if len(content) == 0 {
		return nil
	}
	return append([]report.Block{report.Gap(), report.Heading(title)}, content...)
}

// Hint suggests a command to run next.
func Hint(lead, command string) report.Block {
	return report.Line(report.Text(lead).In(report.Faint), report.Code(command).In(report.Accent))
}

// Beside sets cards side by side where there is room.
func Beside(cards ...[]report.Block) []report.Block {
	return []report.Block{report.Gap(), report.Beside(cards...), report.Gap()}
}

// Dot separates the facts on one line.
func Dot() report.Cell { return report.Text(" · ").In(report.Faint) }
