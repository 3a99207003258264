package heap

import "golang.org/x/sys/unix"

// suitsHugePages is false where address space is rationed, and must not be claimed ahead of need.
func suitsHugePages() bool {
	var limit unix.Rlimit
	return unix.Getrlimit(unix.RLIMIT_AS, &limit) == nil && limit.Cur == unix.RLIM_INFINITY
}

// adviseHugePages only advises, so a system that declines is no fault.
func adviseHugePages(start, size uintptr) {
	_, _, _ = unix.Syscall(unix.SYS_MADVISE, start, size, unix.MADV_HUGEPAGE)
}
