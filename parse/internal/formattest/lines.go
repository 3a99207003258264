package formattest

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/scan"
	"github.com/convo/convo/parse/transcript"
)

// Lines reads records as the file at a path, with their whole texts. They must be free of problems.
func Lines(tb testing.TB, agent format.Agent, path string, lines ...string) []*transcript.Thread {
	tb.Helper()
	data := []byte(strings.Join(lines, "\n") + "\n")
	read, err := scan.Bytes(agent, format.Source{Path: path, Detail: true}, data)
	if err != nil || len(read.Problems) > 0 {
		tb.Fatalf("reading %s: %v, %+v", path, err, read)
	}
	CheckSound(tb, read)
	CheckResuming(tb, agent, path, data)
	return read.Threads
}

// CheckCasesResume holds each file of lines in the cases that match a pattern to [CheckResuming], if
// the agent does not ignore it.
func CheckCasesResume(t *testing.T, agent format.Agent, pattern string) {
	t.Helper()
	cases, checked := os.DirFS(filepath.Dir(CaseDir(pattern))), 0
	homes, _ := fs.Glob(cases, pattern+"/home") // a bad pattern matches nothing, which is reported below
	for _, home := range homes {
		err := fs.WalkDir(cases, home, func(name string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(name, ".jsonl") || agent.Ignores(name) {
				return err
			}
			data, err := fs.ReadFile(cases, name)
			CheckResuming(t, agent, filepath.ToSlash(CaseDir(name)), data)
			checked++
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if checked == 0 {
		t.Fatalf("%s has no files of lines", pattern)
	}
}

// CheckIgnores fails unless a walk of a folder reaches each of the opened files and none of the others.
func CheckIgnores(tb testing.TB, agent format.Agent, folder string, opened, others []string) {
	tb.Helper()
	reaches := func(file string) bool {
		path := folder
		for name := range strings.SplitSeq(file, "/") {
			if path += "/" + name; agent.Ignores(path) {
				return false
			}
		}
		return true
	}
	for _, file := range opened {
		if !reaches(file) {
			tb.Errorf("%s is ignored", file)
		}
	}
	for _, file := range others {
		if reaches(file) {
			tb.Errorf("%s is opened", file)
		}
	}
}
