package watch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/convo/convo/parse"
)

func callLine(n int) string {
	return fmt.Sprintf(`{"type":"assistant","uuid":"u%[1]d","sessionId":"s","timestamp":"2026-03-01T10:00:00Z","message":{"id":"m%[1]d",`+
		`"role":"assistant","model":"m","content":[],"stop_reason":"end_turn","usage":{"input_tokens":1,"output_tokens":1}}}`+"\n", n)
}

func callsIn(r *parse.Result) (calls int) {
	for _, source := range r.Transcripts {
		for _, thread := range source.Threads {
			calls += len(thread.Calls)
		}
	}
	return calls
}

// expectEachCall writes a call whenever the watcher has reported the one before, three times.
func expectEachCall(t *testing.T, opts parse.Options, system string, write func(line string) error) {
	t.Helper()
	w, err := newWatcher(opts, newSignals(system))
	if err != nil {
		t.Fatal(err)
	}
	defer w.close()
	// The limit is only there so that a fault is reported.
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	errSeen, written := errors.New("all calls were seen"), 0
	err = w.run(ctx, func(r *parse.Result) error {
		switch {
		case callsIn(r) != written:
			return nil
		case written == 3:
			return errSeen
		}
		written++
		return write(callLine(written))
	})
	if !errors.Is(err, errSeen) {
		t.Errorf("after %d calls the watcher ended with %v", written, err)
	}
}

func TestAFileThatStaysOpenIsFollowedWithOrWithoutEvents(t *testing.T) {
	t.Parallel()
	for _, system := range []string{runtime.GOOS, "darwin"} {
		for _, named := range []string{"", "new", "new/deep/s.jsonl"} {
			t.Run(system+" "+named, func(t *testing.T) {
				t.Parallel()
				dir := t.TempDir()
				var file *os.File
				defer func() { file.Close() }()
				expectEachCall(t, parse.Options{Paths: []string{filepath.Join(dir, named)}}, system, func(line string) (err error) {
					if folder := filepath.Join(dir, "new", "deep"); file == nil {
						if err := os.MkdirAll(folder, 0o700); err != nil {
							return err
						}
						if file, err = os.Create(filepath.Join(folder, "s.jsonl")); err != nil {
							return err
						}
					}
					_, err = file.WriteString(line)
					return err
				})
			})
		}
	}
}

func TestStandardInputIsFollowed(t *testing.T) {
	t.Parallel()
	stdin, writer := io.Pipe()
	defer writer.Close()
	expectEachCall(t, parse.Options{Paths: []string{"-"}, Stdin: stdin}, runtime.GOOS, func(line string) error {
		go fmt.Fprint(writer, line)
		return nil
	})
}

func TestAWatchEndsWithItsInputAndKeepsWhatCame(t *testing.T) {
	t.Parallel()
	for _, ending := range []error{io.EOF, errors.New("the line went dead")} {
		stdin := io.MultiReader(strings.NewReader(callLine(1)+callLine(2)), iotest.ErrReader(ending))
		var calls []int
		err := Run(t.Context(), parse.Options{Paths: []string{"-"}, Stdin: stdin}, func(r *parse.Result) error {
			calls = append(calls, callsIn(r))
			return nil
		})
		if errors.Is(ending, io.EOF) != (err == nil) || calls[0] != 0 || calls[len(calls)-1] != 2 {
			t.Errorf("input that ends with %v gave %v calls and %v", ending, calls, err)
		}
	}
}

func TestMacOSIsAskedForNoEvents(t *testing.T) {
	s := newSignals("darwin")
	defer s.close()
	if s.listen([]string{t.TempDir()}) || !s.isDeaf() {
		t.Error("fsnotify would open every file in the folder")
	}
}

func TestWithoutEventsTheLatestFilesAndEveryDatabaseArePolled(t *testing.T) {
	files := []parse.File{
		{Path: "database", Database: []string{"database"}}, {Path: "old", Modified: time.Unix(1, 0)}, {Path: "new", Modified: time.Unix(2, 0)},
	}
	for latest, want := range [][]string{{"database"}, {"new", "database"}} {
		var got []string
		for _, p := range probesOfFiles(slices.Clone(files), latest) {
			got = append(got, p.source)
		}
		if !slices.Equal(got, want) {
			t.Errorf("with room for %d files it polls %v, want %v", latest, got, want)
		}
	}
}

func TestOverflowAsksForAWalk(t *testing.T) {
	t.Parallel()
	s := newSignals(runtime.GOOS)
	defer s.close()
	if s.isDeaf() {
		t.Skip("this system gives no events")
	}
	s.events.Errors <- fsnotify.ErrEventOverflow
	<-s.ready
	if _, walk := s.take(); !walk {
		t.Error("lost events lead to no walk")
	}
}
