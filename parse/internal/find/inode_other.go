//go:build !unix

package find

import "io/fs"

func inodeOf(fs.FileInfo) (identity, bool) { return identity{}, false }
