// Package scan reads one source into a transcript, in whatever form it was saved.
//
// Bytes pass through a window (window.go), which undoes compression and re-encoding. A framer
// (frame.go) finds the records in them and recovers from damage. The first records tell the format
// (detect.go), whose parser then takes them. Where logs were joined, the records of each other
// format go to a parser of their own (joined.go).
package scan

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// The kinds of problem that reading a source can raise.
const (
	kindBadLine       = "bad_line"
	kindBadTime       = "bad_time"
	KindUnreadable    = format.Unreadable
	KindIncomplete    = "incomplete"
	KindNotTranscript = "not_transcript"
)

// errStale means that a checkpoint cannot be used, so the source must be read from its start.
var errStale = errors.New("the checkpoint does not fit the parser")

// ErrPackedStore is why a store cannot be read from a stream.
var ErrPackedStore = errors.New("a database must be given as an uncompressed file on disk")

// A Scanner reads sources, several at a time, within one budget of workers.
type Scanner struct {
	agents []format.Agent
	joined *format.Format
	// idle holds the workers that are not reading. A large source borrows them.
	idle chan *worker
	// reserved is set while more sources wait to be read. A worker that is idle then is about to
	// take one of them, so it is not lent.
	reserved atomic.Bool
	limits   limits
}

// New returns a scanner for the agents' formats that keeps at most so many cores busy.
func New(agents []format.Agent, workers int) *Scanner {
	s := &Scanner{agents: agents, joined: joinedFormat(agents), idle: make(chan *worker, max(1, workers)), limits: defaultLimits()}
	for range cap(s.idle) {
		s.idle <- new(worker)
	}
	return s
}

// A Result is what came of reading a source.
type Result struct {
	// Transcript is never nil. Without a Format it holds at most problems.
	Transcript *transcript.Transcript
	// Agent and Format are nil if no format recognised the source. If Format has a Store, nothing
	// was read, and the caller turns to that.
	Agent  *format.Agent
	Format *format.Format
	// Unrecognised says why there is no Format.
	Unrecognised Reason
	// Cut is true if the source has no whole record, but a format recognises the start of its first one.
	Cut bool
	// Incomplete means that the source was caught half-written or could not be read to its end.
	// The caller should keep what an earlier read found, and try again later.
	Incomplete bool
	Checkpoint Checkpoint
	// agentMayChange is true for a source that is too short so far to show whose it is.
	agentMayChange bool
}

// A Checkpoint is the place from which to resume once a source has grown.
type Checkpoint struct {
	// Resumable is false for a source that must be read whole each time, such as a compressed one.
	Resumable bool
	// Format and Version are those of the [format.Format].
	Format  string
	Version int
	// State is the parser's.
	State []byte
	// Offset is the first byte that has not been counted, and Line the line that it is on.
	Offset int64
	Line   int
}

// Read reads a source from its start. Whatever is wrong with the source is among the transcript's
// problems: an error means that ctx ended or a parser failed.
func (s *Scanner) Read(ctx context.Context, src format.Source, r io.Reader) (_ Result, err error) {
	defer format.Recover(&err)
	w := <-s.idle
	defer s.release(w)

	win := w.window(r, s.limits)
	win.unwrap(w)
	t := &transcript.Transcript{Path: src.Path}
	found := s.detect(src.Path, win, t)
	if found.Format != nil && found.Format.Text != nil {
		return readText(ctx, src, found.Result, win)
	}
	if found.Format == nil || found.Format.Records == nil {
		return found.Result, ctx.Err()
	}
	reader, err := found.Format.Records.Begin(src, t, nil)
	if err != nil {
		return Result{}, err
	}
	found.Checkpoint.Line = found.line
	return s.run(ctx, found.Result, newRouter(s.agents, src, &found.Result, reader), win)
}

// Identify returns the agent whose format a source begins in, or nil. It reads no further than it must.
func (s *Scanner) Identify(path string, r io.Reader) *format.Agent {
	w := <-s.idle
	defer s.release(w)

	win := w.window(r, s.limits)
	win.unwrap(w)
	return s.detect(path, win, new(transcript.Transcript)).Agent
}

// Resume adds to t, the transcript that came with a checkpoint. r must stand at from.Offset. The
// result is that of reading the whole source. After an error, t must not be used.
func (s *Scanner) Resume(ctx context.Context, src format.Source, r io.Reader, t *transcript.Transcript, from Checkpoint) (_ Result, err error) {
	defer format.Recover(&err)
	agent, f := s.Format(from.Format)
	if !from.Resumable || f == nil || f.Records == nil || f.Version != from.Version {
		return Result{}, errStale
	}
	reader, err := f.Records.Begin(src, t, from.State)
	if err != nil {
		return Result{}, fmt.Errorf("%w: %w", errStale, err)
	}
	w := <-s.idle
	defer s.release(w)

	win := w.window(r, s.limits)
	win.offset = from.Offset
	win.fill()
	res := Result{Transcript: t, Agent: agent, Format: f, Checkpoint: from}
	return s.run(ctx, res, newRouter(s.agents, src, &res, reader), win)
}

// Format returns the format of a name and its agent, or nil for both. The format of a joined source has no agent.
func (s *Scanner) Format(name string) (*format.Agent, *format.Format) {
	if name == joinedName {
		return nil, s.joined
	}
	return format.Find(s.agents, func(f *format.Format) bool { return f.Name == name })
}

// run frames all that is left in the window, from the place in res.Checkpoint.
func (s *Scanner) run(ctx context.Context, res Result, parsers *router, win *window) (Result, error) {
	f := newFramer(&res, parsers)
	for start := win.offset; ; win.fill() {
		if err := ctx.Err(); err != nil {
			return Result{}, err
		}
		win.consume(f.frame(win.lines(), win.ended()))
		if !win.ended() && badLines(res.Transcript) > s.limits.badLines {
			win.err = errBadLines
		}
		if win.ended() {
			break
		}
		if win.overflows() {
			f.skipLongRecord(win)
		} else if win.offset-start >= s.limits.alone && f.isRegular() && !parsers.isJoined() {
			s.share(ctx, boundedReader{parsers.helperReader()}, win, f)
		}
	}
	return s.finish(res, parsers, win, f)
}

// finish completes the result of a source that has been framed to its end.
func (s *Scanner) finish(res Result, parsers *router, win *window, f *framer) (Result, error) {
	win.report(res.Transcript)
	if (!f.sawRecord || f.inArray) && len(res.Transcript.Problems) == 0 {
		// Either the format recognised the file by its path or its first bytes, and no whole record
		// followed, or the file is a list that never closes. Unlike a log, a list is written whole.
		res.Transcript.Warn(KindIncomplete, CutMessage, 0)
	}
	state, err := parsers.save()
	if err != nil {
		return Result{}, err
	}
	valid := format.Validate(res.Transcript)
	if parsers.isJoined() {
		res.Format = s.joined
	}
	res.Incomplete = !f.sawRecord || win.failure() != nil
	res.Checkpoint = Checkpoint{Format: res.Format.Name, Version: res.Format.Version}
	// A checkpoint holds the state of one parser only. Nor does it hold the indent, which the framer
	// needs to tell where a damaged record ends.
	if valid && !res.agentMayChange && !parsers.isJoined() && !win.recoded && !res.Incomplete && f.isRegular() && !f.provisional && f.indent == 0 {
		res.Checkpoint.Resumable, res.Checkpoint.State = true, state
		res.Checkpoint.Offset, res.Checkpoint.Line = win.offset, f.line
	}
	return res, nil
}

func newFramer(res *Result, parsers *router) *framer {
	return &framer{
		batch:      parsers,
		transcript: res.Transcript,
		isRecord:   parsers.isRecord,
		line:       res.Checkpoint.Line,
		started:    res.Checkpoint.Resumable,
		sawRecord:  res.Checkpoint.Resumable,
	}
}

func (s *Scanner) release(w *worker) {
	w.forget()
	s.idle <- w
}
