package explore

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/convo/convo/cmd/internal/exit"
	"github.com/convo/convo/cmd/internal/query"
	"github.com/convo/convo/report"
)

// A request names a screen: the command line that gives it, and the columns that it may take.
type request struct {
	command string
	width   int
}

// A screen is one answer, laid out. It holds no pointer into the data, and never changes.
type screen struct {
	// Layout has rows only if some of them open. Without rows, the keys scroll its lines.
	report.Layout
	// remarks is how many warnings and hints follow the report.
	remarks int

	request request
	// load is the number of the load that it was made from, and took how long the making took.
	load int
	took time.Duration
}

func newScreen(q query.Query, answer *query.Answer, style report.Options) *screen {
	document := answer.Document
	document.Body = slices.Concat(document.Body, remarkBlocks(answer.Remarks, report.Caution))
	layout, err := report.Lay(document, style)
	if err != nil {
		return failedScreen(err, style)
	}
	if !slices.ContainsFunc(layout.Rows, func(row report.Row) bool { return opened(q, row) != nil }) {
		layout = report.Layout{Lines: wrapped(layout.Lines, style.Width)}
	}
	return &screen{Layout: layout, remarks: len(answer.Remarks)}
}

// wrapped breaks the lines that a report leaves for the terminal to wrap, such as a setting to paste.
func wrapped(lines []string, width int) (fitting []string) {
	for _, line := range lines {
		if ansi.StringWidth(line) <= width {
			fitting = append(fitting, line)
		} else {
			fitting = append(fitting, strings.Split(ansi.Hardwrap(ansi.Strip(line), width, true), "\n")...)
		}
	}
	return fitting
}

// failedScreen shows what the command would have said on stderr.
func failedScreen(err error, style report.Options) *screen {
	blocks := remarkBlocks([]string{err.Error()}, report.Bad)
	if explained, ok := errors.AsType[*exit.Error](err); ok {
		blocks = append(blocks, remarkBlocks(explained.Remarks, report.Caution)...)
	}
	layout, _ := report.Lay(report.Document{Body: blocks}, style) // Only a table can fail.
	return &screen{Layout: layout}
}

func remarkBlocks(remarks []string, tone report.Tone) (blocks []report.Block) {
	for line := range strings.Lines(strings.Join(remarks, "\n")) {
		if blocks == nil {
			blocks = append(blocks, report.Gap())
		}
		blocks = append(blocks, report.Line(report.Text(strings.TrimSuffix(line, "\n")).In(tone)).Hanging(2))
	}
	return blocks
}
