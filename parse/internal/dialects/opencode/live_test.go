package opencode_test

import (
	"bufio"
	"context"
	"database/sql"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/convo/convo/parse"
	"github.com/convo/convo/parse/internal/formattest"
	"github.com/convo/convo/parse/transcript"
	"github.com/convo/convo/parse/watch"
)

// writerVariable makes the test binary stand in for opencode. SQLite's locks and shared memory
// behave as they do for users only between processes.
const writerVariable = "CONVO_TEST_WRITE_DATABASE"

func TestMain(m *testing.M) {
	path := os.Getenv(writerVariable)
	if path == "" {
		m.Run()
		return
	}
	db := must(sql.Open("sqlite", path+"?_pragma=synchronous(off)"))
	defer db.Close()
	db.SetMaxOpenConns(1)
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		_, err := db.Exec(lines.Text())
		fmt.Println(err)
	}
}

// A writer is another process that holds a database open.
type writer struct {
	process *exec.Cmd
	in      io.Writer
	out     *bufio.Reader
}

func startWriter(t *testing.T, path string) *writer {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("Windows does not let folderState read the bytes that another process has locked")
	}
	process := exec.Command(must(os.Executable()))
	process.Env = []string{writerVariable + "=" + path, "GOCOVERDIR=" + t.TempDir()}
	w := &writer{process: process, in: must(process.StdinPipe()), out: bufio.NewReader(must(process.StdoutPipe()))}
	check(t, process.Start())
	t.Cleanup(w.crash)
	return w
}

func (w *writer) run(t *testing.T, statement string) {
	t.Helper()
	must(fmt.Fprintln(w.in, statement))
	equal(t, statement, must(w.out.ReadString('\n')), "<nil>\n")
}

// crash ends the writer without letting it fold its log into the database.
func (w *writer) crash() {
	_ = w.process.Process.Kill()
	_ = w.process.Wait()
}

// folderState describes the files beside a database.
func folderState(path string) (state []string) {
	for _, file := range must(filepath.Glob(filepath.Dir(path) + "/*")) {
		state = append(state, fmt.Sprint(file, must(os.Stat(file)).ModTime(), transcript.KeyOf(must(os.ReadFile(file)))))
	}
	return state
}

// expectCalls reads a copy of opencode-v1-fork to which calls were added, and must leave no trace.
func expectCalls(t *testing.T, path string, added int) {
	t.Helper()
	before := folderState(path)
	equal(t, "calls", totalsOf(readClean(t, path)).Calls, formattest.Expect[expectation](t, "opencode-v1-fork").Totals.Calls+added)
	equal(t, "the folder", folderState(path), before)
}

func TestTheLogIsHonouredAndNothingIsWritten(t *testing.T) {
	path := databaseOf(t, "opencode-v1-fork")
	expectCalls(t, path, 0)

	w := startWriter(t, path)
	w.run(t, newCall(1))
	expectCalls(t, path, 1)

	w.run(t, "BEGIN IMMEDIATE; "+newCall(2))
	expectCalls(t, path, 1)
	w.run(t, "COMMIT")
	expectCalls(t, path, 2)

	w.run(t, "PRAGMA wal_checkpoint(TRUNCATE)")
	expectCalls(t, path, 2)
	w.run(t, newCall(3))
	w.crash()
	expectCalls(t, path, 3)

	// A backup often has the log without its index, and may be read-only.
	check(t, os.Remove(path+"-shm"))
	check(t, os.Chmod(filepath.Dir(path), 0o500))
	t.Cleanup(func() { check(t, os.Chmod(filepath.Dir(path), 0o700)) })
	expectCalls(t, path, 3)
}

func TestALockedDatabaseIsAnErrorUntilItIsReleased(t *testing.T) {
	for _, mode := range []string{"PRAGMA journal_mode = DELETE", "PRAGMA locking_mode = EXCLUSIVE"} {
		path := databaseOf(t, "opencode-v1-fork")
		w := startWriter(t, path)
		w.run(t, mode+"; BEGIN EXCLUSIVE")
		if _, err := (&follower{path: path}).read(t); err == nil || !strings.Contains(err.Error(), "locked") {
			t.Errorf("%s: error %v", mode, err)
		}
		w.crash()
		expectCalls(t, path, 0)
	}
}

func TestALockedDatabaseOfAnotherNameIsSaidToBeLocked(t *testing.T) {
	path := filepath.Join(t.TempDir(), "work.db")
	check(t, os.Rename(databaseOf(t, "opencode-v1-fork"), path))
	startWriter(t, path).run(t, "PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE")
	loaded, err := parse.Load(t.Context(), parse.Options{Paths: []string{filepath.Dir(path)}})
	check(t, err)
	if len(loaded.Transcripts) != 1 || !strings.Contains(loaded.Transcripts[0].Problems[0].Message, "locked") {
		t.Errorf("got %+v", loaded.Transcripts)
	}
}

func TestWatchFollowsALiveLog(t *testing.T) {
	path := databaseOf(t, "opencode-v1-fork")
	w := startWriter(t, path)
	w.run(t, newCall(0))
	before := folderState(path)

	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	var forkCalls, parts []int
	check(t, watch.Run(ctx, parse.Options{Paths: []string{filepath.Dir(path)}}, func(changed *parse.Result) error {
		var threads []*transcript.Thread
		for _, part := range changed.Transcripts {
			equal(t, "problems", part.Problems, nil)
			threads = append(threads, part.Threads...)
		}
		equal(t, "the folder", folderState(path), before)
		forkCalls, parts = append(forkCalls, len(threadOf(t, threads, forkV1).Calls)), append(parts, len(threads))
		if len(parts) == 3 {
			stop()
			return nil
		}
		w.run(t, newCall(len(parts)))
		before = folderState(path)
		return nil
	}))
	equal(t, "the fork's calls", forkCalls, []int{2, 3, 4})
	equal(t, "sessions read", parts, []int{3, 1, 1})
}
