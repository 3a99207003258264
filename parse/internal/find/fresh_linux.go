package find

import (
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// listsStale is true of file systems that another machine can write to. Their clients cache a
// file's attributes, for up to 60 seconds on NFS (see acregmax in nfs(5)).
func (disk) listsStale(folder string) bool {
	var system unix.Statfs_t
	if unix.Statfs(folder, &system) != nil {
		return false
	}
	switch uint32(system.Type) {
	case unix.NFS_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC, unix.CEPH_SUPER_MAGIC, unix.V9FS_MAGIC, unix.FUSE_SUPER_MAGIC:
		return true
	}
	return false
}

// refreshed has the kernel ask the server, which renews its cache, and then reads that cache.
// Opening the file would do the same, but closing it would release this process's locks on it.
func refreshed(path string, cached fs.FileInfo) fs.FileInfo {
	const wanted = unix.STATX_SIZE | unix.STATX_MTIME | unix.STATX_CTIME
	if unix.Statx(unix.AT_FDCWD, path, unix.AT_STATX_FORCE_SYNC, wanted, new(unix.Statx_t)) != nil {
		return cached
	}
	if info, err := os.Stat(path); err == nil {
		return info
	}
	return cached
}
