package find

import (
	"io/fs"
	"syscall"
)

func (i *Info) addInode(full fs.FileInfo) {
	if stat, ok := full.Sys().(*syscall.Stat_t); ok {
		i.Device, i.Inode, i.Changed = uint64(stat.Dev), stat.Ino, stat.Ctim.Nano() //nolint:unconvert // Dev's type differs between processors.
	}
}

// describe asks the system directly about a regular file or a folder. Going through [fs.DirEntry.Info] would make
// a third of all the garbage of a status line.
func (disk) describe(path string, entry fs.DirEntry) (*Info, error) {
	var stat syscall.Stat_t
	kind := uint32(syscall.S_IFREG)
	if entry.IsDir() {
		kind = syscall.S_IFDIR
	}
	if syscall.Lstat(path, &stat) != nil || stat.Mode&syscall.S_IFMT != kind {
		return InfoOf(entry.Info())
	}
	return &Info{
		Mode: entry.Type() & fs.ModeDir, Size: stat.Size, Modified: stat.Mtim.Nano(), Changed: stat.Ctim.Nano(),
		Device: uint64(stat.Dev), Inode: stat.Ino, //nolint:unconvert // As above.
	}, nil
}
