package parse

import (
	"cmp"
	"context"
	"errors"
	"io"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/convo/convo/parse/internal/find"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/scan"
	"github.com/convo/convo/parse/transcript"
)

var (
	errNoStdin     = errors.New("there is no standard input")
	errStoreStream = errors.New("a database must be given as an uncompressed file on disk")
)

// A reader turns sources into transcripts.
type reader struct {
	opts     Options
	workers  int
	scanner  *scan.Scanner
	progress *progress
}

func newReader(opts Options, agents []format.Agent) *reader {
	workers := opts.Workers
	if workers <= 0 {
		workers = runtime.GOMAXPROCS(0)
	}
	return &reader{opts: opts, workers: workers, scanner: scan.New(agents, workers), progress: &progress{tell: opts.Progress}}
}

// readAll starts with the largest sources, so that the workers finish together.
func (r *reader) readAll(ctx context.Context, sources []find.Source) ([]*transcript.Transcript, error) {
	slices.SortStableFunc(sources, func(a, b find.Source) int { return cmp.Compare(b.Size(), a.Size()) })
	for i := range sources {
		r.progress.total += sources[i].Size()
	}
	results := make([][]*transcript.Transcript, len(sources))
	group, ctx := errgroup.WithContext(ctx)
	var taken atomic.Int64
	for range min(r.workers, len(sources)) {
		group.Go(func() error {
			for i := taken.Add(1) - 1; i < int64(len(sources)); i = taken.Add(1) - 1 {
				results[i] = r.read(ctx, &sources[i])
				if err := ctx.Err(); err != nil {
					return err
				}
			}
			return nil
		})
	}
	err := group.Wait()
	return slices.Concat(results...), err
}

// read returns what a source holds, which is nothing for a file that only lay in the way.
func (r *reader) read(ctx context.Context, source *find.Source) []*transcript.Transcript {
	meter := r.progress.meter(source.Size())
	defer meter.finish()

	res, err := r.scan(ctx, source, meter)
	var transcripts []*transcript.Transcript
	switch {
	case err != nil:
	case res.Format == nil:
		transcripts = unrecognised(source, res)
	case res.Format.Store != nil:
		transcripts, err = r.readStore(ctx, source, res.Format.Store)
	default:
		transcripts = append(transcripts, res.Transcript)
	}
	if err != nil {
		transcripts = append(transcripts, &transcript.Transcript{Problems: []transcript.Problem{scan.Unreadable(err)}})
	}
	for _, t := range transcripts {
		t.Path = source.Path
		for _, thread := range t.Threads {
			thread.Agent = cmp.Or(thread.Agent, res.Agent.Name)
		}
	}
	return transcripts
}

func (r *reader) scan(ctx context.Context, source *find.Source, meter *meter) (scan.Result, error) {
	if source.Err != nil || source.Format != nil {
		return scan.Result{Agent: source.Agent, Format: source.Format}, source.Err
	}
	file, err := r.open(source)
	if err != nil {
		return scan.Result{}, err
	}
	defer file.Close()
	return r.scanner.Read(ctx, r.describe(source), io.TeeReader(file, meter))
}

func (r *reader) open(source *find.Source) (io.ReadCloser, error) {
	switch {
	case source.Path != find.Stdin:
		return source.Open(r.opts.FS)
	case r.opts.Stdin == nil:
		return nil, errNoStdin
	}
	return io.NopCloser(r.opts.Stdin), nil
}

func (r *reader) describe(source *find.Source) format.Source {
	return format.Source{Path: source.Full, Detail: r.opts.Detail}
}

func (r *reader) readStore(ctx context.Context, source *find.Source, store format.Store) (parts []*transcript.Transcript, err error) {
	if r.opts.FS != nil || source.Format == nil && source.Size() == 0 {
		return nil, errStoreStream
	}
	everything := func(string, string) bool { return true }
	err = store.Read(ctx, r.describe(source), everything, func(t *transcript.Transcript) { parts = append(parts, t) })
	return parts, err
}

// unrecognised says that a source is no transcript, if the user had reason to expect one.
func unrecognised(source *find.Source, res scan.Result) []*transcript.Transcript {
	t := res.Transcript
	if res.Unrecognised != 0 && source.Named || res.Unrecognised == scan.NoRecords && source.PromisesLines() {
		t.Warn(scan.KindNotTranscript, res.Unrecognised.String(), 0)
	}
	if len(t.Problems) == 0 {
		return nil
	}
	return []*transcript.Transcript{t}
}
