// Package sample invents transcripts for the demo and the benchmark.
//
// It plays the part of the API as well as of the clients: it counts the tokens of each request, keeps a
// prompt cache and adds up the bill. It uses none of convo's code for that, so the bill can check convo.
// The same arguments always give the same bytes.
package sample

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	json "github.com/goccy/go-json"
)

// Create opens a new file. The name has forward slashes and is relative to a home folder.
type Create func(name string) (io.WriteCloser, error)

// Under returns a Create that makes files, and their folders, under dir.
func Under(dir string) Create {
	return func(name string) (io.WriteCloser, error) {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return nil, err
		}
		return os.Create(path)
	}
}

// A home is a folder that is being written, with the bill so far.
type home struct {
	*dice
	create Create
	bill   Bill
	// written counts the bytes of all files.
	written int64
	// codexPlan is the Codex account's, and titles are the lines of its session index.
	codexPlan subscription
	titles    []string
	// claudeCalls are gathered unless the list is nil.
	claudeCalls []charge
	// err holds every failure to write, so that the writers need not check each line.
	err error
}

// newHome has a plan on which a point is worth about what it is in published transcripts.
func newHome(create Create) *home {
	return &home{dice: newDice(), create: create, codexPlan: subscribe(18*cent, 125*cent)}
}

// A file takes records, one to a line.
type file struct {
	home   *home
	buffer *bufio.Writer
	closer io.Closer
}

func (h *home) open(name string) *file {
	out, err := h.create(name)
	if err != nil {
		h.err = errors.Join(h.err, err)
		return &file{home: h, buffer: bufio.NewWriter(io.Discard)}
	}
	return &file{home: h, buffer: bufio.NewWriterSize(out, 64<<10), closer: out}
}

// line writes one record. Records are templates because clients write their keys in a set order.
func (f *file) line(format string, args ...any) {
	n, err := fmt.Fprintf(f.buffer, format+"\n", args...)
	f.home.written += int64(n)
	if f.home.err == nil {
		f.home.err = err
	}
}

func (f *file) close() {
	if f.closer != nil {
		f.home.err = errors.Join(f.home.err, f.buffer.Flush(), f.closer.Close())
	}
}

// quote returns text as a JSON string.
func quote(text string) string {
	quoted, _ := json.MarshalWithOption(text, json.DisableHTMLEscape()) // every string can be encoded
	return string(quoted)
}
