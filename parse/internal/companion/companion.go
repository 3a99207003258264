// Package companion serves formats whose parser also reads files that lie beside the source, and that
// the agent may change after it.
package companion

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/scan"
	"github.com/convo/convo/parse/transcript"
)

// Formats returns a format of records, preceded by one that reads the same sources again whenever one
// of their companions changes. companions returns nil for a path that has none, such as standard input.
func Formats(records format.Format, companions func(path string) []string) []format.Format {
	watched := records
	watched.Name, watched.Records, watched.Store = records.Name+"-folder", nil, store{records, companions}
	if records.Dialect != "" {
		watched.Dialect += "-folder"
	}
	watched.Recognises = func(p format.Probe) bool {
		return !p.IsDir && companions(p.Path) != nil && records.Recognises(p) && isFile(p.Path)
	}
	return []format.Format{watched, records}
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// A store has one part: the source with its companions.
type store struct {
	records    format.Format
	companions func(path string) []string
}

func (s store) Files(path string) []string { return append(s.companions(path), path) }

func (s store) Read(ctx context.Context, src format.Source, want func(part, token string) bool, yield func(*transcript.Transcript)) error {
	const part = "session"
	var token []byte
	for _, path := range s.Files(src.Path) {
		if info, err := os.Stat(path); err == nil {
			token = fmt.Appendln(token, path, info.Size(), info.ModTime().UnixNano())
		}
	}
	if !want(part, string(token)) {
		return nil
	}
	file, err := os.Open(src.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	res, err := scan.New([]format.Agent{{Formats: []format.Format{s.records}}}, 1).Read(ctx, src, file)
	if err == nil {
		res.Transcript.Part = part
		yield(res.Transcript)
	}
	return err
}

var errNotRegular = errors.New("not a regular file")

// Decode fills a value from a companion, and reports whether it did. It warns of one that is there and
// cannot be read. The warning names it by what, since the path is that of the source.
func Decode[T any](path, what string, value *T, into *transcript.Transcript) bool {
	var decoded T
	data, err := load(path)
	if err == nil {
		err = format.Unmarshal(data, &decoded)
	}
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	if err == nil {
		*value = decoded
	} else if !errors.Is(err, fs.ErrNotExist) {
		into.Warn(format.Unreadable, what+" beside it cannot be read: "+err.Error(), 0)
	}
	return err == nil
}

func load(path string) ([]byte, error) {
	// Opening a named pipe would wait for ever.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, cmp.Or(err, errNotRegular)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return scan.Document(file)
}
