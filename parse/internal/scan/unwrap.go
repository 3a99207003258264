package scan

import (
	"bytes"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A worker stands for one core: whoever holds it may keep a core busy. It holds the memory that is
// reused from one source to the next.
type worker struct {
	buf  []byte
	zstd *zstd.Decoder
}

func (w *worker) window(r io.Reader, limits limits) *window {
	return &window{r: r, limits: limits, buf: &w.buf}
}

// forget lets go of a buffer that grew for an unusual record.
func (w *worker) forget() {
	const keep = 4 * mib
	if len(w.buf) > keep {
		w.buf = nil
	}
}

func (w *worker) unzstd(r io.Reader) (_ io.Reader, err error) {
	if w.zstd != nil {
		return w.zstd, w.zstd.Reset(r)
	}
	// With a concurrency of one it starts no goroutine, and so needs no closing.
	w.zstd, err = zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
	return w.zstd, err
}

func gunzip(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) }

// unwrap fills the window for the first time, with UTF-8 text whatever the source's packing.
func (w *window) unwrap(owner *worker) {
	w.fill()
	var frame zstd.Header
	switch {
	case w.startsWith("\x1f\x8b"):
		w.decompress(gunzip)
	case frame.Decode(w.data) == nil:
		w.decompress(owner.unzstd)
	}
	// Only UTF-16 is decoded. UTF-8 with a byte order mark is left as it is, so that its offsets stay
	// those of the file and reading can resume at one.
	if w.startsWith("\xff\xfe") || w.startsWith("\xfe\xff") {
		w.r = transform.NewReader(w.rewind(), unicode.BOMOverride(transform.Nop))
		w.fill()
	}
}

func (w *window) startsWith(magic string) bool { return bytes.HasPrefix(w.data, []byte(magic)) }

func (w *window) decompress(open func(io.Reader) (io.Reader, error)) {
	packed := &counter{Reader: w.rewind()}
	var plain io.Reader
	plain, w.err = open(packed)
	w.r = &expansion{plain: counter{Reader: plain}, packed: packed, free: w.limits.expansion}
	w.fill()
}

// rewind empties the window and returns a reader of all that it held and had yet to read.
func (w *window) rewind() io.Reader {
	rest := w.r
	if w.ended() {
		rest = failedReader{w.err}
	}
	all := io.MultiReader(bytes.NewReader(bytes.Clone(w.data)), rest)
	w.data, w.err, w.recoded = nil, nil, true
	return all
}

type failedReader struct{ err error }

func (r failedReader) Read([]byte) (int, error) { return 0, r.err }
