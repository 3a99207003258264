package parse

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"

	"github.com/convo/convo/parse/internal/find"
	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/index"
	"github.com/convo/convo/parse/internal/scan"
	"github.com/convo/convo/parse/mask"
	"github.com/convo/convo/parse/transcript"
)

var errNoStdin = errors.New("there is no standard input")

// A reading is what a file says now.
type reading struct {
	scan.Result
	entry *index.Entry
	// extends is true if the file still begins with all that its old entry was read from.
	extends bool
}

// read brings a holding up to date with its source. If that fails, the holding keeps what it had.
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
		j.holding.failure = nil
		return
	}
	failure := &transcript.Transcript{Path: j.Path, Problems: []transcript.Problem{scan.Unreadable(err)}}
	if r != nil && r.Transcript != nil && len(r.Transcript.Problems) > 0 {
		failure = r.Transcript
		t.adopt(failure, j.Source, r.Agent)
		failure.Threads = t.withoutForgotten(failure.Threads)
	}
	j.holding.fail(failure)
}

// readFile returns no reading for a file that turns out to be unchanged. With an error, it returns
// what it could read.
func (t *tracker) readFile(ctx context.Context, j job) (*reading, error) {
	if j.Err != nil || j.Format != nil {
		return &reading{Result: scan.Result{Agent: j.Agent, Format: j.Format}}, j.Err
	}
	stream, err := t.open(j.Source)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	if file, ok := stream.(revisitable); ok && t.lasting && (j.Info == nil || j.Info.Mode().IsRegular()) {
		return t.revisit(ctx, j, file)
	}
	return t.readWhole(ctx, j, stream)
}

func (t *tracker) open(source *find.Source) (io.ReadCloser, error) {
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
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	stat, old := statOf(info), j.holding.live()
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
	return &reading{Result: res, entry: next}
}

func (t *tracker) readWhole(ctx context.Context, j job, stream io.Reader) (*reading, error) {
	whole := &tap{Reader: stream, meter: j.meter}
	res, err := t.scanner.Read(ctx, t.describe(j.Source), whole)
	if err != nil {
		return nil, err
	}
	return &reading{Result: res, entry: &index.Entry{Transcript: res.Transcript}}, whole.err
}

func (t *tracker) describe(source *find.Source) format.Source {
	return format.Source{Path: source.Full, Detail: t.opts.Detail, Shorten: t.opts.Shorten}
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

// keep makes a reading the live entry of its file.
func (t *tracker) keep(j job, r *reading) {
	e, at := r.entry, r.Checkpoint
	t.warnUnrecognised(e.Transcript, j.Source, &r.Result)
	t.adopt(e.Transcript, j.Source, r.Agent)
	t.label(e, j.Source, r.Format, "")
	if e.Offset, e.Line = 0, 0; at.Resumable && t.lasting {
		e.Offset, e.Line = at.Offset, at.Line
		e.SetState(append([]byte{}, at.State...))
	}
	j.holding.carryOver(e)
	old := j.holding.live()
	t.retireAll(j.holding, j.holding.liveParts())
	t.replace(j.holding, old, e, r.extends)
}

// adopt fills in what a parser leaves to its caller.
func (t *tracker) adopt(read *transcript.Transcript, source *find.Source, agent *format.Agent) {
	read.Path = source.Path
	for _, thread := range read.Threads {
		thread.Agent = cmp.Or(thread.Agent, agent.Name)
		mask.Fields(thread)
		trim(&thread.Calls)
		trim(&thread.Tools)
		trim(&thread.Arrivals)
		trim(&thread.Kinds)
	}
	classify(t.query.Agents, read)
}

// trim lets go of the room that a list grew into and did not fill, where that is worth a copy.
func trim[T any](list *[]T) {
	if cap(*list)-len(*list) > len(*list)/4 {
		*list = slices.Clone(*list)
	}
}

// label says of a new entry where it comes from and what read it.
func (t *tracker) label(e *index.Entry, source *find.Source, f *format.Format, part string) {
	e.Name, e.Root = index.NameOf(source.Path, part), rootOf(source.Path, t.query.Roots)
	e.Format, e.Version, e.Zone, e.NoExcerpts = "", t.detectorVersion, 0, t.saver.noExcerpts()
	e.Masking = masking
	if f != nil {
		e.Format, e.Version, e.Zone = f.Name, f.Version, t.zoneOf(f)
	}
}

// replace puts next in the place of old, which may be nil. What only old knew is kept as gone,
// unless next was read from the same content or from more of it. It returns next as it is kept.
func (t *tracker) replace(h *holding, old, next *index.Entry, extends bool, needs ...*index.Entry) *index.Entry {
	next = t.censor(next)
	change := index.Change{Add: []*index.Entry{next}, Needs: needs}
	if old != nil {
		change.Drop = []*index.Entry{old}
		if !extends && !covers(next, old) {
			change.Add = append(change.Add, gone(old, old.Transcript.Threads))
		} else {
			next.Succeed(old)
		}
	}
	t.commit(h, change)
	return next
}
