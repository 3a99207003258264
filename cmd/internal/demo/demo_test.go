package demo_test

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/convo/convo/cmd/internal/demo"
	"github.com/convo/convo/cmd/internal/sample"
)

// contents returns each file by its name, with compression undone, and the size of all as stored.
func contents(t *testing.T, home fs.FS) (files map[string][]byte, size int) {
	t.Helper()
	decoder, err := zstd.NewReader(nil)
	if err != nil {
		t.Fatal(err)
	}
	defer decoder.Close()
	files = map[string][]byte{}
	err = fs.WalkDir(home, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(home, path)
		size += len(data)
		name, compressed := strings.CutSuffix(path, ".zst")
		if compressed && err == nil {
			data, err = decoder.DecodeAll(data, nil)
		}
		files[name] = data
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files, size
}

func TestEmbeddedHomeIsTheGeneratorsAndSmall(t *testing.T) {
	dir := t.TempDir()
	if _, err := sample.Demo(sample.Under(dir)); err != nil {
		t.Fatal(err)
	}
	want, _ := contents(t, os.DirFS(dir))
	got, size := contents(t, demo.FS())
	if !maps.EqualFunc(got, want, bytes.Equal) {
		t.Error("the embedded files are out of date: run go generate ./cmd/internal/demo")
	}
	if size > 400_000 {
		t.Errorf("the demo adds %d bytes to the program", size)
	}
}
