package parse

import (
	"io"
	"io/fs"
	"math"
	"os"
	"sync/atomic"
)

// A spool keeps what has arrived on standard input, so that it can be followed like a growing file.
type spool struct {
	file *os.File
	// ended is true once all of the stream is in the file.
	ended atomic.Bool
}

// startSpool copies a stream until it ends or the spool is closed, and nudges after each piece.
func startSpool(stream io.Reader, nudge func()) (*spool, error) {
	file, err := os.CreateTemp("", "convo-stdin-")
	if err != nil {
		return nil, err
	}
	// Where an open file can lose its name, not even a killed process leaves it behind.
	_ = os.Remove(file.Name())
	s := &spool{file: file}
	go func() {
		// What arrived before an error is still counted.
		_, _ = io.Copy(nudgingWriter{file, nudge}, stream)
		s.ended.Store(true)
		nudge()
	}()
	return s, nil
}

func (s *spool) close() {
	s.file.Close()
	os.Remove(s.file.Name())
}

// view returns the spool as an open file, whose closing leaves the spool open.
func (s *spool) view() io.ReadCloser {
	return spoolView{io.NewSectionReader(s.file, 0, math.MaxInt64), s.file}
}

type spoolView struct {
	*io.SectionReader
	file *os.File
}

func (v spoolView) Stat() (fs.FileInfo, error) { return v.file.Stat() }
func (spoolView) Close() error                 { return nil }

type nudgingWriter struct {
	io.Writer
	nudge func()
}

func (w nudgingWriter) Write(p []byte) (int, error) {
	defer w.nudge()
	return w.Writer.Write(p)
}
