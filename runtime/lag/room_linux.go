package lag

import (
	"io/fs"
	"math"
	"os"
	"syscall"
	"unsafe"
)

// margin is far more than all the queues can hold, and than the script writes elsewhere while they do.
const margin = 1 << 30

// hasRoom reports whether nothing stands in the way of writing to f for a while: it is open for that, and has neither a
// limit on its size, nor a quota, nor a disk that is nearly full. A pipe fails when its reader goes, which no row decides.
func hasRoom(f *os.File) (ok bool) {
	info, statErr := f.Stat()
	raw, err := f.SyscallConn()
	if statErr != nil || err != nil || !info.Mode().IsRegular() && info.Mode()&fs.ModeNamedPipe == 0 {
		return false
	} else if _, err := f.Write(nil); err != nil || !info.Mode().IsRegular() {
		return err == nil
	}
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit) != nil || limit.Cur < math.MaxInt64 {
		return false
	}
	err = raw.Control(func(fd uintptr) {
		var disk syscall.Statfs_t
		ok = syscall.Fstatfs(int(fd), &disk) == nil && disk.Bavail*uint64(disk.Bsize) > margin && !hasQuotas(fd)
	})
	return ok && err == nil
}

// hasQuotas reports whether the file system of fd is known to keep quotas, for users, groups or projects.
func hasQuotas(fd uintptr) bool {
	const quotactlFD, getFormat, kinds = 443, 0x800004, 3
	for kind := range uintptr(kinds) {
		var format uint32
		if _, _, errno := syscall.Syscall6(quotactlFD, fd, getFormat<<8|kind, 0, uintptr(unsafe.Pointer(&format)), 0, 0); errno == 0 {
			return true
		}
	}
	return false
}
