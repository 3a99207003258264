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

// SourceName returns the name of a writer's files. It is a valid file name on any system, and
// differs for any other user, machine or place. The place is private, so only its hash is used.
func SourceName(user, machine, place string) string {
	const longest = 60
	readable := strings.Trim(unsafeInName.ReplaceAllString(user+"-"+machine, "-"), "-")
	hash := transcript.KeyOf([]byte(user + "\x00" + machine + "\x00" + place))
	return fmt.Sprintf("%s-%012x", cmp.Or(readable[:min(len(readable), longest)], "convo"), hash.Lo>>16)
}

// Check returns an error if files could not be written under dir. It changes nothing.
func Check(dir string) error {
	existing := filepath.Clean(dir)
	for existing != filepath.Dir(existing) {
		if _, err := os.Lstat(existing); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		existing = filepath.Dir(existing)
	}
	// In a shared folder, a user may have the right to write only to the tables' own folders.
	if calls := filepath.Join(dir, "calls"); isFolder(calls) {
		existing = calls
	}
	if failure, ok := errors.AsType[*fs.PathError](atomicfile.Check(filepath.Join(existing, ".check"))); ok {
		return fmt.Errorf("cannot write tables to the folder %s: %w", dir, failure.Err)
	}
	return nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// A Batch is one run's changes to its source's files. None takes effect until all are prepared.
// In its methods, the day is empty for undated calls.
type Batch struct {
	dir, file string
	drafts    []atomicfile.Draft
	removals  []string
}

// NewBatch begins the changes to the files of a source in dir.
func NewBatch(dir, source string) *Batch { return &Batch{dir: dir, file: source + ".parquet"} }

// Path returns where the source's file of one table and day is.
func (b *Batch) Path(table, day string) string {
	return filepath.Join(b.dir, table, "day="+cmp.Or(day, undated), b.file)
}

// Days lists the days for which the source has a file in a table.
func (b *Batch) Days(table string) ([]string, error) {
	files, err := fs.Glob(os.DirFS(b.dir), table+"/day=*/"+b.file)
	days := make([]string, len(files))
	for i, name := range files {
		days[i] = strings.TrimPrefix(strings.TrimPrefix(filepath.Base(filepath.Dir(name)), "day="), undated)
	}
	return days, err
}

// Get returns the content of the file of one table and day, or nil if there is none.
func (b *Batch) Get(table, day string) ([]byte, error) {
	data, err := os.ReadFile(b.Path(table, day))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

// Put prepares the file of one table and day.
func (b *Batch) Put(table, day string, data []byte) error {
	path := b.Path(table, day)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	draft, err := atomicfile.Prepare(path, 0o666, atomicfile.Bytes(data))
	if err == nil {
		b.drafts = append(b.drafts, draft)
	}
	return err
}

// Remove marks the file of one table and day for removal.
func (b *Batch) Remove(table, day string) { b.removals = append(b.removals, b.Path(table, day)) }

// Len returns how many files have been prepared.
func (b *Batch) Len() int { return len(b.drafts) }

// Commit puts the prepared files in place, and then removes those that were marked.
func (b *Batch) Commit() error {
	for _, draft := range b.drafts {
		if err := draft.Commit(); err != nil {
			return err
		}
	}
	for _, path := range b.removals {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// Discard removes whatever has not been committed.
func (b *Batch) Discard() {
	for _, draft := range b.drafts {
		draft.Discard()
	}
}
