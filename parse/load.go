// Package parse finds the sessions that coding agents wrote, and reads them into transcripts.
//
// [Load] reads them once, a [Follower] follows them as they change, and [Thread] reads a few again with
// their whole texts. With a [History], only what has changed since the last run is read, and
// sessions outlive their files. A transcript that has been handed out is never changed.
package parse

import (
	"cmp"
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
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
	// History, if set, is used and brought up to date, unless there are Paths, an FS or Detail.
	History *History
	// KeepWarnings is for a caller that shows no warnings. Those that the history gives only once
	// are then kept for the next run.
	KeepWarnings bool
	// Extra are files and folders that [Load] reads too, where nothing else leads to them. They
	// need not exist, and leave no trace in the history.
	Extra []string

	// Workers is the most cores to use. Zero means all.
	Workers int
	// Detail asks for whole texts, in Thread.Messages and Thread.Tasks.
	Detail bool
	// Shorten, if set, returns what is to be kept of a message's text, which saves memory on a
	// long file. Formats that are read whole ignore it. Calls to it may overlap.
	Shorten func(transcript.Message) string
	// Progress, if set, is told how many bytes have been read. Calls to it never overlap.
	Progress func(done, total int64)
}

// A Result is what was loaded.
type Result struct {
	// Transcripts are sorted by path and part. A source that could not be read has only Problems,
	// and so has the history if it could not be used.
	Transcripts []*transcript.Transcript
	// Searched lists the places that were looked in, whether or not they exist.
	Searched []string
}

// Load reads every transcript that the options lead to. A damaged or unreadable source is no
// error, but a problem in its transcript. A path that does not exist is one.
func Load(ctx context.Context, opts Options) (*Result, error) {
	t := newTracker(opts)
	if err := t.scanAll(ctx); err != nil {
		return nil, err
	}
	result := t.news()
	if err := refuseNewerExports(result.Transcripts); err != nil {
		return nil, err
	}
	if len(opts.Extra) == 0 {
		return result, nil
	}
	extra, err := t.readExtra(ctx)
	if err != nil {
		return nil, err
	}
	result.Transcripts = append(result.Transcripts, extra...)
	sortTranscripts(result.Transcripts)
	return result, nil
}

// readExtra reads those of the extra sources that the scan did not find.
func (t *tracker) readExtra(ctx context.Context) ([]*transcript.Transcript, error) {
	found, err := find.Sources(ctx, find.Query{Agents: t.query.Agents, Roots: t.opts.Extra, FS: t.opts.FS})
	if err != nil {
		return nil, err
	}
	unseen := slices.DeleteFunc(found.Sources, func(extra find.Source) bool {
		return slices.ContainsFunc(t.found.Sources, func(s find.Source) bool {
			return s.Full == extra.Full || os.SameFile(s.Info, extra.Info)
		})
	})
	plain := t.plain()
	plain.forgotten = t.forgotten
	if err := plain.update(ctx, unseen); err != nil {
		return nil, err
	}
	return plain.news().Transcripts, nil
}

func (o *Options) query() find.Query {
	q := find.Query{Agents: agents(), Paths: o.Paths, FS: o.FS}
	switch {
	case len(o.Paths) > 0:
	case o.FS != nil:
		q.Paths = []string{"."}
	default:
		q.Roots = append(find.Roots(q.Agents, o.home()), o.Roots...)
		// The history knows a source by its path, which must not depend on where convo is run.
		for i, root := range q.Roots {
			if abs, err := filepath.Abs(root); err == nil {
				q.Roots[i] = abs
			}
		}
	}
	return q
}

func (o *Options) home() format.Home {
	home := format.Home{Dir: o.Home, OS: cmp.Or(o.OS, runtime.GOOS), Getenv: o.Getenv}
	if home.Getenv == nil {
		home.Getenv = func(string) string { return "" }
	}
	return home
}

func sortTranscripts(transcripts []*transcript.Transcript) {
	slices.SortStableFunc(transcripts, func(a, b *transcript.Transcript) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Part, b.Part))
	})
}

// classify gives each kind of tool its bucket.
func classify(agents []format.Agent, t *transcript.Transcript) {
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
