package scan

import (
	"slices"
	"strings"
	"testing"

	"github.com/convo/convo/parse/internal/format"
)

func TestRecordsOfAnotherFormatGoToItsParser(t *testing.T) {
	other := toy()
	other.Name, other.Formats[0].Name = "other", "other"
	other.Formats[0].Recognises = func(p format.Probe) bool { return format.HasField(p.Record, "m") }
	first := numbered(500)
	data := first + "{\"m\":1}\n{\"unknown\":1}\n" + numbered(2)

	for _, workers := range []int{1, 4} {
		for _, sizes := range [][]int{nil, {len(first)}, {len(first) + 8}} {
			s := New([]format.Agent{toy(), other}, workers)
			s.limits.block, s.limits.alone = 256, 0
			res := read(t, s, data, sizes...)
			threads := res.Transcript.Threads
			if len(threads) != 2 || len(threads[0].Labels) != 502 || threads[1].Agent != "other" || !slices.Equal(threads[1].Labels, strings.Fields("0@501 0@502")) {
				t.Errorf("with %d workers and stops at %v: %s", workers, sizes, summary(res))
			}
			if _, f := s.Format(res.Checkpoint.Format); res.Checkpoint.Resumable || f != res.Format || f.Version != 2 {
				t.Errorf("the checkpoint is %+v", res.Checkpoint)
			}
		}
	}
}
