//go:build unix

package find

import (
	"io/fs"
	"syscall"
)

func inodeOf(info fs.FileInfo) (identity, bool) {
	stat, ok := info.Sys().(*syscall.Stat_t)
	// Some network file systems give every file the number 0.
	if !ok || stat.Ino == 0 {
		return identity{}, false
	}
	return identity{device: uint64(stat.Dev), inode: stat.Ino}, true //nolint:unconvert // Dev's type differs between systems.
}
