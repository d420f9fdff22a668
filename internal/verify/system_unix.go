//go:build linux || darwin || freebsd || netbsd || openbsd

package verify

import (
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// tryLock takes a lock that lasts until f is closed or this process ends.
func tryLock(f *os.File) bool { return unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB) == nil }

// inherited returns the descriptor fd if this process was started with it, and otherwise nil. Go opens its own close-on-exec.
func inherited(fd int) *os.File {
	if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); err != nil || flags&unix.FD_CLOEXEC != 0 {
		return nil
	}
	return os.NewFile(uintptr(fd), "/dev/fd/"+strconv.Itoa(fd))
}
