//go:build unix

package live

import (
	"io"
	"syscall"

	"golang.org/x/sys/unix"
)

// hungUp reports whether w is a pipe that nobody reads any more, without waiting for a write to fail.
func hungUp(w io.Writer) (closed bool) {
	file, ok := w.(syscall.Conn)
	if !ok {
		return false
	}
	raw, err := file.SyscallConn()
	if err != nil {
		return false
	}
	// Where the question cannot be asked, the next write answers it.
	_ = raw.Control(func(fd uintptr) {
		polled := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLOUT}}
		_, err := unix.Poll(polled, 0)
		closed = err == nil && polled[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0
	})
	return closed
}
