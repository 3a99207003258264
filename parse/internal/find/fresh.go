package find

import "os"

// Stat is [os.Stat] with a file's size and times as they are now. Some file systems answer an
// ordinary stat, or a folder's listing, from a cache, and a file that has grown then looks unchanged.
func Stat(path string) (*Info, error) {
	info, err := os.Stat(path)
	if err == nil && info.Mode().IsRegular() {
		info = refreshed(path, info)
	}
	return InfoOf(info, err)
}

// listsStale reports whether a folder's listing may give old sizes and times. It asks the system
// once for each device, so a walk of a local disk pays next to nothing for it.
func (w *walker) listsStale(path string, folder *Info) bool {
	w.staleMu.Lock()
	defer w.staleMu.Unlock()
	stale, known := w.staleDevices[folder.Device]
	if !known {
		stale = w.tree.listsStale(path)
		w.staleDevices[folder.Device] = stale
	}
	return stale
}
