package cmd

import (
	"cmp"

	"github.com/convo/convo/cmd/internal/term"
	"github.com/convo/convo/report"
)

// pipeWidth is the room that tables take where no terminal sets a limit.
const pipeWidth = 120

// style returns how the flags and the terminal want documents written.
func (a *app) style() report.Options {
	return report.Options{
		Format: a.flags.format,
		Width:  cmp.Or(a.width(), pipeWidth),
		Color:  a.StdoutIsTerminal && !a.flags.noColor && a.Getenv("NO_COLOR") == "",
		Zone:   a.flags.zone,
	}
}

// write prints a document as it is.
func (a *app) write(document report.Document) error { return a.writeAs(document, a.style()) }

// writeAs prints a document in a style. A closed pipe, as with `| head`, is not an error, so the
// command goes on to its own exit code.
func (a *app) writeAs(document report.Document, style report.Options) error {
	if err := report.Write(a.Stdout, document, style); !term.PipeClosed(err) {
		return err
	}
	return nil
}
