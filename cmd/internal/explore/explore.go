// Package explore is the full-screen browser of convo explore.
//
// Each screen is the answer to one [query.Query], laid out as the command line would print it, so the
// package has no columns or arithmetic of its own. It only knows which query a key leads to: open.go
// has that for a row, and keys.go for the other keys.
//
// The model runs on Bubble Tea's one goroutine and never waits. Everything slow is done by a source,
// which answers in the background and loads the transcripts again when they change.
package explore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"github.com/convo/convo/cmd/internal/console"
	"github.com/convo/convo/cmd/internal/exit"
	"github.com/convo/convo/cmd/internal/query"
	"github.com/convo/convo/cmd/internal/term"
)

// Run lets the user browse the calls that a query picks, until they quit or a signal ends it.
func Run(ctx context.Context, con *console.Console, q query.Query) error {
	q = firstQuery(q)
	if slices.ContainsFunc(q.Paths, query.IsStream) {
		return exit.Usagef("explore reads its transcripts again and again, so it cannot read standard input or a pipe; save that to a file first")
	}
	if _, err := con.Runner.Prepare(q); err != nil {
		return err
	}
	if file, isFile := con.Stdin.(*os.File); !con.StdoutIsTerminal || isFile && !term.IsTerminal(file) {
		return needsTerminal(q, con.OS)
	}
	src, err := openSource(ctx, con, q)
	if err != nil {
		return err
	}
	err = browse(ctx, con, newModel(src, q))
	if failure := src.close(); failure != nil {
		con.Remark("warning: %v", failure)
	}
	return err
}

// needsTerminal names the commands that print what the explorer would show.
func needsTerminal(q query.Query, system string) error {
	command := func(report string) string { return asReport(q, report).CommandLine(system) }
	return fmt.Errorf("explore needs a terminal. These commands print the same figures:\n  %s\n  %s\n  %s\n  %s",
		command("daily"), command("sessions"), command("turns"), command("results"))
}

// browse runs a model on the console's terminal. Bubble Tea gives the terminal back as it was, also
// when the context ends or the model or one of its commands panics.
func browse(ctx context.Context, con *console.Console, m *model) error {
	ctx, stop := con.Interruptible(ctx)
	defer stop()
	// These would otherwise end the process with the terminal still raw.
	ctx, stopOthers := signal.NotifyContext(ctx, syscall.SIGHUP, syscall.SIGQUIT)
	defer stopOthers()

	columns, rows := con.Size()
	m.width, m.height = cmp.Or(columns, m.width), cmp.Or(rows, m.height)
	_, err := tea.NewProgram(m,
		tea.WithContext(ctx), tea.WithoutSignalHandler(), tea.WithInput(con.Stdin), tea.WithOutput(con.Stdout),
		tea.WithEnvironment(terminalVariables(con.Getenv)), tea.WithWindowSize(m.width, m.height),
		// The lines hold colour only if the user wants it, and then only the terminal's own basic colours.
		tea.WithColorProfile(colorprofile.ANSI),
	).Run()
	if ctx.Err() != nil && !errors.Is(err, tea.ErrProgramPanic) {
		return nil
	}
	return err
}

// terminalVariables returns the variables from which Bubble Tea tells what a terminal can do.
func terminalVariables(getenv func(string) string) []string {
	variables := []string{} // Bubble Tea would take nil for the process's own.
	for _, name := range []string{"TERM", "TERM_PROGRAM", "TMUX", "SSH_TTY", "WT_SESSION"} {
		if value := getenv(name); value != "" {
			variables = append(variables, name+"="+value)
		}
	}
	return variables
}
