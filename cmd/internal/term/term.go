// Package term knows the facts of terminals and pipes that differ between systems.
package term

import (
	"errors"
	"io"
	"os"

	"golang.org/x/term"
)

// IsTerminal reports whether f is a terminal.
func IsTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// Prepare reports whether f is a terminal, which it readies for escape sequences.
func Prepare(f *os.File) bool { return IsTerminal(f) && enableEscapes(f) }

// Size returns the size of the terminal f, or zeros if it is none.
func Size(f *os.File) (columns, rows int) {
	columns, rows, err := term.GetSize(int(f.Fd()))
	if err != nil {
		return 0, 0
	}
	return columns, rows
}

// PipeClosed reports whether a write failed only because the reader has seen enough.
func PipeClosed(err error) bool { return errors.Is(err, io.ErrClosedPipe) || brokenPipe(err) }
