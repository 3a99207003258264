package scan

import (
	"bytes"
	"context"
	"errors"
	"strings"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/transcript"
)

// Bytes reads data as a file of one agent, for that agent's tests. Data in none of its record formats
// is an error. A parser's mistake, which a user would be warned of, is a panic here.
func Bytes(agent format.Agent, src format.Source, data []byte) (*transcript.Transcript, error) {
	return Growing(agent, src, data)
}

// Growing is [Bytes] for a file that is also read when it has reached each of the given sizes,
// resuming wherever that is possible. The sizes must make no difference to the result.
func Growing(agent format.Agent, src format.Source, data []byte, sizes ...int) (*transcript.Transcript, error) {
	s := New([]format.Agent{agent}, 1)
	s.limits.block = min(s.limits.block, len(data)+headSize)
	res, err := s.grow(src, data, sizes)
	exposeFaults(res.Transcript, err)
	switch {
	case err != nil:
		return nil, err
	case res.Format == nil && !res.Incomplete:
		return res.Transcript, errors.New(res.Unrecognised.String())
	}
	return res.Transcript, nil
}

func (s *Scanner) grow(src format.Source, data []byte, sizes []int) (res Result, err error) {
	for _, size := range append(sizes[:len(sizes):len(sizes)], len(data)) {
		from := res.Checkpoint
		res, err = s.Resume(context.Background(), src, bytes.NewReader(data[from.Offset:size]), res.Transcript, from)
		if errors.Is(err, errStale) {
			res, err = s.Read(context.Background(), src, bytes.NewReader(data[:size]))
		}
		if err != nil {
			break
		}
	}
	return res, err
}

func exposeFaults(read *transcript.Transcript, err error) {
	if errors.Is(err, format.ErrParser) {
		panic(err)
	}
	if read == nil {
		return
	}
	for _, p := range read.Problems {
		if strings.Contains(p.Message, format.ErrParser.Error()) {
			panic(p.Message)
		}
	}
}
