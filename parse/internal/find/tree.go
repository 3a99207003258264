package find

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/convo/convo/parse/transcript"
)

// A tree is the disk or an [fs.FS], which spell paths differently.
type tree interface {
	stat(name string) (*Info, error)
	// inside returns a way to ask about so many entries of a folder. It must be closed.
	inside(folder string, entries int) inside
	// readDir returns entries sorted by name.
	readDir(name string) ([]fs.DirEntry, error)
	// listsStale reports whether the entries of a folder may have old sizes and times.
	listsStale(folder string) bool
	// prefix returns what stands before the name of anything in a folder.
	prefix(folder string) string
	abs(name string) string
	// resolve returns the same path for every way to a file.
	resolve(name string) string
}

// An identity is the same for every way to one file.
type identity transcript.Key

// identify goes by the path where the system gives no inode. Some network file systems give every
// file the number 0. info is nil for a file that cannot be looked at.
func identify(in tree, path string, info *Info) identity {
	switch {
	case info == nil:
		path = in.abs(path)
	case info.Inode == 0:
		path = in.resolve(path)
	default:
		return identity{Hi: info.Device, Lo: info.Inode}
	}
	return identity(transcript.KeyOf([]byte(path)))
}

func treeOf(fsys fs.FS) tree {
	if fsys == nil {
		return disk{}
	}
	return virtual{fsys}
}

// Open opens the source's file in fsys or, if that is nil, on the disk.
func (s *Source) Open(fsys fs.FS) (fs.File, error) {
	if fsys == nil {
		return os.Open(s.Path)
	}
	return fsys.Open(path.Clean(filepath.ToSlash(s.Path)))
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

type disk struct{}

func (disk) stat(name string) (*Info, error)            { return Stat(name) }
func (disk) readDir(name string) ([]fs.DirEntry, error) { return os.ReadDir(name) }

// prefix does not clean the path, which would change the meaning of ".." after a link.
func (disk) prefix(folder string) string {
	switch {
	case folder == ".":
		return ""
	case os.IsPathSeparator(folder[len(folder)-1]):
		return folder
	}
	return folder + string(filepath.Separator)
}

func (disk) abs(name string) string {
	if abs, err := filepath.Abs(name); err == nil {
		return abs
	}
	return name
}

func (d disk) resolve(name string) string {
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		name = resolved
	}
	return d.abs(name)
}

type virtual struct{ fs.FS }

func (v virtual) stat(name string) (*Info, error)            { return InfoOf(fs.Stat(v.FS, v.abs(name))) }
func (v virtual) readDir(name string) ([]fs.DirEntry, error) { return fs.ReadDir(v.FS, v.abs(name)) }
func (v virtual) prefix(folder string) string                { return strings.TrimPrefix(v.abs(folder)+"/", "./") }
func (virtual) listsStale(string) bool                       { return false }
func (virtual) abs(name string) string                       { return path.Clean(filepath.ToSlash(name)) }

func (v virtual) resolve(name string) string { return v.abs(name) }

func (virtual) inside(string, int) inside { return listed{} }

// An inside asks about the entries of one folder.
type inside interface {
	// describe is stat for an entry, which is at path.
	describe(path string, entry fs.DirEntry) (*Info, error)
	close()
}

// listed asks the entries themselves.
type listed struct{}

func (listed) describe(_ string, entry fs.DirEntry) (*Info, error) { return InfoOf(entry.Info()) }
func (listed) close()                                              {}
