//go:build !unix

package live

import "io"

// hungUp is always false here: a closed pipe shows only when a write to it fails.
func hungUp(io.Writer) bool { return false }
