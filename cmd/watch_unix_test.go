//go:build unix

package cmd

import (
	"path/filepath"
	"syscall"
	"testing"
)

func TestWatchFollowsANamedPipe(t *testing.T) {
	t.Parallel()
	for limit, want := range map[string]int{"2.5": exitNotMet, "3": exitDone} {
		pipe := filepath.Join(t.TempDir(), "pipe")
		if err := syscall.Mkfifo(pipe, 0o600); err != nil {
			t.Fatal(err)
		}
		w := startWatch(t, Env{}, "--format", "ndjson", "--max-cost", limit, pipe)
		appendTo(t, pipe, callLine("shop", "a", 1)+callLine("shop", "b", 2))
		// The watch ends by itself once the writer has closed the pipe.
		<-w.done
		w.ends(want)
		w.checkCalls("a=$1 b=$2")
	}
}
