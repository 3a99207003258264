package cmd

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/convo/convo/cmd/internal/atomicfile"
	"github.com/convo/convo/cmd/internal/term"
	"github.com/convo/convo/parse"
)

// A destination is the value of -o: a file, or standard output if it is empty or "-".
type destination string

func (d destination) isStdout() bool { return d == "" || d == "-" }

// isAmong reports whether one of the paths leads to the same file.
func (d destination) isAmong(paths ...string) bool {
	info, err := os.Stat(string(d))
	return err == nil && info.Mode().IsRegular() && slices.ContainsFunc(paths, func(path string) bool {
		other, err := os.Stat(path)
		return err == nil && os.SameFile(info, other)
	})
}

// checkDestination refuses a file that cannot be written or must not be replaced. Commands call
// it before they read anything. inputs are the paths that the run was given, and writesExport is
// true for the one kind of output that may replace an export.
func (a *app) checkDestination(d destination, inputs []string, writesExport bool) error {
	if d.isStdout() {
		return nil
	}
	if what := a.protectedAs(d, inputs, writesExport); what != "" {
		return usageErrorf("-o %s: that is %s, so convo will not write to it; name another file", d, what)
	}
	err := atomicfile.Check(string(d))
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("-o %s: the folder %s does not exist", d, filepath.Dir(atomicfile.Target(string(d))))
	}
	return err
}

// protectedAs describes a file that an output must not replace. It returns "" for any other.
func (a *app) protectedAs(d destination, inputs []string, writesExport bool) string {
	system := a.system()
	switch parse.Identify(atomicfile.Target(string(d)), parse.Options{Home: a.Home, OS: a.OS, Getenv: a.Getenv}, system.DataDir()) {
	case parse.AgentFile:
		return "a transcript or another of an agent's files"
	case parse.HistoryFile:
		return "a part of convo's history"
	case parse.DatabaseFile:
		return "a part of a database"
	case parse.ExportFile:
		if writesExport {
			return ""
		}
		return "an export"
	default:
		if d.isAmong(slices.Concat(inputs, a.flags.prices, []string{system.ConfigFile()})...) {
			return "a file that this run reads"
		}
		return ""
	}
}

// writeTo writes a query's output whole or not at all, and reports whether it did. An output with
// nothing in it, as after a typo in a filter, does not replace a file.
func (a *app) writeTo(d destination, q *query, write func(io.Writer) error) (written bool, err error) {
	if d.isStdout() {
		if err := write(a.Stdout); !term.PipeClosed(err) {
			return err == nil, err
		}
		return true, nil
	}
	if old, err := os.Stat(string(d)); err == nil && old.Mode().IsRegular() && old.Size() > 0 && q.Totals.Sessions == 0 {
		a.remark("there is nothing to write, so %s is left as it was", d)
		return false, nil
	}
	err = atomicfile.Write(string(d), 0o666, write)
	return err == nil, err
}
