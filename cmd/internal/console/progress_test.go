package console

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestProgressShowsOnlyOnATerminalAfterHalfASecond(t *testing.T) {
	for _, c := range []struct {
		terminal bool
		scan     time.Duration
		want     string
	}{
		{true, 499 * time.Millisecond, ""},
		{true, 501 * time.Millisecond, "\r\x1b[KReading transcripts… 25% of 8 MB\r\x1b[K"},
		{false, time.Minute, ""},
	} {
		synctest.Test(t, func(t *testing.T) {
			var stderr strings.Builder
			report, finish := New(Env{Stderr: &stderr, StderrIsTerminal: c.terminal}).StartProgress()
			report(2e6, 8e6)
			time.Sleep(c.scan)
			finish()
			if stderr.String() != c.want {
				t.Errorf("after %v: got %q, want %q", c.scan, stderr.String(), c.want)
			}
		})
	}
}
