package live

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/current"
	"github.com/convo/convo/analyze/feed"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/report"
)

func TestDashboardFitsAnyHeight(t *testing.T) {
	board := dashboard{Notice: "A warning"}
	for i := range 30 {
		board.Sessions = append(board.Sessions, current.Standing{Session: analyze.Session{ID: fmt.Sprint("session", i, ".")}, Heard: transcript.Time(i)})
	}
	for _, width := range []int{1, 20, 79} {
		for _, rows := range []int{1, 3, 6, 24, 35, 50} {
			lines, err := board.fit(report.Options{Width: width}, rows)
			if err != nil || len(lines) > rows {
				t.Fatalf("%d by %d takes %d lines, with %v", width, rows, len(lines), err)
			}
			text := strings.Join(lines, "\n")
			shown := strings.Count(text, "session")
			if width == 79 && rows > 5 && (!strings.Contains(text, "session29.") || shown < 30 && !strings.Contains(text, fmt.Sprintf("and %d more", 30-shown))) {
				t.Errorf("%d rows lose the latest session, or do not count the rest:\n%s", rows, text)
			}
		}
	}
}

func TestLogRepeatsOnlyWhatReadsDifferently(t *testing.T) {
	var out strings.Builder
	log := newEventLog(&out, report.Currency{}, func() time.Time { return time.Time{} }, func() []string { return nil })
	for _, dollars := range []transcript.Money{1, 1, 2} {
		spend := analyze.Spend{Cost: dollars * transcript.Dollar, Priced: true, TotalTokens: 9}
		err := log.News(&feed.News{
			Calls: []analyze.Call{{Spend: spend, ID: "c", Session: "0123456789", Turn: 1, Bucket: "msg"}},
			Turns: []analyze.Turn{{Spend: spend, Session: "0123456789", Number: 1, Outcome: "open", Prompt: "two\nlines\x1b"}},
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	want := "00:00:00 turn       01234567 #1  open  two lines\ufffd\n" +
		"00:00:00 call       01234567 #1  $1.00  9 tokens  msg\n" +
		"00:00:00 call       01234567 #1  $2.00  9 tokens  msg  (revised)\n"
	if out.String() != want {
		t.Errorf("the log is\n%swant\n%s", out.String(), want)
	}
}

func TestHungUp(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("not every system tells a writer that its reader has gone")
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	before := hungUp(writer)
	if reader.Close(); before || !hungUp(writer) {
		t.Errorf("hung up is %v with a reader, and %v without", before, hungUp(writer))
	}
}

func TestLogTellsOfATurnsEndOnce(t *testing.T) {
	var out strings.Builder
	log := newEventLog(&out, report.Currency{}, func() time.Time { return time.Time{} }, func() []string { return nil })
	turn := func(outcome string, dollars transcript.Money, lowerBound bool) analyze.Turn {
		spend := analyze.Spend{Cost: dollars * transcript.Dollar, Priced: true, TotalTokens: 9, LowerBound: lowerBound}
		return analyze.Turn{Spend: spend, Session: "s", Number: 1, Outcome: outcome, Prompt: "Go"}
	}
	for _, row := range []analyze.Turn{
		turn("open", 0, false), turn("completed", 1, true), turn("completed", 1, false), turn("open", 2, false), turn("completed", 3, false),
	} {
		if err := log.News(&feed.News{Turns: []analyze.Turn{row}}); err != nil {
			t.Fatal(err)
		}
	}
	want := "00:00:00 turn       s #1  open  Go\n" +
		"00:00:00 turn       s #1  completed  ≥$1.00  Go\n" +
		"00:00:00 cost       s #1  the turn has come to $3.00\n"
	if out.String() != want {
		t.Errorf("the log is\n%swant\n%s", out.String(), want)
	}
}

func TestContextIsNeverTheSessionsRunningTotal(t *testing.T) {
	const totals = `"context_window":{"total_input_tokens":300,"total_output_tokens":90`
	for input, want := range map[string]int64{
		`{"version":"2.1.120",` + totals + `,"current_usage":{"input_tokens":1,"cache_creation_input_tokens":2,"cache_read_input_tokens":4,"output_tokens":8}}}`: 15,
		`{"version":"2.1.99",` + totals + `,"current_usage":null}}`: 0,
		`{"version":"2.1.132",` + totals + `}}`:                     390,
	} {
		if got := new(ReadInput[clientInput](t.Context(), strings.NewReader(input))).contextTokens(); got != want {
			t.Errorf("%s gives %d tokens, want %d", input, got, want)
		}
	}
}
