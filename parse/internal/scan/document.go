package scan

import (
	"bytes"
	"io"
)

// Document returns the text of a small file that a store reads for itself, without its packing,
// banner and padding.
func Document(r io.Reader) ([]byte, error) {
	limits := defaultLimits()
	limits.block = 8 * kib
	w := new(worker)
	win := w.window(r, limits)
	for win.unwrap(w); !win.ended(); win.fill() {
		if win.overflows() {
			return nil, errLongRecord
		}
	}
	text := bytes.TrimPrefix(trimFiller(win.data), []byte(byteOrderMark))
	if start := bytes.IndexByte(text, '{'); start > 0 && isBanner(text[:start]) {
		text = text[start:]
	}
	return text, win.failure()
}

// isBanner tells text above the first record from a record that has lost its beginning.
// The bracket that opens a list of records is no banner either.
func isBanner(text []byte) bool {
	return !bytes.Contains(text, []byte(`":`)) && string(bytes.TrimSpace(text)) != "["
}
