package scan

import (
	"bytes"
	"errors"
	"io"
	"io/fs"

	"github.com/convo/convo/parse/transcript"
)

// A window holds the bytes of a source that have been read and not yet consumed.
type window struct {
	r      io.Reader
	limits limits
	// buf belongs to a worker, and data is a part of it.
	buf  *[]byte
	data []byte
	// offset is where data starts in the source.
	offset int64
	// err is why reading ended. It is io.EOF if the whole source was read.
	err error
	// recoded is set when offsets are not those of the file.
	recoded bool
	// chunks are kept for when other workers help again.
	chunks []*chunk
}

func (w *window) ended() bool { return w.err != nil }

func (w *window) failure() error {
	if errors.Is(w.err, io.EOF) {
		return nil
	}
	return w.err
}

// lines returns the whole lines in the window or, at the source's end, everything.
func (w *window) lines() []byte {
	if w.ended() {
		return w.data
	}
	return wholeLines(w.data)
}

func wholeLines(data []byte) []byte {
	// Searching backwards goes a byte at a time, so first rule out a stretch at a time.
	const stretch = 512
	for end := len(data); end > 0; end -= stretch {
		start := max(0, end-stretch)
		if bytes.IndexByte(data[start:end], '\n') >= 0 {
			return data[:start+bytes.LastIndexByte(data[start:end], '\n')+1]
		}
	}
	return nil
}

func (w *window) consume(n int) {
	w.data = w.data[n:]
	w.offset += int64(n)
}

// overflows reports whether the window is as large as it may be, and full.
func (w *window) overflows() bool { return len(w.data) >= w.limits.record }

// fill reads a block, or as much again as the window holds, so that looking at a long record
// after each fill takes linear time in all.
func (w *window) fill() {
	if w.ended() {
		return
	}
	size := max(len(w.data), min(w.limits.record, max(w.limits.block, 2*len(w.data))))
	buf := *w.buf
	if size > len(buf) {
		buf = make([]byte, w.roomFor(size))
		*w.buf = buf
	}
	w.data = w.readInto(buf[:size])
}

// roomFor rounds a size above one block up to the limit, or a quarter of it, and so on. Large steps
// leave little garbage behind, and pages that are never touched cost nothing.
func (w *window) roomFor(size int) int {
	if size <= w.limits.block {
		return size
	}
	room := w.limits.record
	for room/4 >= size {
		room /= 4
	}
	return max(room, size)
}

// readInto moves the window's bytes to buf, and returns them with as many more as fit.
func (w *window) readInto(buf []byte) []byte {
	n := copy(buf, w.data)
	// io.ReadFull would not tell a short source from a truncated archive.
	for n < len(buf) && w.err == nil {
		var more int
		more, w.err = w.r.Read(buf[n:])
		n += more
	}
	return buf[:n]
}

// skipLine drops the rest of a line that overflowed, with its line feed. A line that shows no
// sign of ending ends the reading.
func (w *window) skipLine() {
	const patience = 4
	for start := w.offset; ; w.fill() {
		if i := bytes.IndexByte(w.data, '\n'); i >= 0 {
			w.consume(i + 1)
			return
		}
		w.consume(len(w.data))
		if !w.ended() && w.offset-start > patience*int64(w.limits.record) {
			w.err = errLongRecord
		}
		if w.ended() {
			return
		}
	}
}

// report warns if the source could not be read to its end.
func (w *window) report(t *transcript.Transcript) {
	switch err := w.failure(); {
	case err == nil:
	case errors.Is(err, io.ErrUnexpectedEOF):
		t.Warn(KindIncomplete, "the compressed file is cut short; what comes before the cut is counted", 0)
	case w.offset == 0 && len(w.data) == 0:
		t.Problems = append(t.Problems, Unreadable(err))
	default:
		t.Warn(KindUnreadable, "cannot be read to its end: "+cause(err), 0)
	}
}

// Unreadable returns the problem of a file or folder that could not be read at all.
func Unreadable(err error) transcript.Problem {
	return transcript.Problem{Kind: KindUnreadable, Message: "cannot be read: " + cause(err), Count: 1}
}

// cause leaves out the path, which a warning gives by itself.
func cause(err error) string {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return err.Error()
}
