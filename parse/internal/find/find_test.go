package find

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/convo/convo/parse/internal/format"
)

// inTree makes the files in a new working directory.
func inTree(t *testing.T, names ...string) {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, filesNamed(names...)); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
}

func filesNamed(names ...string) fs.FS {
	files := fstest.MapFS{}
	for _, name := range names {
		files[name] = &fstest.MapFile{Data: []byte("{}\n")}
	}
	return files
}

// check compares the sources with paths, marked by "!" if named and "?" if unreadable.
func check(t *testing.T, q Query, want ...string) {
	t.Helper()
	found, err := Sources(t.Context(), q)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, s := range found.Sources {
		path := filepath.ToSlash(s.Path)
		if s.Named {
			path += "!"
		}
		if s.Err != nil {
			path += "?"
		}
		got = append(got, path)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWalkOpensOnlyPlausibleNames(t *testing.T) {
	inTree(t, "h/a.jsonl", "h/._a.jsonl", "h/B.JSON", "h/c.jsonl.gz", "h/d.db", "h/d.db-wal", "h/e.go", "h/f.tar.gz",
		"h/run.log", "h/.git/x.json", "h/node_modules/x.json", "h/мой проект/日本.ndjson")
	check(t, Query{Roots: []string{"h"}}, "h/B.JSON", "h/a.jsonl", "h/c.jsonl.gz", "h/d.db", "h/мой проект/日本.ndjson")
	check(t, Query{Paths: []string{"h/"}}, "h/B.JSON", "h/a.jsonl", "h/c.jsonl.gz", "h/d.db", "h/run.log", "h/мой проект/日本.ndjson")
	check(t, Query{Paths: []string{"h/e.go"}}, "h/e.go!")
}

func TestEachFileIsListedOnce(t *testing.T) {
	inTree(t, "h/a.jsonl", "h/sub/b.jsonl")
	check(t, Query{Paths: []string{"h", "h/sub", "-", "h/a.jsonl", "./h/a.jsonl", "-"}}, "-!", "h/a.jsonl!", "h/sub/b.jsonl")
}

func TestPlainFileHidesItsPackedTwin(t *testing.T) {
	inTree(t, "a.jsonl", "a.jsonl.zst", "b.jsonl.zst", "c.jsonl", "c.jsonl.zst")
	if err := os.Truncate("c.jsonl", 0); err != nil {
		t.Fatal(err)
	}
	check(t, Query{Paths: []string{"."}}, "a.jsonl", "b.jsonl.zst", "c.jsonl", "c.jsonl.zst")
}

func TestOnlyNamedPathsMustExist(t *testing.T) {
	inTree(t, "a.jsonl")
	check(t, Query{Roots: []string{"absent", "a.jsonl/under", "a.jsonl"}}, "a.jsonl")
	for _, path := range []string{"absent", ""} {
		if _, err := Sources(t.Context(), Query{Paths: []string{path}}); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), path) {
			t.Errorf("%q: got %v", path, err)
		}
	}
}

type treeStore struct{ format.Store }

func TestAgentsSteerTheWalk(t *testing.T) {
	inTree(t, "h/a.jsonl", "h/auth.json", "h/spill/b.jsonl", "h/storage/c.json")
	agents := []format.Agent{{
		Ignores: func(path string) bool {
			return strings.HasSuffix(path, "/h/auth.json") || strings.HasSuffix(path, "/h/spill")
		},
		Formats: []format.Format{{
			Store:      treeStore{},
			Recognises: func(p format.Probe) bool { return p.IsDir && strings.HasSuffix(p.Path, "/storage") },
		}},
	}}
	check(t, Query{Agents: agents, Paths: []string{"h"}}, "h/a.jsonl", "h/storage")
	check(t, Query{Agents: agents, Paths: []string{"h/spill"}}, "h/spill/b.jsonl")
}

func TestFS(t *testing.T) {
	files := filesNamed(".agent/a.jsonl", "b.jsonl.zst", "c.md")
	check(t, Query{FS: files, Paths: []string{".", "./.agent/"}}, ".agent/a.jsonl", "b.jsonl.zst")
}

func TestRootsAreListedOnce(t *testing.T) {
	agent := format.Agent{Roots: func(home format.Home) []string { return []string{home.Dir + "/a", ""} }}
	if got := Roots([]format.Agent{agent, {}, agent}, format.Home{Dir: "home"}); !slices.Equal(got, []string{"home/a"}) {
		t.Errorf("got %q", got)
	}
}

func TestNamesThatLookAlikeAreEachJudged(t *testing.T) {
	const first, second = "h/0a1b2c3d-0000-4000-8000-00000000000a", "h/0a1b2c3d-0000-4000-8000-00000000000b"
	inTree(t, first+".kept.json", first+".temp.json", second+".kept.json", second+".temp.json", "h/s/1.json", "h/s/2.json")
	agent := format.Agent{Ignores: func(path string) bool {
		return strings.HasSuffix(path, ".temp.json") || strings.HasSuffix(path, "/2.json")
	}}
	check(t, Query{Agents: []format.Agent{agent}, Roots: []string{"h"}}, first+".kept.json", second+".kept.json", "h/s/1.json")
}
