//go:build unix

package atomicfile

import (
	"io/fs"
	"os"
	"syscall"
)

// copyPermissions gives file the mode of old and, as far as the user may, its owner and group.
func copyPermissions(file *os.File, old fs.FileInfo) {
	mode := old.Mode().Perm()
	if stat, ok := old.Sys().(*syscall.Stat_t); ok {
		if file.Chown(int(stat.Uid), int(stat.Gid)) != nil && file.Chown(-1, int(stat.Gid)) != nil {
			// The file stays in another group, which must get no more than everyone had.
			mode &= 0o707 | mode<<3
		}
	}
	// Some file systems have no modes. There, or after any other failure, the file stays private.
	_ = file.Chmod(mode)
}
