// Generate rewrites the demo's home folder.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"

	"github.com/klauspost/compress/zstd"

	"github.com/convo/convo/cmd/internal/sample"
)

func main() {
	if err := generate("home"); err != nil {
		fmt.Fprintln(os.Stderr, "generate:", err)
		os.Exit(1)
	}
}

func generate(dir string) error {
	if _, err := os.Stat(filepath.Join(filepath.Dir(dir), "demo.go")); err != nil {
		return fmt.Errorf("run this through go generate, in the demo's folder: %w", err)
	}
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	_, err := sample.Demo(compressing(sample.Under(dir)))
	return err
}

// compressing keeps the transcripts small in the binary. The small files beside them stay plain.
func compressing(create sample.Create) sample.Create {
	return func(name string) (io.WriteCloser, error) {
		if path.Ext(name) != ".jsonl" || path.Base(name) == "session_index.jsonl" {
			return create(name)
		}
		file, err := create(name + ".zst")
		if err != nil {
			return nil, err
		}
		encoder, err := zstd.NewWriter(file, zstd.WithEncoderLevel(zstd.SpeedBestCompression), zstd.WithWindowSize(1<<20), zstd.WithEncoderConcurrency(1))
		if err != nil {
			return nil, errors.Join(err, file.Close())
		}
		return compressedFile{encoder, file}, nil
	}
}

type compressedFile struct {
	*zstd.Encoder
	file io.Closer
}

func (c compressedFile) Close() error { return errors.Join(c.Encoder.Close(), c.file.Close()) }
