// Package parse finds the sessions that coding agents wrote, and reads them into transcripts.
package parse

import (
	"cmp"
	"context"
	"io"
	"io/fs"
	"runtime"
	"slices"

	"github.com/convo/convo/parse/internal/find"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// Options say what to load. Nothing is taken from the process's own environment.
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

	// Workers is the most cores to use. Zero means all.
	Workers int
	// Detail asks for whole texts, in Thread.Messages and Thread.Tasks.
	Detail bool
	// Progress, if set, is told how many bytes have been read. Calls to it never overlap.
	Progress func(done, total int64)
}

// A Result is what was loaded.
type Result struct {
	// Transcripts are sorted by path and part. A source that could not be read has only Problems.
	Transcripts []*transcript.Transcript
	// Searched lists the places that were looked in, whether or not they exist.
	Searched []string
}

// Load reads every transcript that the options lead to. A damaged or unreadable source is no
// error, but a problem in its transcript. A path that does not exist is one.
func Load(ctx context.Context, opts Options) (*Result, error) {
	query := opts.query()
	found, err := find.Sources(ctx, query)
	if err != nil {
		return nil, err
	}
	transcripts, err := newReader(opts, query.Agents).readAll(ctx, found.Sources)
	if err != nil {
		return nil, err
	}
	finish(query.Agents, transcripts)
	return &Result{Transcripts: transcripts, Searched: slices.Concat(query.Paths, query.Roots)}, nil
}

func (o *Options) query() find.Query {
	q := find.Query{Agents: agents(), Paths: o.Paths, FS: o.FS}
	switch {
	case len(o.Paths) > 0:
	case o.FS != nil:
		q.Paths = []string{"."}
	default:
		home := format.Home{Dir: o.Home, OS: cmp.Or(o.OS, runtime.GOOS), Getenv: o.Getenv}
		if home.Getenv == nil {
			home.Getenv = func(string) string { return "" }
		}
		q.Roots = append(find.Roots(q.Agents, home), o.Roots...)
	}
	return q
}

// finish puts transcripts in order and gives each kind of tool its bucket.
func finish(agents []format.Agent, transcripts []*transcript.Transcript) {
	slices.SortStableFunc(transcripts, func(a, b *transcript.Transcript) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Part, b.Part))
	})
	for _, t := range transcripts {
		for _, thread := range t.Threads {
			i := slices.IndexFunc(agents, func(a format.Agent) bool { return a.Name == thread.Agent })
			if i < 0 || agents[i].Classify == nil {
				continue
			}
			for k := range thread.Kinds {
				kind := &thread.Kinds[k]
				kind.Bucket, kind.Label = agents[i].Classify(*kind)
			}
		}
	}
}
