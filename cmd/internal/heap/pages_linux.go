package heap

import "golang.org/x/sys/unix"

const hasHugePages = true

// adviseHugePages only advises, so a system that declines is no fault.
func adviseHugePages(memory []byte) { _ = unix.Madvise(memory, unix.MADV_HUGEPAGE) }
