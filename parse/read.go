package parse

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"

	"github.com/convo/convo/parse/internal/find"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/index"
	"github.com/convo/convo/parse/internal/scan"
	"github.com/convo/convo/parse/transcript"
)

var errNoStdin = errors.New("there is no standard input")

// A reading is what a file says now.
type reading struct {
	scan.Result
	entry *index.Entry
	// old is the open entry that was resumed, or nil.
	old *index.Entry
	// extends is true if the file still begins with all that its old entry was read from.
	extends bool
}

// read brings a tracked file up to date with its source. If that fails, the file keeps what it had.
func (t *tracker) read(ctx context.Context, j job) {
	defer j.meter.finish()
	r, err := t.readFile(ctx, j)
	switch {
	case err != nil, r == nil:
	case r.Format != nil && r.Format.Store != nil:
		err = t.readStore(ctx, j, r.Agent, r.Format)
	default:
		t.keep(j, r)
	}
	if err == nil {
		j.file.failure = nil
		return
	}
	failure := &transcript.Transcript{Path: j.Path, Problems: []transcript.Problem{scan.Unreadable(err)}}
	if r != nil && r.Transcript != nil && len(r.Transcript.Problems) > 0 {
		failure = r.Transcript
		t.adopt(failure, j.Source, r.Agent)
		failure.Threads = t.withoutForgotten(failure.Threads)
	}
	j.file.fail(failure)
}

// readFile returns no reading for a file that turns out to be unchanged. With an error, it returns
// what it could read.
func (t *tracker) readFile(ctx context.Context, j job) (*reading, error) {
	if j.Err != nil || j.Format != nil {
		return &reading{Result: scan.Result{Agent: j.Agent, Format: j.Format}}, j.Err
	}
	stream, err := t.openSource(j.Source)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	if file, ok := stream.(revisitable); ok && t.lasting && (j.Info == nil || j.Info.Mode.IsRegular()) {
		return t.revisit(ctx, j, file)
	}
	return t.readWhole(ctx, j, stream)
}

func (t *tracker) openSource(source *find.Source) (io.ReadCloser, error) {
	switch {
	case t.streams[source.Path] != nil:
		return t.streams[source.Path].open(), nil
	case source.Path != find.Stdin:
		return source.Open(t.opts.FS)
	case t.opts.Stdin == nil:
		return nil, errNoStdin
	}
	return io.NopCloser(t.opts.Stdin), nil
}

// A revisitable file can be read from any offset.
type revisitable interface {
	io.ReaderAt
	Stat() (fs.FileInfo, error)
}

// revisit reads what is new in a file. It takes the file's marks first, so that whatever is written
// during the read shows as a change next time.
func (t *tracker) revisit(ctx context.Context, j job, file revisitable) (*reading, error) {
	info, err := find.InfoOf(file.Stat())
	if err != nil {
		return nil, err
	}
	stat, old := statOf(info), j.file.live()
	if old != nil && old.Stat == stat && t.isCurrent(old) {
		return nil, nil
	}
	waitOutTick(stat)
	digester := newDigester()
	extends := old != nil && t.extends(file, stat, old, digester, j.buffer)
	var r *reading
	var sum uint64
	if extends && t.isCurrent(old) {
		// Should the file be rewritten after this, the digest will not match next time.
		if sum, err = digester.sumUpTo(stat.Size, file, j.buffer); err != nil {
			return nil, err
		}
		r = t.resume(ctx, j, file, stat.Size, old)
	}
	if r == nil {
		digester = newDigester()
		if r, err = t.readWhole(ctx, j, io.TeeReader(io.NewSectionReader(file, 0, stat.Size), digester)); err != nil {
			return r, err
		}
		if sum, err = digester.sumUpTo(stat.Size, file, j.buffer); err != nil {
			return nil, err
		}
	}
	r.entry.Stat, r.entry.Digest, r.extends = stat, sum, extends
	return r, nil
}

// extends reports whether a file is what old was read from, with or without more at its end.
func (t *tracker) extends(file io.ReaderAt, now index.Stat, old *index.Entry, d *digester, buffer []byte) bool {
	if now.Size < old.Stat.Size {
		return false
	}
	sum, err := d.sumUpTo(old.Stat.Size, file, buffer)
	return err == nil && sum == old.Digest || t.hasOlderParser(old) && hasSampledDigest(file, old.Stat.Size, old.Digest)
}

// resume reads on from where old stopped. It returns nil if the file must be read whole.
func (t *tracker) resume(ctx context.Context, j job, file io.ReaderAt, size int64, old *index.Entry) *reading {
	if old.Offset == 0 {
		return nil
	}
	old, err := t.open(old)
	if err != nil {
		return nil
	}
	state, ok := old.State()
	if !ok {
		return nil
	}
	next := old.Copy()
	from := scan.Checkpoint{Resumable: true, Format: old.Format, Version: old.Version, Offset: old.Offset, Line: old.Line}
	if len(state) > 0 {
		from.State = bytes.Clone(state)
	}
	tail := &tap{Reader: io.NewSectionReader(file, old.Offset, size-old.Offset), meter: j.meter}
	res, err := t.scanner.Resume(ctx, t.describe(j.Source), tail, next.Transcript, from)
	if err != nil || tail.err != nil {
		return nil
	}
	return &reading{Result: res, entry: next, old: old}
}

func (t *tracker) readWhole(ctx context.Context, j job, stream io.Reader) (*reading, error) {
	whole := &tap{Reader: stream, meter: j.meter}
	res, err := t.scanner.Read(ctx, t.describe(j.Source), whole)
	if err != nil {
		return nil, err
	}
	return &reading{Result: res, entry: index.NewEntry(index.Source{}, res.Transcript)}, whole.err
}

func (t *tracker) describe(source *find.Source) format.Source {
	return format.Source{Path: source.Full, Detail: t.opts.Detail, Kinds: t.opts.Kinds, Shorten: t.opts.Shorten, Programs: t.programs}
}

// A tap meters a file, and tells a failure to read it from a fault in what it holds.
type tap struct {
	io.Reader
	meter *meter
	err   error
}

func (t *tap) Read(p []byte) (int, error) {
	n, err := t.Reader.Read(p)
	t.meter.advance(int64(n))
	if err != nil && err != io.EOF {
		t.err = err
	}
	return n, err
}
