package find

import (
	"io/fs"
	"os"

	"golang.org/x/sys/windows"
)

// listsStale is always true here. NTFS keeps a copy of a file's size and times in the folder, and
// updates that copy only when the writer closes the file.
func (disk) listsStale(string) bool { return true }

// refreshed asks the file itself, through a handle that can read nothing and that keeps no agent
// from writing, renaming or deleting the file.
func refreshed(path string, cached fs.FileInfo) fs.FileInfo {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return cached
	}
	const shared = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	handle, err := windows.CreateFile(name, 0, shared, nil, windows.OPEN_EXISTING, 0, 0)
	if err != nil {
		return cached
	}
	file := os.NewFile(uintptr(handle), path)
	defer file.Close()
	if info, err := file.Stat(); err == nil {
		return info
	}
	return cached
}
