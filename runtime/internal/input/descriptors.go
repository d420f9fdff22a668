//go:build linux || darwin

package input

import (
	"io/fs"
	"os"
	"strconv"
	"syscall"
)

// A descriptor is one of the process's open files.
type descriptor struct {
	number uintptr
	stat   syscall.Stat_t
}

// openToRead lists the descriptors that the process could read from, apart from standard output and error.
func openToRead() (open []descriptor, known bool) {
	dir, err := os.Open("/dev/fd")
	if err != nil {
		return nil, false
	}
	defer dir.Close()
	names, err := dir.Readdirnames(0)
	for _, name := range names {
		n, _ := strconv.Atoi(name)
		d := descriptor{number: uintptr(n)}
		flags, _, _ := syscall.Syscall(syscall.SYS_FCNTL, d.number, syscall.F_GETFL, 0)
		if n != syscall.Stdout && n != syscall.Stderr && flags&syscall.O_ACCMODE != syscall.O_WRONLY && syscall.Fstat(n, &d.stat) == nil {
			open = append(open, d)
		}
	}
	return open, err == nil
}

// shares reports whether d is another opening of f's file, which info describes.
func (d descriptor) shares(f *os.File, info fs.FileInfo) bool {
	stat, own := info.Sys().(*syscall.Stat_t), false
	if d.stat.Dev != stat.Dev || d.stat.Ino != stat.Ino {
		return false
	}
	if conn, err := f.SyscallConn(); err == nil { // Fd would change how a pipe is polled.
		conn.Control(func(number uintptr) { own = number == d.number })
	}
	return !own
}
