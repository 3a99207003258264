package find

import (
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// listsStale is true of a network volume, whose client caches a file's attributes.
func (disk) listsStale(folder string) bool {
	var system unix.Statfs_t
	return unix.Statfs(folder, &system) == nil && system.Flags&unix.MNT_LOCAL == 0
}

// refreshed opens a transcript on a network volume, which makes the client ask the server. It leaves
// a database alone, since closing one would release this process's locks on it.
func refreshed(path string, cached fs.FileInfo) fs.FileInfo {
	if !isPlausible(path, true) || extension(path) == ".db" || !(disk{}).listsStale(path) {
		return cached
	}
	file, err := os.Open(path)
	if err != nil {
		return cached
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil {
		return info
	}
	return cached
}
