//go:build !linux

package heap

func suitsHugePages() bool { return false }

func adviseHugePages(_, _ uintptr) {}
