//go:build unix

package find

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
	"testing"
)

func TestLinks(t *testing.T) {
	inTree(t, "h/z/real.jsonl", "elsewhere/b.jsonl")
	err := errors.Join(
		os.Symlink("z/real.jsonl", "h/alias.jsonl"), os.Symlink("z", "h/a"), os.Link("h/z/real.jsonl", "h/z/same.jsonl"),
		os.Symlink("..", "h/z/up"), os.Symlink("self", "h/self"),
		os.Symlink("../elsewhere", "h/out"), os.Symlink("absent", "h/dangling.jsonl"),
	)
	if err != nil {
		t.Fatal(err)
	}
	check(t, Query{Paths: []string{"h"}}, "h/dangling.jsonl?", "h/out/b.jsonl", "h/z/real.jsonl")
}

func TestPipesAndDevicesAreReadOnlyByName(t *testing.T) {
	inTree(t, "a.jsonl")
	err := errors.Join(syscall.Mkfifo("pipe.jsonl", 0o600), os.Symlink("pipe.jsonl", "link.jsonl"), os.Symlink(os.DevNull, "null.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	check(t, Query{Paths: []string{"."}}, "a.jsonl")
	check(t, Query{Paths: []string{"pipe.jsonl"}}, "pipe.jsonl!")
}

// locked refuses to list one folder. Permissions would not stop a test that runs as root.
type locked struct {
	fs.FS
	folder string
}

func (l locked) ReadDir(name string) ([]fs.DirEntry, error) {
	if name == l.folder {
		return nil, fs.ErrPermission
	}
	return fs.ReadDir(l.FS, name)
}

func TestUnreadableFolderIsNamed(t *testing.T) {
	inTree(t, "a.jsonl", "private/b.jsonl")
	check(t, Query{FS: locked{os.DirFS("."), "private"}, Paths: []string{"."}}, "a.jsonl", "private?")
}
