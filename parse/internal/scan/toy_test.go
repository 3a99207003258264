package scan

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/jsonl"
	"github.com/convo/convo/parse/transcript"
)

// toy is an agent whose records are objects with a number n. It labels a thread "n@line" for each.
func toy() format.Agent {
	return format.Agent{Name: "toy", Formats: []format.Format{{
		Name: "toy", Version: 1, Records: format.Parse[int64](beginToy),
		Recognises: func(p format.Probe) bool {
			for key := range jsonl.NewCursor(p.Record).Fields() {
				if string(key) == "n" {
					return true
				}
			}
			return false
		},
	}}}
}

type toyParser struct {
	thread *transcript.Thread
	folded int64
}

func beginToy(_ format.Source, t *transcript.Transcript, state []byte) (_ format.Parser[int64], err error) {
	if state == nil {
		t.Threads = append(t.Threads, new(transcript.Thread))
		state = []byte("0")
	}
	p := &toyParser{thread: t.Threads[0]}
	p.folded, err = strconv.ParseInt(string(state), 10, 64)
	return p, err
}

func (p *toyParser) Decode(c *jsonl.Cursor, n *int64) error {
	*n = 0
	for key := range c.Fields() {
		if string(key) == "n" {
			if *n = c.Int(); *n < 0 {
				return errors.New("n is negative")
			}
		}
	}
	return nil
}

func (p *toyParser) Fold(n *int64, line int) {
	p.folded++
	p.thread.Labels = append(p.thread.Labels, fmt.Sprintf("%d@%d", *n, line))
}

func (p *toyParser) Save() ([]byte, error) {
	p.thread.Window = p.folded
	return strconv.AppendInt(nil, p.folded, 10), nil
}

// newScanner scales the block down, so that small sources cross every boundary.
func newScanner(workers, block int) *Scanner {
	s := New([]format.Agent{toy()}, workers)
	s.limits.block, s.limits.alone = block, 0
	return s
}

func read(t *testing.T, s *Scanner, data string, sizes ...int) Result {
	t.Helper()
	res, err := s.grow(format.Source{}, []byte(data), sizes)
	if err != nil {
		t.Fatal(err)
	}
	return res
}

// summary lists the records and then the problems, as "kind@line" with "*count" for repeats.
func summary(res Result) string {
	var words []string
	for _, thread := range res.Transcript.Threads {
		words = append(words, thread.Labels...)
	}
	for _, p := range res.Transcript.Problems {
		words = append(words, strings.TrimSuffix(fmt.Sprintf("%s@%d*%d", p.Kind, p.Line, p.Count), "*1"))
	}
	return strings.Join(words, " ")
}

func numbered(count int) string {
	var b bytes.Buffer
	for n := range count {
		fmt.Fprintf(&b, "{\"n\":%d,\"text\":\"%x\"}\n", n+1, n*n*n*7919)
	}
	return b.String()
}
