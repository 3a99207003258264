//go:build !unix

package atomicfile

import (
	"io/fs"
	"os"
)

// copyPermissions does nothing on Windows, where a new file takes its permissions from its folder.
func copyPermissions(*os.File, fs.FileInfo) {}
