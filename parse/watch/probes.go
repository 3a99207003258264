package watch

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/convo/convo/parse"
)

// polledFiles is how many of the most recently changed files are polled where events cannot be relied on.
const polledFiles = 16

// A probe polls some files for a change that no event announces.
type probe struct {
	// source is the path to read again after a change. Without one, it takes a walk to find out
	// what the change means.
	source string
	files  []string
	seen   uint64
}

// changed reports whether the files differ from the last time that it was asked.
func (p *probe) changed() bool {
	before := p.seen
	p.seen = parse.Fingerprint(p.files...)
	return p.seen != before
}

// probesOfPlaces notes the state of the named paths and the roots, which may not exist yet.
func probesOfPlaces(places []string) []probe {
	probes := make([]probe, len(places))
	for i, path := range places {
		probes[i] = probe{files: []string{path}, seen: parse.Fingerprint(path)}
	}
	return probes
}

// probesOfFiles polls every database, and the given number of most recently changed files. The
// latter start without a fingerprint, so the first poll has them looked at once more.
func probesOfFiles(files []parse.File, latest int) []probe {
	var probes []probe
	if latest > 0 {
		slices.SortFunc(files, func(a, b parse.File) int { return b.Modified.Compare(a.Modified) })
	}
	for i, file := range files {
		if len(file.Database) > 0 {
			probes = append(probes, probe{file.Path, file.Database, file.Digest})
		} else if i < latest {
			probes = append(probes, probe{source: file.Path, files: []string{file.Path}})
		}
	}
	return probes
}

// activeFolders lists a store's folder, those in it, and those in them that changed lately. A tree
// may have a folder for each message, which would be too many to listen to.
func activeFolders(store string) []string {
	folders := []string{store}
	for _, child := range subfolders(store, time.Time{}) {
		folders = append(append(folders, child), subfolders(child, time.Now().Add(-24*time.Hour))...)
	}
	return folders
}

func subfolders(dir string, since time.Time) []string {
	// The scan has warned of a folder that cannot be listed.
	entries, _ := os.ReadDir(dir)
	var folders []string
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.IsDir() && info.ModTime().After(since) {
			folders = append(folders, filepath.Join(dir, entry.Name()))
		}
	}
	return folders
}
