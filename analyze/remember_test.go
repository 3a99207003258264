package analyze_test

import (
	"fmt"
	"reflect"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/internal/script"
	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/parse/transcript"
)

// An archive is a history in memory, which counts how often its families are read.
type archive struct {
	families []transcript.Family
	options  ledger.Options
	reads    atomic.Int64
	stored   []byte
	revision uint64
}

func newArchive(options ledger.Options) *archive {
	s := &archive{options: options}
	s.options.Now = script.Noon + 10_000*script.Hour
	s.options.Memo = &ledger.Memo{Load: func() []byte { return s.stored }, Store: func(data []byte) { s.stored = data }}
	// Sums are stored only for a history with many calls.
	return s.add(script.Sources(script.Outputs("bulk", slices.Repeat([]int64{10}, 2000)...)))
}

func (s *archive) add(sources []*transcript.Transcript) *archive {
	var threads []*transcript.Thread
	for _, source := range sources {
		threads = append(threads, source.Threads...)
	}
	s.revision++
	s.families = append(s.families, transcript.Family{Outline: transcript.OutlineOf(threads), Revision: s.revision, Read: func() []*transcript.Transcript {
		s.reads.Add(1)
		return sources
	}})
	return s
}

// overview describes all that an overview shows, and says how many families were read for it.
func (s *archive) overview(remembering bool) (shown []any, reads int64) {
	options := s.options
	if !remembering {
		options.Memo = nil
	}
	v, _ := analyze.Select(ledger.Open(s.families, func() []transcript.Source { return nil }, options), analyze.Filter{})
	s.reads.Store(0)
	return []any{v.Overview(3), v.Totals(), v.Warnings(), v.Buckets(), v.Parts()}, s.reads.Load()
}

func (s *archive) agrees() error {
	want, _ := s.overview(false)
	for _, run := range []string{"first", "second"} {
		if got, _ := s.overview(true); !reflect.DeepEqual(got, want) {
			return fmt.Errorf("the %s run gives\n%+v\nand without stored sums\n%+v", run, got, want)
		}
	}
	return nil
}

func TestStoredSumsChangeNoFigure(t *testing.T) {
	options := script.Options(t)
	rapid.Check(t, func(t *rapid.T) {
		s := newArchive(options)
		if rapid.Bool().Draw(t, "stored before") {
			s.overview(true)
		}
		if err := s.add(script.DrawSources(t)).agrees(); err != nil || s.stored == nil {
			t.Fatal(err, len(s.stored))
		}
	})
}

func TestStoredSumsSpareOnlyWhatIsSettledAndUnchanged(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*archive)
		reads  int64
	}{
		"nothing": {func(*archive) {}, 0},
		"a session of today": {func(s *archive) {
			s.add(script.Sources(script.Session("new").Wait(9999*script.Hour).Prompt("go").Call("c", 100, 1)))
		}, 1},
		"a family has changed":   {func(s *archive) { s.families[1].Revision = 99 }, 2},
		"a family has gone":      {func(s *archive) { s.families = s.families[:1] }, 1},
		"the prices or the code": {func(s *archive) { s.options.Memo.Basis++ }, 2},
		"the zone":               {func(s *archive) { s.options.Location = time.FixedZone("UTC", 13*60*60) }, 2},
		"the clock was put back": {func(s *archive) { s.options.Now = script.Noon + script.Hour }, 2},
		"the sums were cut":      {func(s *archive) { s.stored = s.stored[:len(s.stored)/2] }, 2},
	} {
		s := newArchive(script.Options(t)).add(script.Sources(script.Outputs("other", 5)))
		s.overview(true)
		c.change(s)
		if _, reads := s.overview(true); reads != c.reads {
			t.Errorf("%s: %d families were read, want %d", name, reads, c.reads)
		}
		if err := s.agrees(); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}
