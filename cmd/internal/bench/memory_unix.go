//go:build unix

package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"syscall"
)

// forgetOwnPeak resets this process's peak memory, from which a child's count starts on Linux.
// Where that fails a small peak reads too high, never too low.
func forgetOwnPeak() {
	debug.FreeOSMemory()
	if runtime.GOOS == "linux" {
		_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
	}
}

func peakMemory(state *os.ProcessState) float64 {
	usage, ok := state.SysUsage().(*syscall.Rusage)
	switch {
	case !ok:
		return 0
	case runtime.GOOS == "darwin":
		return float64(usage.Maxrss)
	default:
		return float64(usage.Maxrss) * 1024
	}
}
