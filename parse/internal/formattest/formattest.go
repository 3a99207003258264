// Package formattest holds what the tests of parsers share.
package formattest

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	json "github.com/goccy/go-json"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/scan"
	"github.com/convo/convo/parse/transcript"
)

// caseDir is a case's folder, as seen from a package in parse/internal.
func caseDir(name string) string { return filepath.Join("..", "..", "..", "testdata", "cases", name) }

// Expect decodes a case's expect.json.
func Expect[T any](tb testing.TB, name string) (expect T) {
	tb.Helper()
	data, err := os.ReadFile(filepath.Join(caseDir(name), "expect.json"))
	if err == nil {
		err = json.Unmarshal(data, &expect)
	}
	if err != nil {
		tb.Fatal(err)
	}
	return expect
}

// Files returns the files under a folder of a case's home that the agent does not ignore, in order.
func Files(tb testing.TB, agent format.Agent, name, folder string) (files [][]byte) {
	tb.Helper()
	home := os.DirFS(filepath.Join(caseDir(name), "home"))
	err := fs.WalkDir(home, folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || agent.Ignores != nil && agent.Ignores(path) {
			return err
		}
		data, err := fs.ReadFile(home, path)
		files = append(files, data)
		return err
	})
	if err != nil || len(files) == 0 {
		tb.Fatalf("%s has no files under %s: %v", name, folder, err)
	}
	return files
}

// Threads reads files with their whole texts. Each must be free of problems.
func Threads(tb testing.TB, agent format.Agent, files ...[]byte) (threads []*transcript.Thread) {
	tb.Helper()
	for _, data := range files {
		read, err := scan.Bytes(agent, format.Source{Path: "-", Detail: true}, data)
		if err != nil {
			tb.Fatal(err)
		}
		if len(read.Problems) > 0 {
			tb.Fatalf("problems: %+v", read.Problems)
		}
		CheckSound(tb, read)
		threads = append(threads, read.Threads...)
	}
	return threads
}

// Fuzz holds a parser to [CheckSound] on any input.
func Fuzz(f *testing.F, agent format.Agent, seeds ...[]byte) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if read, err := scan.Bytes(agent, format.Source{Path: "-", Detail: true}, data); err == nil {
			CheckSound(t, read)
		}
	})
}

// CheckSound fails unless every index points into its thread and every count could be real.
func CheckSound(tb testing.TB, read *transcript.Transcript) {
	tb.Helper()
	within := func(what string, index, lowest int32, count int) {
		tb.Helper()
		if index < lowest || int(index) >= count {
			tb.Fatalf("%s is %d, of %d", what, index, count)
		}
	}
	for _, t := range read.Threads {
		for i := range t.Calls {
			call := &t.Calls[i]
			within("a call's setting", call.Setting, 0, len(t.Settings))
			within("a call's turn", call.Turn, transcript.None, len(t.Turns))
			if err := format.CheckUsage(&call.Usage); err != nil || call.Stated < 0 {
				tb.Fatalf("a call has usage %+v and a stated cost of %v", call.Usage, call.Stated)
			}
		}
		for _, tool := range t.Tools {
			within("a tool's kind", tool.Kind, 0, len(t.Kinds))
			within("a tool's call", tool.Call, transcript.None, len(t.Calls))
			within("a tool's turn", tool.Turn, transcript.None, len(t.Turns))
		}
		for _, spawn := range t.Spawns {
			within("a spawn's tool", spawn.Tool, transcript.None, len(t.Tools))
			within("a spawn's turn", spawn.Turn, transcript.None, len(t.Turns))
		}
		for _, m := range t.Messages {
			within("a message's tool", m.Tool, transcript.None, len(t.Tools))
			within("a message's call", m.Call, transcript.None, len(t.Calls))
			within("a message's turn", m.Turn, transcript.None, len(t.Turns))
		}
	}
}
