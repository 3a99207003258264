// Package atomicfile writes files that appear whole or not at all.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// A Draft is a finished file that has not taken its name yet.
type Draft struct{ temp, path string }

// Prepare writes a draft beside path, under a hidden name that readers of the folder pass over.
func Prepare(path string, mode fs.FileMode, write func(io.Writer) error) (Draft, error) {
	d := Draft{temp: filepath.Join(filepath.Dir(path), "."+rand.Text()+".tmp"), path: path}
	file, err := os.OpenFile(d.temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return Draft{}, &fs.PathError{Op: "create", Path: path, Err: failure.Err}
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

// Write prepares and commits one file. It follows a link, and writes a device or a pipe directly,
// since renaming would replace those.
func Write(path string, mode fs.FileMode, write func(io.Writer) error) error {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
		if err != nil {
			return err
		}
		return errors.Join(write(file), file.Close())
	}
	d, err := Prepare(path, mode, write)
	if err != nil {
		return err
	}
	return d.Commit()
}

// Bytes returns a write function for data that is at hand.
func Bytes(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}
