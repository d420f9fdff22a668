package outlet

import (
	"io"
	"os"
	"strconv"
	"syscall"
)

// with reports whether a file is open and use succeeds on its descriptor.
func with(f *os.File, use func(fd int) bool) (ok bool) {
	if conn, err := f.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { ok = use(int(fd)) }) // A closed file is not ok.
	}
	return ok
}

// atEnd returns the offset of a regular file that is being written at its end, and its file system's size for a write. It
// reports false for any other, and for one that is appended to, where a range cannot be claimed against other writers.
func atEnd(f *os.File) (at, stripe int64, ok bool) {
	ok = with(f, func(fd int) bool {
		var info syscall.Stat_t
		flags, _, errno := syscall.Syscall(syscall.SYS_FCNTL, uintptr(fd), syscall.F_GETFL, 0)
		if errno != 0 || flags&(syscall.O_APPEND|syscall.O_DIRECT|syscall.O_SYNC) != 0 || syscall.Fstat(fd, &info) != nil || info.Mode&syscall.S_IFMT != syscall.S_IFREG {
			return false
		}
		var err error
		at, err = syscall.Seek(fd, 0, io.SeekCurrent)
		stripe = max(int64(info.Blksize), int64(os.Getpagesize()))
		return err == nil && at >= info.Size
	})
	return at, stripe, ok
}

// reserve reports whether writing a range can no longer fail for want of space, or for a limit on the file's size.
func reserve(f *os.File, at, size int64) bool {
	const keepSize = 1
	var limit syscall.Rlimit
	return syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit) == nil && uint64(at+size) <= limit.Cur &&
		with(f, func(fd int) bool { return syscall.Fallocate(fd, keepSize, at, size) == nil })
}

// publish reports whether other hosts will see what has been written. NFS sends that when any descriptor of the file is closed.
func publish(f *os.File) bool {
	return with(f, func(fd int) bool {
		copied, err := syscall.Dup(fd)
		return err == nil && syscall.Close(copied) == nil
	})
}

// readBack returns what it can of a range of a file that may be open only for writing.
func readBack(f *os.File, at int64, size int) (data []byte) {
	with(f, func(fd int) bool {
		again, err := os.Open("/proc/self/fd/" + strconv.Itoa(fd))
		if err == nil {
			defer again.Close()
			data = make([]byte, size)
			n, _ := again.ReadAt(data, at) // The caller compares what there is.
			data = data[:n]
		}
		return true
	})
	return data
}
