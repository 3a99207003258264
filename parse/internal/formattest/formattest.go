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

// CaseDir returns the folder of a case, for the tests of a package at any depth.
func CaseDir(name string) string {
	const deepest = 8
	cases := filepath.Join("testdata", "cases")
	for range deepest {
		if _, err := os.Stat(cases); err == nil {
			break
		}
		cases = filepath.Join("..", cases)
	}
	return filepath.Join(cases, name)
}

// Expect decodes a case's expect.json.
func Expect[T any](tb testing.TB, name string) (expect T) {
	tb.Helper()
	data, err := os.ReadFile(filepath.Join(CaseDir(name), "expect.json"))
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
	home := os.DirFS(filepath.Join(CaseDir(name), "home"))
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

// CheckSound fails unless every thread is valid and every count could be real.
func CheckSound(tb testing.TB, read *transcript.Transcript) {
	tb.Helper()
	for _, t := range read.Threads {
		if err := t.Validate(); err != nil {
			tb.Fatal(err)
		}
		for i := range t.Calls {
			if err := format.CheckUsage(&t.Calls[i].Usage); err != nil {
				tb.Fatal(err)
			}
		}
	}
}
