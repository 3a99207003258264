package parse

import (
	"cmp"
	"io"
	"io/fs"
	"path/filepath"
	"runtime"

	"github.com/convo/convo/parse/internal/find"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// Options say what to read. Nothing is taken from the process's own environment.
type Options struct {
	// Paths are files, folders, or "-" for Stdin. Without any, the agents' own folders and Roots are read.
	Paths []string
	Stdin io.Reader
	// FS, if set, is read instead of the disk. Without Paths, all of it is.
	FS fs.FS

	// Home is the user's home folder, OS a value of runtime.GOOS (by default this system's), and
	// Getenv the user's environment. Together they tell where the agents' own folders are.
	Home   string
	OS     string
	Getenv func(name string) string
	// Roots are further places to look in. They need not exist.
	Roots []string
	// History, if set, is used and brought up to date, unless there are Paths, an FS or Detail.
	History *History
	// KeepWarnings is for a caller that shows no warnings. Those that the history gives only once
	// are then kept for the next run.
	KeepWarnings bool
	// Extra are files and folders that [Open] reads too, where nothing else leads to them. They
	// need not exist, and leave no trace in the history.
	Extra []string
	// Readings are added to the history by [Open], in the same write as what it reads.
	Readings Readings

	// Workers is the most cores to use. Zero means all.
	Workers int
	// Detail asks for whole texts, in Thread.Messages and Thread.Tasks.
	Detail bool
	// Kinds, unless it is empty, are the only messages that Detail asks for. Others, and tasks, may be missing.
	Kinds transcript.MessageKinds
	// Shorten, if set, returns what is to be kept of a message's text, which saves memory on a
	// long file. Calls to it may overlap.
	Shorten func(transcript.Message) string
	// Progress, if set, is told how many bytes have been read. Calls to it never overlap.
	Progress func(done, total int64)
}

func (o *Options) query() find.Query {
	q := find.Query{Agents: agents(), Paths: o.Paths, FS: o.FS}
	switch {
	case len(o.Paths) > 0:
	case o.FS != nil:
		q.Paths = []string{"."}
	default:
		q.Roots = o.roots(q.Agents)
	}
	return q
}

// roots returns the places to look in when no path is given.
func (o *Options) roots(agents []format.Agent) []string {
	roots := append(find.Roots(agents, o.home()), o.Roots...)
	// The history knows a source by its path, which must not depend on where convo is run.
	for i, root := range roots {
		if abs, err := filepath.Abs(root); err == nil {
			roots[i] = abs
		}
	}
	return roots
}

func (o *Options) home() format.Home {
	home := format.Home{Dir: o.Home, OS: cmp.Or(o.OS, runtime.GOOS), Getenv: o.Getenv}
	if home.Getenv == nil {
		home.Getenv = func(string) string { return "" }
	}
	return home
}
