package scan

import (
	"bytes"
	"context"

	"github.com/convo/convo/parse/internal/format"
)

// readText gives the whole of a source to a format that is not JSON. There is no checkpoint to
// resume from, so such a source is read again whenever it changes.
func readText(ctx context.Context, src format.Source, res Result, win *window) (Result, error) {
	win.data = bytes.TrimPrefix(win.data, []byte(byteOrderMark))
	err := res.Format.Text(src, textReader{ctx.Err, win}, res.Transcript)
	if err != nil && win.failure() == nil {
		res.Transcript.Warn(KindUnreadable, "cannot be read to its end: "+cause(err), 0)
	}
	win.report(res.Transcript)
	format.Validate(res.Transcript)
	res.Incomplete = win.failure() != nil
	res.Checkpoint = Checkpoint{Format: res.Format.Name, Version: res.Format.Version}
	return res, ctx.Err()
}

// A textReader reads what is in a window, and then what follows it.
type textReader struct {
	cancelled func() error
	win       *window
}

func (r textReader) Read(p []byte) (int, error) {
	if len(r.win.data) == 0 {
		if err := r.cancelled(); err != nil {
			return 0, err
		}
		if r.win.fill(); len(r.win.data) == 0 && r.win.ended() {
			return 0, r.win.err
		}
	}
	n := copy(p, r.win.data)
	r.win.consume(n)
	return n, nil
}
