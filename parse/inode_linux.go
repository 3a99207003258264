package parse

import (
	"io/fs"
	"syscall"
)

// inodeOf returns a file's number and the time of its last change, which no program can set back.
func inodeOf(info fs.FileInfo) (inode uint64, changed int64) {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return stat.Ino, stat.Ctim.Nano()
	}
	return 0, 0
}
