// Package exit holds convo's exit codes, and the errors that ask for one.
package exit

import (
	"errors"
	"fmt"
)

// The exit codes.
const (
	Done = iota
	Failed
	Usage
	NotMet
	Undecided
)

// An Error ends a run with a code of its own. Any other error ends it with Failed.
type Error struct {
	Code int
	Err  error
	// Remarks help to explain the error, and are shown before it.
	Remarks []string
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Errorf formats an error that ends a run with code.
func Errorf(code int, format string, args ...any) error {
	return &Error{Code: code, Err: fmt.Errorf(format, args...)}
}

// Usagef formats an error about something that the user asked for wrongly.
func Usagef(format string, args ...any) error { return Errorf(Usage, format, args...) }

// Code returns the exit code of a run that failed with err.
func Code(err error) int {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Code
	}
	return Failed
}
