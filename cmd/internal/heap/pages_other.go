//go:build !linux

package heap

func suitsHugePages() bool { return false }

func advisePages(_, _ uintptr, _ bool) {}
