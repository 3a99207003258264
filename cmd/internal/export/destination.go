package export

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/convo/convo/cmd/internal/atomicfile"
	"github.com/convo/convo/cmd/internal/console"
	"github.com/convo/convo/cmd/internal/exit"
	"github.com/convo/convo/cmd/internal/query"
	"github.com/convo/convo/parse"
)

// A Destination is the value of -o: a file, or standard output if it is empty or "-".
type Destination string

func (d Destination) isStdout() bool { return d == "" || d == "-" }

// isAmong reports whether one of the paths leads to the same file.
func (d Destination) isAmong(paths ...string) bool {
	info, err := os.Stat(string(d))
	return err == nil && info.Mode().IsRegular() && slices.ContainsFunc(paths, func(path string) bool {
		other, err := os.Stat(path)
		return err == nil && os.SameFile(info, other)
	})
}

// check refuses a file that cannot be written or must not be replaced. It is called before anything
// is read. writesExport is true for the one kind of output that may replace an export.
func (d Destination) check(con *console.Console, q *query.Query, writesExport bool) error {
	if d.isStdout() {
		return nil
	}
	if what := d.protectedAs(con, q, writesExport); what != "" {
		return exit.Usagef("-o %s: that is %s, so convo will not write to it; name another file", d, what)
	}
	err := atomicfile.Check(string(d))
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("-o %s: the folder %s does not exist", d, filepath.Dir(atomicfile.Target(string(d))))
	}
	return err
}

// protectedAs describes a file that an output must not replace. It returns "" for any other.
func (d Destination) protectedAs(con *console.Console, q *query.Query, writesExport bool) string {
	system := con.Runner.System
	switch parse.Identify(atomicfile.Target(string(d)), parse.Options{Home: con.Home, OS: con.OS, Getenv: con.Getenv}, system.DataDir()) {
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
		if d.isAmong(slices.Concat(q.Paths, q.PriceFiles, []string{system.ConfigFile()})...) {
			return "a file that this run reads"
		}
		return ""
	}
}

// write writes a selection's output whole or not at all, and reports whether it did. An output with
// nothing in it, as after a typo in a filter, does not replace a file.
func (d Destination) write(con *console.Console, s *query.Selection, write func(io.Writer) error) (written bool, err error) {
	if d.isStdout() {
		err := con.WriteWith(write)
		return err == nil, err
	}
	if old, err := os.Stat(string(d)); err == nil && old.Mode().IsRegular() && old.Size() > 0 && s.Totals().Sessions == 0 {
		con.Remark("there is nothing to write, so %s is left as it was", d)
		return false, nil
	}
	err = atomicfile.Write(string(d), 0o666, write)
	return err == nil, err
}
