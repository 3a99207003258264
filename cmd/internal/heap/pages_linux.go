package heap

import "golang.org/x/sys/unix"

// suitsHugePages is false where address space is rationed, and must not be claimed ahead of need.
func suitsHugePages() bool {
	var limit unix.Rlimit
	return unix.Getrlimit(unix.RLIMIT_AS, &limit) == nil && limit.Cur == unix.RLIM_INFINITY
}

// advisePages only advises, so a system that declines is no fault.
func advisePages(start, size uintptr, huge bool) {
	advice := uintptr(unix.MADV_NOHUGEPAGE)
	if huge {
		advice = unix.MADV_HUGEPAGE
	}
	_, _, _ = unix.Syscall(unix.SYS_MADVISE, start, size, advice)
}
