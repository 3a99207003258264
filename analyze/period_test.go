package analyze_test

import (
	"reflect"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/internal/script"
	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/parse/transcript"
)

// view opens the archive anew, and counts its reads from zero.
func (s *archive) view(where ...analyze.Condition) *analyze.View {
	v, _ := analyze.Select(ledger.Open(s.families, func() []transcript.Source { return nil }, s.options), analyze.Filter{Where: where})
	s.reads.Store(0)
	return v
}

func TestAPeriodReadsOnlyItsOwnFamilies(t *testing.T) {
	options := script.Options(t)
	rapid.Check(t, func(t *rapid.T) {
		options.Location = time.FixedZone("", 3600*rapid.IntRange(-12, 14).Draw(t, "zone"))
		s := newArchive(options).add(script.DrawSources(t))
		s.add(script.Sources(script.Session("late").Wait(5000*script.Hour).Prompt("go").Call("late", 100, 1)))
		dimension := rapid.SampledFrom([]string{"day", "week", "month"}).Draw(t, "dimension")
		groups, _ := s.view().Group(dimension)
		for _, group := range groups {
			got, _ := s.view(analyze.Condition{Dimension: dimension, Value: group.Values[0]}).Group(dimension)
			if len(got) != 1 || !reflect.DeepEqual(got[0], group) || group.Values[0] != "" && s.reads.Load() > 2 {
				t.Fatalf("%+v alone is %+v, after %d reads", group, got, s.reads.Load())
			}
		}
	})
}

func TestDaysComeFromTheOverviewsStoredSums(t *testing.T) {
	s := newArchive(script.Options(t)).add(script.Sources(script.Session("late").Wait(50*script.Hour).Prompt("go").Call("late", 100, 1)))
	want, _ := s.view().Group("day")
	s.overview(true)
	if got := s.view().RememberedDays(3); len(got) != 2 || !reflect.DeepEqual(got, want) || s.reads.Load() != 0 {
		t.Errorf("got %+v after %d reads, want %+v after none", got, s.reads.Load(), want)
	}
}
