package find

import (
	"io/fs"
	"os"
)

// Stat is [os.Stat] with a file's size and times as they are now. Some file systems answer an
// ordinary stat, or a folder's listing, from a cache, and a file that has grown then looks unchanged.
func Stat(path string) (fs.FileInfo, error) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return info, err
	}
	return refreshed(path, info), nil
}

// listsStale reports whether a folder's listing may give old sizes and times. It asks the system
// once for each device, so a walk of a local disk pays next to nothing for it.
func (w *walker) listsStale(path string, folder fs.FileInfo) bool {
	id, _ := inodeOf(folder)
	w.staleMu.Lock()
	defer w.staleMu.Unlock()
	stale, known := w.staleDevices[id.device]
	if !known {
		stale = w.tree.listsStale(path)
		w.staleDevices[id.device] = stale
	}
	return stale
}
