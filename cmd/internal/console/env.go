package console

import (
	"cmp"
	"context"
	"io"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/convo/convo/cmd/internal/heap"
	"github.com/convo/convo/cmd/internal/period"
	"github.com/convo/convo/cmd/internal/term"
)

// Env is the world in which a command runs. What is left unset is absent, and is never taken from
// the process: there is no input, no output, no variable and no terminal.
type Env struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Getenv         func(name string) string
	// Home is the user's home folder.
	Home string
	// OS is a value of GOOS, which decides the default folders. It is the running system if empty.
	OS string
	// Now is the clock. It is the real one if nil.
	Now func() time.Time
	// Zone is the local time zone, unless TZ names another. It is UTC if nil.
	Zone *time.Location

	// StdoutIsTerminal and StderrIsTerminal are true for a terminal that takes escape sequences.
	StdoutIsTerminal, StderrIsTerminal bool
	// Size returns the terminal's size at this moment, or zeros.
	Size func() (columns, rows int)
	// Interruptible returns a context that ends when the user asks the program to stop. Commands
	// that run until then call it. The others are simply killed, which loses nothing.
	Interruptible func(context.Context) (context.Context, context.CancelFunc)

	// TuneHeap is called before a report reads, in a process that convo has to itself.
	TuneHeap func()
}

// SystemEnv returns the environment of the process. It also sets the pace of the garbage collector,
// and makes a write to a closed pipe return an error in place of ending the process, so that the
// exit code stays that of the command.
func SystemEnv() Env {
	signal.Ignore(syscall.SIGPIPE)
	// Go takes a POSIX rule in TZ for UTC. The process's own zone must be right too, as it dates
	// the transcripts that log local times. A TZ that names no zone is refused when a query is prepared.
	if zone, err := period.LocalZone(os.Getenv("TZ"), time.Local); err == nil {
		time.Local = zone
	}
	// Without a home there are no default folders, but paths can still be read.
	home, _ := os.UserHomeDir()
	return Env{
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
		Getenv: os.Getenv, Home: home, OS: runtime.GOOS, Now: time.Now, Zone: time.Local,
		StdoutIsTerminal: term.Prepare(os.Stdout), StderrIsTerminal: term.Prepare(os.Stderr),
		Size: func() (int, int) { return term.Size(os.Stdout) },
		Interruptible: func(ctx context.Context) (context.Context, context.CancelFunc) {
			return signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
		},
		TuneHeap: heap.Tuner(),
	}
}

func (e Env) withDefaults() Env {
	if e.TuneHeap == nil {
		e.TuneHeap = func() {}
	}
	e.OS, e.Zone = cmp.Or(e.OS, runtime.GOOS), cmp.Or(e.Zone, time.UTC)
	if e.Stdin == nil {
		e.Stdin = strings.NewReader("")
	}
	if e.Stdout == nil {
		e.Stdout = io.Discard
	}
	if e.Stderr == nil {
		e.Stderr = io.Discard
	}
	if e.Getenv == nil {
		e.Getenv = func(string) string { return "" }
	}
	if e.Now == nil {
		e.Now = time.Now
	}
	if e.Size == nil {
		e.Size = func() (int, int) { return 0, 0 }
	}
	if e.Interruptible == nil {
		e.Interruptible = context.WithCancel
	}
	if e.Getenv("TERM") == "dumb" {
		e.StdoutIsTerminal, e.StderrIsTerminal = false, false
	}
	return e
}
