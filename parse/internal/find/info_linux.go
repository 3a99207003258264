package find

import (
	"io/fs"
	"syscall"

	"golang.org/x/sys/unix"
)

func (i *Info) addInode(full fs.FileInfo) {
	if stat, ok := full.Sys().(*syscall.Stat_t); ok {
		i.Device, i.Inode, i.Changed = uint64(stat.Dev), stat.Ino, stat.Ctim.Nano() //nolint:unconvert // Dev's type differs between processors.
	}
}

// An openFolder is the descriptor of a folder. With it, the system need not follow the whole path to
// each entry. It is [unix.AT_FDCWD] for a folder that is not open.
type openFolder int

func (disk) inside(folder string, entries int) inside {
	const worthOpening = 8
	if entries >= worthOpening {
		if descriptor, err := unix.Open(folder, unix.O_PATH|unix.O_DIRECTORY|unix.O_CLOEXEC, 0); err == nil {
			return openFolder(descriptor)
		}
	}
	return openFolder(unix.AT_FDCWD)
}

func (f openFolder) close() {
	if f != unix.AT_FDCWD {
		_ = unix.Close(int(f)) // Nothing was written.
	}
}

// describe asks the system directly about a regular file or a folder. Going through [fs.DirEntry.Info]
// would make a third of all the garbage of a status line.
func (f openFolder) describe(path string, entry fs.DirEntry) (*Info, error) {
	if f != unix.AT_FDCWD {
		path = entry.Name()
	}
	var stat unix.Stat_t
	kind := uint32(unix.S_IFREG)
	if entry.IsDir() {
		kind = unix.S_IFDIR
	}
	if unix.Fstatat(int(f), path, &stat, unix.AT_SYMLINK_NOFOLLOW) != nil || stat.Mode&unix.S_IFMT != kind {
		return InfoOf(entry.Info())
	}
	return &Info{
		Mode: entry.Type() & fs.ModeDir, Size: stat.Size, Modified: stat.Mtim.Nano(), Changed: stat.Ctim.Nano(),
		Device: uint64(stat.Dev), Inode: stat.Ino, //nolint:unconvert // As above.
	}, nil
}
