package cmd

import (
	"bytes"
	"database/sql"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/convo/convo/cmd/internal/sample"
	"github.com/convo/convo/parse/transcript"
)

func TestWatchTellsNewSpendOnce(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	dir := filepath.Join(home, ".claude", "projects", "p")
	file, old := filepath.Join(dir, "shop.jsonl"), callLine("shop", "old", 100)
	appendTo(t, file, old)
	w := startWatch(t, Env{Home: home}, "--format", "ndjson", "--max-cost", "7")
	if ready := w.events("ready"); len(ready) != 1 || ready[0].Cost != 100*transcript.Dollar {
		t.Errorf("ready is %v", ready)
	}
	appendTo(t, file, callLine("shop", "grows", 1))
	w.awaitText(`"id":"grows"`)

	packer, _ := zstd.NewWriter(nil)
	appendTo(t, filepath.Join(dir, "packed.jsonl.zst"), string(packer.EncodeAll([]byte(old), nil)))
	appendTo(t, filepath.Join(dir, "fork.jsonl"), callLine("fork", "old", 100))
	appendTo(t, file, callLine("shop", "grows", 3))
	w.awaitText(`"cost_usd":3,`)
	if err := os.Remove(file); err != nil {
		t.Fatal(err)
	}
	appendTo(t, file, old)
	appendTo(t, filepath.Join(dir, "..", "new", "site.jsonl"), callLine("site", "equal", 4))
	w.awaitText(`"id":"equal"`)
	w.ends(exitDone)

	latest := map[string]transcript.Money{}
	for _, call := range w.events("call") {
		latest[call.ID] = call.Cost / transcript.Dollar
	}
	if !maps.Equal(latest, map[string]transcript.Money{"grows": 3, "equal": 4}) {
		t.Errorf("the calls cost %v", latest)
	}
}

func TestWatchStopsOverBudget(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "not", "yet")
	w := startWatch(t, Env{}, "--format", "ndjson", "--max-cost", "2.5", "--project", "shop", dir)
	appendTo(t, filepath.Join(dir, "site.jsonl"), callLine("site", "other", 50))
	appendTo(t, filepath.Join(dir, "shop.jsonl"), callLine("shop", "a", 1)+callLine("shop", "b", 2))
	w.ends(exitNotMet)
	w.checkCalls("a=$1 b=$2")
	if want := `{"event":"budget","id":"budget","cost_usd":3,"max_cost_usd":2.5}` + "\n"; !strings.HasSuffix(w.printed(), want) {
		t.Errorf("the last line is not %s", want)
	}
}

// What the last line of each id says must be what the reports say afterwards.
func TestWatchAgreesWithTheReports(t *testing.T) {
	for _, name := range []string{"claude-subagents", "claude-compaction", "claude-chat", "codex-subagents-nested", "codex-compact-local"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			w := startWatch(t, Env{}, "--format", "ndjson", dir)
			files := filesUnder(t, filepath.Join(casesFolder, name, "home"))
			const pieces = 3
			for piece := range pieces {
				for path, data := range files {
					appendTo(t, filepath.Join(dir, path), data[len(data)*piece/pieces:len(data)*(piece+1)/pieces])
				}
				w.await("event", func() bool { return piece < 1 || strings.Count(w.printed(), "\n") > 1 })
			}
			for event, command := range map[string]string{"call": "calls", "turn": "turns", "subagent": "subagents", "compaction": "compactions", "cache_miss": "cache"} {
				rows := succeed(t, Env{}, command, "--format", "ndjson", dir)
				w.await("match for\n"+rows, func() bool { return sameRows(w.events(event), rows) })
			}
			w.ends(exitDone)
		})
	}
}

func sameRows(events []watchEvent, rows string) bool {
	latest := map[string]string{}
	for _, event := range events {
		latest[event.ID] = event.line
	}
	for row := range strings.Lines(rows) {
		count := len(latest)
		if maps.DeleteFunc(latest, func(_, line string) bool { return strings.HasSuffix(line, row[1:]) }); len(latest) == count {
			return false
		}
	}
	// What was told and then withdrawn stays, with no usage.
	maps.DeleteFunc(latest, func(_, line string) bool { return strings.Contains(line, `"total":0},"cost_usd":0,`) })
	return len(latest) == 0
}

func filesUnder(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var data []byte
			data, err = os.ReadFile(filepath.Join(dir, path))
			files[path] = string(data)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestWatchFollowsAWriteAheadLog(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	database, err := sample.NewDatabase(home, 5)
	if err != nil {
		t.Fatal(err)
	}
	// While the agent holds its connection, what is written stays in the log.
	dir := filepath.Join(home, ".local", "share", "opencode")
	agent, err := sql.Open("sqlite", filepath.Join(dir, "opencode.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer agent.Close()
	if _, err := agent.Exec("UPDATE session SET title = 'Open'"); err != nil {
		t.Fatal(err)
	}
	before := database.Totals()
	w := startWatch(t, Env{Home: home}, "--format", "ndjson")
	if err := database.Grow(); err != nil {
		t.Fatal(err)
	}
	written := filesUnder(t, dir)
	w.awaitText(`"event":"call"`)
	w.ends(exitDone)

	if ready, calls := w.events("ready")[0], w.events("call"); ready.Calls != before.Calls || len(calls) != 1 || calls[0].Cost != database.Totals().Cost-before.Cost {
		t.Errorf("watch began with %d calls of %d, and then told %v", ready.Calls, before.Calls, calls)
	}
	after := filesUnder(t, dir)
	// Every reader notes its place in the shared memory, which holds no data.
	written["opencode.db-shm"] = after["opencode.db-shm"]
	if written["opencode.db-wal"] == "" || !maps.Equal(written, after) {
		t.Error("the log is empty, or the agent's files have changed")
	}
}

func TestWatchReadsStandardInputToItsEnd(t *testing.T) {
	t.Parallel()
	input := callLine("shop", "a", 1) + callLine("shop", "b", 2)
	out := succeed(t, Env{Stdin: strings.NewReader(input), Now: func() time.Time { return time.Unix(3600, 0) }}, "watch", "-")
	for _, want := range []string{"01:00:00 ready      $0.00 so far", "01:00:00 call       shop #0  $1.00  40.0K tokens", "$2.00  80.0K tokens"} {
		if !strings.Contains(out, want) {
			t.Errorf("%q is not in:\n%s", want, out)
		}
	}
	if got := runConvo(t, Env{Stdin: strings.NewReader(input)}, "watch", "-", "--max-cost", "0"); got.code != exitNotMet {
		t.Errorf("over budget it gave %+v", got)
	}
}

func TestWatchWaitsForInputThatHasNotBegun(t *testing.T) {
	t.Parallel()
	line := callLine("shop", "a", 1)
	for _, cut := range []int{0, 5, len(line) - 5} {
		file := saveAs(t, "run.json", line[:cut])
		w := startWatch(t, Env{}, "--strict", "--format", "ndjson", file)
		appendTo(t, file, line[cut:])
		w.awaitText(`"event":"call"`)
		w.ends(exitDone)
		w.checkCalls("a=$1")
	}
	for before, code := range map[string]int{line: exitDone, "a banner\n" + line: exitDone, "": exitFailed, "a banner\n": exitFailed} {
		stdin, feed := io.Pipe()
		w := startWatch(t, Env{Stdin: stdin}, "--strict", "--format", "ndjson", "-")
		for piece := range slices.Chunk([]byte(before), 200) {
			if _, err := feed.Write(piece); err != nil {
				t.Fatal(err)
			}
		}
		feed.Close()
		if <-w.done; w.code != code || strings.Contains(w.stderr.String(), "not a transcript") != (code == exitFailed) {
			t.Errorf("input %q exits %d, want %d: %s", before, w.code, code, w.stderr.String())
		}
	}
}

func TestWatchWarnsAndStrictFails(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "shop.jsonl")
	appendTo(t, file, callLine("shop", "a", 1))
	lenient, strict := startWatch(t, Env{}, "--format", "ndjson", file), startWatch(t, Env{}, "--strict", file)
	appendTo(t, file, "{broken\n"+callLine("shop", "b", 2))
	lenient.awaitText(`"kind":"bad_line"`)
	lenient.ends(exitDone)
	lenient.checkCalls("b=$2")
	if strict.ends(exitFailed); !strings.Contains(strict.stderr.String(), "shop.jsonl:2:") {
		t.Errorf("the warning has no place: %s", strict.stderr.String())
	}
}

func TestWatchEndsQuietlyWhenItsReaderHasGone(t *testing.T) {
	t.Parallel()
	reader, writer := io.Pipe()
	reader.Close()
	var stderr bytes.Buffer
	if code := Run(t.Context(), []string{"watch", t.TempDir()}, Env{Stdout: writer, Stderr: &stderr}); code != exitDone || stderr.Len() > 0 {
		t.Errorf("it exited %d with %q", code, stderr.String())
	}
}

func TestWatchUsage(t *testing.T) {
	for _, flags := range []string{"--max-cost -1", "--max-cost null", "--max-cost 1e99", "--format csv", "--where colour=red", "--demo ."} {
		if got := runConvo(t, Env{}, strings.Fields("watch "+flags)...); got.code != exitUsage || got.stdout != "" {
			t.Errorf("%s gave %+v", flags, got)
		}
	}
	if out := succeed(t, Env{}, "watch", "--demo"); !strings.Contains(out, " ready ") || strings.Contains(out, "$0.00") {
		t.Errorf("the demo gave %q", out)
	}
}

func TestWatchScreen(t *testing.T) {
	t.Parallel()
	var rows atomic.Int32
	rows.Store(24)
	dir := t.TempDir()
	w := startWatch(t, Env{
		StdoutIsTerminal: true, Size: func() (int, int) { return 100, int(rows.Load()) },
		Now: func() time.Time { return time.Date(2026, 3, 1, 20, 0, 0, 0, time.UTC) },
	}, "--no-color", dir)
	appendTo(t, filepath.Join(dir, "a.jsonl"), strings.Replace(callLine("shop", "a", 2), "/work/shop", `/work/x\u001b[2Jy`, 1))
	w.awaitText("$2.00 today · $0.00 an hour · $2.00 since the start")
	w.awaitText("x\ufffd[2Jy")

	const frameStart = "\x1b[?7l"
	rows.Store(4)
	w.await("frame of four lines", func() bool {
		out := w.printed()
		return strings.Count(out[strings.LastIndex(out, frameStart):], "\n") == 3
	})
	w.ends(exitDone)
	out := w.printed()
	if !strings.HasPrefix(out, "\x1b[?1049h") || !strings.HasSuffix(out, "\x1b[?25h\x1b[?1049l$2.00 spent while watching.\n") || strings.Contains(out, "\x1b[2J") {
		t.Errorf("the terminal was cleared, or not restored: %q", out)
	}
	if frames := strings.Count(out, frameStart); frames != 3 {
		t.Errorf("%d frames were drawn for the start, a call and a resize", frames)
	}
}

func TestASumHasAnotherIDThanItsSubagent(t *testing.T) {
	t.Parallel()
	// An event replaces the earlier one with its id, whatever its kind.
	seen := map[string]string{}
	for _, command := range []string{"subagents", "calls"} {
		rows := decodeAnswer[struct{ Rows []struct{ ID string } }](t, Env{}, command, filepath.Join(casesFolder, "hermes-state", "home")).Rows
		if len(rows) == 0 {
			t.Fatalf("%s has no rows", command)
		}
		for _, row := range rows {
			if seen[row.ID] != "" {
				t.Errorf("%s is in both %s and %s", row.ID, seen[row.ID], command)
			}
			seen[row.ID] = command
		}
	}
}
