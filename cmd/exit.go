package cmd

import (
	"errors"
	"fmt"

	"github.com/convo/convo/cmd/internal/view"
)

// The exit codes.
const (
	exitDone = iota
	exitFailed
	exitUsage
	exitNotMet
	exitUndecided
)

// An exitError ends a run with a code of its own. Any other error ends it with exitFailed.
type exitError struct {
	code int
	err  error
}

func (e *exitError) Error() string { return e.err.Error() }
func (e *exitError) Unwrap() error { return e.err }

func exitErrorf(code int, format string, args ...any) error {
	return &exitError{code, fmt.Errorf(format, args...)}
}

func usageErrorf(format string, args ...any) error { return exitErrorf(exitUsage, format, args...) }

func exitCode(err error) int {
	if exit, ok := errors.AsType[*exitError](err); ok {
		return exit.code
	}
	if errors.As(err, new(view.UsageError)) {
		return exitUsage
	}
	return exitFailed
}
