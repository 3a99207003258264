package parse

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/convo/convo/parse/internal/index"
	"github.com/convo/convo/parse/transcript"
)

// tokensIn sums the calls that transcripts hold, taking the fullest copy of each.
func tokensIn(transcripts []*transcript.Transcript) (sum int64) {
	fullest := map[transcript.Key]int64{}
	for _, t := range transcripts {
		for _, thread := range t.Threads {
			for _, call := range thread.Calls {
				fullest[call.Key] = max(fullest[call.Key], call.Usage.Total())
			}
		}
	}
	for _, tokens := range fullest {
		sum += tokens
	}
	return sum
}

func TestDeletingALineOfUsageOrContextChangesNoCount(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"token_usage_record", "token_count", "turn_context", "task_started"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, "codex-compact-local")
			whole := w.load()
			path := whole[slices.IndexFunc(whole, func(t *transcript.Transcript) bool { return len(t.Threads[0].Calls) > 0 })].Path
			lines := strings.SplitAfter(string(w.read(path)), "\n")
			at := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, `"type":"`+kind+`"`) })
			w.write(path, strings.Join(slices.Delete(lines, at, at+1), ""))
			if got := w.load(); len(callsIn(got)) != len(callsIn(whole)) || tokensIn(got) != tokensIn(whole) {
				t.Errorf("got %d calls of %d tokens, want %d of %d", len(callsIn(got)), tokensIn(got), len(callsIn(whole)), tokensIn(whole))
			}
		})
	}
}

func TestKeptCopiesFollowANewParser(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		change      func(w *world)
		calls, gone int
	}{
		"edited": {func(w *world) { w.write(w.session("s"), exchanges("s", 2, 3)) }, 3, 1},
		"moved": {func(w *world) {
			w.write(w.session("elsewhere/s"), exchanges("s", 1, 2, 3))
			w.must(os.Remove(w.session("s")))
		}, 3, 0},
		"forked and deleted": {func(w *world) {
			w.write(w.session("f"), strings.ReplaceAll(exchanges("s", 1, 2), `"sessionId":"s"`, `"sessionId":"f"`)+exchanges("f", 3))
			w.must(os.Remove(w.session("s")))
		}, 3, 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.write(w.session("s"), exchanges("s", 1, 2))
			w.load()
			// The old parser gave the second call another key, and counted too much for it.
			w.editEntries(func(e *index.Entry) {
				e.Version--
				call := &e.Transcript.Threads[0].Calls[1]
				call.Key.Lo, call.Usage.Output = call.Key.Lo+1, 1000
			})
			test.change(w)
			got := w.load()
			assertCensus(t, got, census{calls: test.calls, gone: test.gone})
			if want := int64(11 * test.calls); tokensIn(got) != want {
				t.Errorf("got %d tokens, want %d", tokensIn(got), want)
			}
		})
	}
}

func TestAlikeCallsWithOtherIDsAreOtherCalls(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write(w.session("s"), exchanges("s", 1))
	w.load()
	w.write(w.session("s"), strings.ReplaceAll(exchanges("s", 1), "msg_s", "msg_other"))
	assertCensus(t, w.load(), census{calls: 2, gone: 1})
}
