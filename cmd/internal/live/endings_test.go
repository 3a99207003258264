package live

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/feed"
)

// A turnRecorder notes each turn that it is told of, as its number, outcome and calls.
type turnRecorder struct {
	output
	told []string
}

func (r *turnRecorder) News(news *feed.News) error {
	for _, t := range news.Turns {
		r.told = append(r.told, fmt.Sprint(t.Number, " ", t.Outcome, " ", t.Calls))
	}
	return nil
}

func TestTheEndOfATurnIsToldWhenItHasStoppedChanging(t *testing.T) {
	var now time.Time
	recorder := new(turnRecorder)
	steady := &steadyOutput{output: recorder, now: func() time.Time { return now }}
	for i, step := range []struct {
		number, calls int
		outcome       string
		lowerBound    bool
		thenWait      time.Duration
		want          string
	}{
		{1, 1, "completed", true, time.Second, ""},
		{1, 1, "open", true, 0, "1 open 1"},
		{1, 2, "completed", true, 0, ""},
		{2, 0, "open", false, 0, "1 completed 2, 2 open 0"},
		{2, 1, "completed", false, 0, ""},
		{2, 2, "completed", false, time.Second, "2 completed 2"},
		{3, 1, "completed", true, time.Minute, "3 completed 1"},
	} {
		turn := analyze.Turn{Session: "s", Number: step.number, Outcome: step.outcome}
		turn.Calls, turn.LowerBound, recorder.told = step.calls, step.lowerBound, nil
		if err := steady.News(&feed.News{Turns: []analyze.Turn{turn}}); err != nil {
			t.Fatal(err)
		}
		now = now.Add(step.thenWait)
		if err := steady.releaseDue(); err != nil || strings.Join(recorder.told, ", ") != step.want {
			t.Errorf("step %d told %q, with %v; want %q", i, recorder.told, err, step.want)
		}
	}
}
