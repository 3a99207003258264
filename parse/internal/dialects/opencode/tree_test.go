package opencode_test

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/convo/convo/parse"
	"github.com/convo/convo/parse/internal/formattest"
	"github.com/convo/convo/parse/transcript"
)

func TestATreeRereadsOnlyTheSessionThatChanged(t *testing.T) {
	tree := follower{path: dataFolder(t, "opencode-json-tree") + "/storage"}
	equal(t, "at first", len(tree.changed(t)), 3)
	equal(t, "unchanged", tree.changed(t), nil)

	check(t, os.WriteFile(tree.path+"/message/"+forkTree+"/msg_z.json", []byte(`{"role":"user"}`), 0o600))
	equal(t, "after a message", tree.changed(t), []string{forkTree})
	check(t, os.Mkdir(tree.path+"/part/msg_z", 0o700))
	check(t, os.WriteFile(tree.path+"/part/msg_z/prt_z.json", []byte(`{"type":"text"}`), 0o600))
	equal(t, "after a part", tree.changed(t), []string{forkTree})
}

func TestAHalfWrittenFileIsNamedAndTheRestCounts(t *testing.T) {
	want := formattest.Expect[expectation](t, "opencode-json-tree").Totals
	// Neither the fork's own file nor a part with a prompt holds any usage.
	for _, pattern := range []string{"/session/*/" + forkTree + ".json", "/part/*/*.json"} {
		storage := dataFolder(t, "opencode-json-tree") + "/storage"
		file := must(filepath.Glob(storage + pattern))[0]
		check(t, os.Truncate(file, 40))
		threads, problems := readStore(t, storage)
		equal(t, "tokens", totalsOf(threads).Tokens, want.Tokens)
		if len(problems) != 1 || problems[0].Kind != "unreadable" || !strings.HasSuffix(problems[0].Message, filepath.Base(file)+": not valid JSON") {
			t.Errorf("problems: %+v", problems)
		}
	}
}

func TestAForkIsNeverBilledForItsCopiesWhileItsFilesArrive(t *testing.T) {
	const copies = 7
	storage := dataFolder(t, "opencode-json-tree") + "/storage"
	for _, file := range must(filepath.Glob(storage + "/session/*/*.json")) {
		check(t, os.Truncate(file, 60))
	}
	// The fork's last two messages are its only calls.
	want := formattest.Expect[expectation](t, "opencode-json-tree").Totals.Calls - 2
	messages := must(filepath.Glob(storage + "/message/" + forkTree + "/*"))
	for kept := copies; kept >= 0; kept-- {
		for _, file := range messages[kept:] {
			check(t, os.RemoveAll(file))
		}
		threads, _ := readStore(t, storage)
		equal(t, "calls", totalsOf(threads).Calls, want)
	}
}

func TestACompactionHasItsKeyBeforeItsPartsArrive(t *testing.T) {
	storage := dataFolder(t, "opencode-json-tree") + "/storage"
	keys := map[transcript.Key]bool{}
	for range 2 {
		for _, thread := range readClean(t, storage) {
			for _, compaction := range thread.Compactions {
				keys[compaction.Key] = true
			}
		}
		check(t, os.RemoveAll(storage+"/part"))
	}
	equal(t, "compactions", len(keys), formattest.Expect[expectation](t, "opencode-json-tree").Totals.Compactions)
}

func TestATreeThatAnEditorSaved(t *testing.T) {
	storage := dataFolder(t, "opencode-json-tree") + "/storage"
	for _, file := range must(filepath.Glob(storage + "/message/" + sourceTree + "/*")) {
		saved := "\uFEFF" + strings.ReplaceAll(string(must(os.ReadFile(file))), "\n", "\r\n")
		check(t, os.WriteFile(file, []byte(saved), 0o600))
	}
	equal(t, "totals", totalsOf(readClean(t, storage)), formattest.Expect[expectation](t, "opencode-json-tree").Totals)
}

func gzipInPlace(t *testing.T, file, banner string) {
	t.Helper()
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	must(w.Write(append([]byte(banner), must(os.ReadFile(file))...)))
	check(t, w.Close())
	check(t, os.WriteFile(file+".gz", packed.Bytes(), 0o600))
	check(t, os.Remove(file))
}

func TestATreeWhoseFilesWereCompressed(t *testing.T) {
	storage := dataFolder(t, "opencode-json-tree") + "/storage"
	for _, file := range must(filepath.Glob(storage + "/*/*/*.json")) {
		gzipInPlace(t, file, "Last login: today\n")
	}
	equal(t, "totals", totalsOf(readClean(t, storage)), formattest.Expect[expectation](t, "opencode-json-tree").Totals)
}

func TestACompressedDatabaseIsToldToBeUnpacked(t *testing.T) {
	path := databaseOf(t, "opencode-v1-fork")
	gzipInPlace(t, path, "")
	problems := must(parse.Load(t.Context(), parse.Options{Paths: []string{path + ".gz"}})).Transcripts[0].Problems
	if len(problems) != 1 || !strings.Contains(problems[0].Message, "uncompressed") {
		t.Errorf("problems: %+v", problems)
	}
}
