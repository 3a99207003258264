// Package console connects a front end to the person who runs it. It writes documents to stdout,
// and remarks and progress to stderr, in the way that the terminal and the environment allow.
package console

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/cmd/internal/config"
	"github.com/convo/convo/cmd/internal/query"
	"github.com/convo/convo/cmd/internal/term"
	"github.com/convo/convo/cmd/internal/view"
	"github.com/convo/convo/report"
)

// A Console is one run's surroundings, and its way to ask about the transcripts there.
type Console struct {
	Env
	// Runner shows the progress of its loads on this console.
	Runner *query.Runner
	// NoColor is true if the user asked for no colour with a flag.
	NoColor bool
}

// New returns the console of an environment. It must be closed.
func New(env Env) *Console {
	c := &Console{Env: env.withDefaults()}
	c.Runner = &query.Runner{
		System: config.System{Home: c.Home, OS: c.OS, Getenv: c.Getenv},
		Stdin:  c.Stdin, Now: c.Now, SystemZone: c.Zone, Loading: c.loading, Working: c.working,
	}
	return c
}

// Close closes the runner. By then the answer has been written, so a failure is only a warning.
func (c *Console) Close() {
	if err := c.Runner.Close(); err != nil {
		c.Remark("warning: %v", err)
	}
}

// Width returns the columns that output may take, or 0 if nothing says.
func (c *Console) Width() int {
	const widest = 1000
	if columns, err := strconv.Atoi(c.Getenv("COLUMNS")); err == nil && columns > 0 {
		return min(columns, widest)
	}
	columns, _ := c.Size()
	return columns
}

// Colored returns a style with colour, if stdout takes it and the user has not turned it off.
func (c *Console) Colored(style report.Options) report.Options {
	style.Color = c.StdoutIsTerminal && !c.NoColor && c.Getenv("NO_COLOR") == ""
	return style
}

// Write prints a document on stdout.
func (c *Console) Write(document report.Document, style report.Options) error {
	return c.WriteWith(func(w io.Writer) error { return report.Write(w, document, c.Colored(style)) })
}

// WriteWith lets write fill stdout. A reader that has seen enough and closed the pipe is no error,
// so the command goes on to its own exit code.
func (c *Console) WriteWith(write func(io.Writer) error) error {
	if err := write(c.Stdout); !term.PipeClosed(err) {
		return err
	}
	return nil
}

// Print writes an answer's document and then its remarks, and returns the error that ends the command.
func (c *Console) Print(answer *query.Answer) error {
	if err := c.Write(answer.Document, answer.Style); err != nil {
		return err
	}
	return c.Conclude(answer.Outcome)
}

// Conclude writes an outcome's remarks, and returns its error.
func (c *Console) Conclude(outcome query.Outcome) error {
	c.Remarks(outcome.Remarks)
	return outcome.Err
}

// Warn writes a summary of some warnings.
func (c *Console) Warn(warnings []analyze.Warning) { c.Remarks(view.WarningSummary(warnings)) }

// Remarks writes several remarks that are already worded.
func (c *Console) Remarks(remarks []string) {
	for _, remark := range remarks {
		c.Remark("%s", remark)
	}
}

// Remark tells the user something on stderr. It may quote paths and names, so it is made safe.
func (c *Console) Remark(format string, args ...any) {
	lines := strings.Split("convo: "+strings.TrimSpace(fmt.Sprintf(format, args...)), "\n")
	for i, line := range lines {
		if line != "" {
			lines[i] = report.Text(line).String()
		}
	}
	fmt.Fprintln(c.Stderr, strings.Join(lines, "\n"))
}
