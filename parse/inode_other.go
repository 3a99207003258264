//go:build !linux && !darwin

package parse

import "io/fs"

// inodeOf says nothing here, which leaves a change to show in the size, the time or the digest.
func inodeOf(fs.FileInfo) (inode uint64, changed int64) { return 0, 0 }
