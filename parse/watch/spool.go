package watch

import (
	"io"
	"io/fs"
	"os"
	"sync/atomic"

	"github.com/convo/convo/parse/internal/find"
)

// A spool keeps what has arrived on standard input or a pipe, so that it can be followed like a
// growing file.
type spool struct {
	file *os.File
	// started is true once the copying has begun, and closed once the follower knows of its end.
	started, closed bool
	// ended is true once the copying has stopped. err then says why, unless the stream simply ended.
	ended atomic.Bool
	err   error
}

// isPipe reports whether a named path can be read only once, as its writer goes on.
func isPipe(path string) bool {
	if path == find.Stdin {
		return true
	}
	info, err := os.Stat(path)
	return err == nil && info.Mode()&fs.ModeNamedPipe != 0
}

func newSpool() (*spool, error) {
	file, err := os.CreateTemp("", "convo-stream-")
	if err != nil {
		return nil, err
	}
	// On Unix an open file can lose its name, so that not even a killed process leaves it behind.
	_ = os.Remove(file.Name())
	return &spool{file: file}, nil
}

// fill copies a stream until it ends or the spool is removed, and nudges after each piece. Opening
// a named pipe waits for its writer, so that is done here too, off the watcher's goroutine.
func (s *spool) fill(path string, stdin io.Reader, nudge func()) {
	defer nudge()
	defer s.ended.Store(true)
	stream := stdin
	if path != find.Stdin {
		var pipe *os.File
		if pipe, s.err = os.Open(path); s.err != nil {
			return
		}
		defer pipe.Close()
		stream = pipe
	}
	if stream != nil {
		_, s.err = io.Copy(nudgingWriter{s.file, nudge}, stream)
	}
}

func (s *spool) remove() {
	s.file.Close()
	os.Remove(s.file.Name())
}

type nudgingWriter struct {
	io.Writer
	nudge func()
}

func (w nudgingWriter) Write(p []byte) (int, error) {
	defer w.nudge()
	return w.Writer.Write(p)
}
