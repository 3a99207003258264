package parse

import (
	"bytes"
	"context"
	"os"
	"slices"
	"testing"

	"github.com/convo/convo/parse/transcript"
)

// tell runs as a status line does that was given a reading of the session s.
func (w *world) tell(used float64) []*transcript.Transcript {
	opts := w.options(w.history())
	opts.Readings = Readings{
		Session: transcript.Conversation{Agent: "claude", ID: "s"},
		Meters:  []transcript.Limit{{Name: "claude", WindowMinutes: 300, UsedPercent: used, Resets: 1_900_000_000_000}},
	}
	return w.loadWith(opts)
}

func limitsIn(transcripts []*transcript.Transcript) (limits []transcript.Limit) {
	for _, t := range transcripts {
		for _, thread := range t.Threads {
			limits = append(limits, thread.Limits...)
		}
	}
	return limits
}

// toldTwice has a session of three calls, with the readings 4, 4 and 6.
func toldTwice(t *testing.T) (*world, []transcript.Limit) {
	w := newWorld(t)
	w.write(w.session("s"), "")
	var last []*transcript.Transcript
	for i, used := range []float64{4, 4, 6} {
		w.append(w.session("s"), exchanges("s", i))
		last = w.tell(used)
	}
	limits, calls := limitsIn(last), last[0].Threads[0].Calls
	if len(limits) != 2 || limits[0].Since != calls[0].Time || limits[0].Time != calls[1].Time || limits[1].Since != calls[2].Time || limits[1].UsedPercent != 6 {
		t.Fatalf("the readings are %+v", limits)
	}
	return w, limits
}

func TestAReadingIsKeptOnceHoweverOftenItIsTold(t *testing.T) {
	t.Parallel()
	w, want := toldTwice(t)
	before := w.read(w.historyPath())
	if got := limitsIn(w.tell(6)); !slices.Equal(got, want) || !bytes.Equal(before, w.read(w.historyPath())) {
		t.Errorf("the history was written, and the readings are %+v", got)
	}
}

func TestReadingsOutliveWhatHappensToTheirTranscriptAndHistory(t *testing.T) {
	t.Parallel()
	for name, happen := range map[string]func(*world){
		"deleted":   func(w *world) { w.must(os.Remove(w.session("s"))) },
		"rewritten": func(w *world) { w.write(w.session("s"), exchanges("s", 1, 2, 3)) },
		"rebuilt": func(w *world) {
			_, err := w.history().Rebuild(context.Background(), w.options(nil))
			w.must(err)
		},
		"excerpts turned off": func(w *world) {
			h := NewHistory(HistoryOptions{Dir: w.data, NoExcerpts: true})
			w.loadWith(w.options(h))
			w.must(h.Close())
		},
		"salvaged": func(w *world) {
			// Without its first bytes the file is no database, and the entries in it are still sound.
			damaged := w.read(w.historyPath())
			clear(damaged[:16])
			w.write(w.historyPath(), string(damaged))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, want := toldTwice(t)
			happen(w)
			w.load()
			if got := limitsIn(w.load()); !slices.Equal(got, want) {
				t.Errorf("the readings are %+v", got)
			}
		})
	}
}

func TestReadingsAreForgottenWithTheirSession(t *testing.T) {
	t.Parallel()
	w, _ := toldTwice(t)
	w.must(w.history().Forget(context.Background(), []transcript.Conversation{{Agent: "claude", ID: "s"}}))
	w.append(w.session("s"), exchanges("s", 3))
	if got := limitsIn(w.tell(9)); got != nil {
		t.Errorf("the readings are %+v", got)
	}
}
