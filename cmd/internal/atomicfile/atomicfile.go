// Package atomicfile writes files that appear whole or not at all.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A Draft is a finished file that has not taken its name yet.
type Draft struct{ temp, path string }

// Prepare writes a draft beside path, under a hidden name that readers of the folder pass over.
// A new file gets mode, less the umask. One that replaces another keeps that one's mode and group.
func Prepare(path string, mode fs.FileMode, write func(io.Writer) error) (Draft, error) {
	old, err := os.Stat(path)
	replaces := err == nil
	if replaces {
		// Nobody else may open the draft before it has the old file's permissions.
		mode = 0o600
	}
	d := Draft{temp: filepath.Join(filepath.Dir(path), "."+rand.Text()+".tmp"), path: path}
	file, err := os.OpenFile(d.temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return Draft{}, &fs.PathError{Op: "create", Path: path, Err: failure.Err}
	}
	if replaces {
		copyPermissions(file, old)
	}
	if err := errors.Join(write(file), file.Sync(), file.Close()); err != nil {
		d.Discard()
		return Draft{}, err
	}
	return d, nil
}

// Commit puts the draft in place of whatever has its name.
func (d Draft) Commit() error {
	defer d.Discard()
	return os.Rename(d.temp, d.path)
}

// Discard removes the draft, if it is still there.
func (d Draft) Discard() { _ = os.Remove(d.temp) }

// Write prepares and commits the file that path leads to, and leaves any link in place. It writes
// a device or a pipe directly, since renaming would replace those.
func Write(path string, mode fs.FileMode, write func(io.Writer) error) error {
	if isStream(path) {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, mode)
		if err != nil {
			return err
		}
		return errors.Join(write(file), file.Close())
	}
	d, err := Prepare(Target(path), mode, write)
	if err != nil {
		return err
	}
	return d.Commit()
}

// Check returns the error that [Write] would meet for want of a folder or of permission. It changes nothing.
func Check(path string) error {
	info, err := os.Stat(path)
	switch {
	case err == nil && info.IsDir():
		return &fs.PathError{Op: "create", Path: path, Err: errors.New("is a folder")}
	case isStream(path):
		return nil
	case !errors.Is(err, fs.ErrNotExist):
		// A rename would replace even a file that its owner has made read-only.
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		file.Close()
	}
	d, err := Prepare(Target(path), 0o600, Bytes(nil))
	if err == nil {
		d.Discard()
	}
	return err
}

// isStream reports whether path is a device, a pipe, or a name for a file that is already open.
func isStream(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	isOpen := path == "/dev/stdout" || path == "/dev/stderr" || strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/")
	return isOpen || !info.Mode().IsRegular()
}

// Target returns the file that path leads to through symbolic links. That file need not exist.
func Target(path string) string {
	const mostLinks = 40
	for range mostLinks {
		dir, name := filepath.Split(path)
		dir, err := filepath.EvalSymlinks(dir + ".")
		if err != nil {
			break
		}
		link, err := os.Readlink(filepath.Join(dir, name))
		if err != nil {
			return filepath.Join(dir, name)
		}
		if path = link; !filepath.IsAbs(link) {
			path = dir + string(filepath.Separator) + link
		}
	}
	return path
}

// Bytes returns a write function for data that is at hand.
func Bytes(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}
