package find

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

// A cachingDisk lists a folder as it once was, as NTFS and NFS may.
type cachingDisk struct {
	disk
	listing []fs.DirEntry
}

func (d cachingDisk) readDir(string) ([]fs.DirEntry, error) { return d.listing, nil }
func (cachingDisk) listsStale(string) bool                  { return true }

func TestAFileThatIsStillBeingWrittenHasItsPresentSize(t *testing.T) {
	folder := t.TempDir()
	file, err := os.Create(filepath.Join(folder, "s.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	empty, err := file.Stat()
	if err != nil {
		t.Fatal(err)
	}
	if _, err := file.WriteString("{}\n"); err != nil {
		t.Fatal(err)
	}
	for name, in := range map[string]tree{"this disk": disk{}, "a stale listing": cachingDisk{listing: []fs.DirEntry{fs.FileInfoToDirEntry(empty)}}} {
		w := newWalker(nil, in)
		w.visit(t.Context(), w.placeOf(folder, true))
		if sources := w.found.Sources; len(sources) != 1 || sources[0].Size() != 3 {
			t.Errorf("with %s the sources are %v, want one of 3 bytes", name, sources)
		}
	}
}
