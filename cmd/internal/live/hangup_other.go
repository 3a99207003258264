//go:build !unix

package live

import "io"

// HungUp is always false here: a closed pipe shows only when a write to it fails.
func HungUp(io.Writer) bool { return false }
