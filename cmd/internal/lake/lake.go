// Package lake keeps one writer's files in a folder of tables that many machines share.
package lake

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/convo/convo/cmd/internal/atomicfile"
	"github.com/convo/convo/parse/transcript"
)

// undated is the partition that query engines read as a null day.
const undated = "__HIVE_DEFAULT_PARTITION__"

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9-]+`)

// SourceName returns the name of a writer's files. It is safe on any system, and differs for any
// other user, machine or place; only a hash of place is in it.
func SourceName(user, machine, place string) string {
	const longest = 60
	readable := strings.Trim(unsafeInName.ReplaceAllString(user+"-"+machine, "-"), "-")
	hash := transcript.KeyOf([]byte(user + "\x00" + machine + "\x00" + place))
	return fmt.Sprintf("%s-%012x", cmp.Or(readable[:min(len(readable), longest)], "convo"), hash.Lo>>16)
}

// A Batch is one run's files. None appears until all are written.
type Batch struct {
	dir, file string
	drafts    map[string]atomicfile.Draft
}

// NewBatch begins the files of a source in dir.
func NewBatch(dir, source string) *Batch {
	return &Batch{dir: dir, file: source + ".parquet", drafts: map[string]atomicfile.Draft{}}
}

// Add writes the file of one table and day.
func (b *Batch) Add(table, day string, data []byte) error {
	path := filepath.Join(b.dir, table, "day="+cmp.Or(day, undated), b.file)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	draft, err := atomicfile.Prepare(path, 0o666, atomicfile.Bytes(data))
	if err == nil {
		b.drafts[path] = draft
	}
	return err
}

// Len returns how many files have been added.
func (b *Batch) Len() int { return len(b.drafts) }

// Commit puts the files in place, and removes the source's earlier ones for the other days that the
// run covered. The day is empty for undated calls. A batch without files removes nothing.
func (b *Batch) Commit(covered func(day string) bool) error {
	for _, draft := range b.drafts {
		if err := draft.Commit(); err != nil {
			return err
		}
	}
	earlier, err := fs.Glob(os.DirFS(b.dir), "*/day=*/"+b.file)
	for _, name := range earlier {
		path := filepath.Join(b.dir, name)
		day := strings.TrimPrefix(strings.TrimPrefix(filepath.Base(filepath.Dir(path)), "day="), undated)
		if _, written := b.drafts[path]; !written && len(b.drafts) > 0 && covered(day) {
			err = errors.Join(err, os.Remove(path))
		}
	}
	return err
}

// Discard removes whatever has not been committed.
func (b *Batch) Discard() {
	for _, draft := range b.drafts {
		draft.Discard()
	}
}
