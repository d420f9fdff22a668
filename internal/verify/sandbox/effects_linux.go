//go:build amd64 || arm64

package sandbox

import (
	"fmt"
	"net/netip"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/makeparallel/makeparallel/internal/verify/overlay"
)

// queries are the ioctl requests that change nothing outside the program. Others can change a file that is only open for reading.
var queries = []uint32{
	unix.TCGETS, unix.TCGETS2, unix.TIOCGWINSZ, unix.TIOCGPGRP, unix.TIOCINQ, unix.FS_IOC_GETFLAGS,
	unix.FICLONE, unix.FICLONERANGE, // they write to a descriptor that is open for writing
	0x5421, 0x5450, 0x5451, // FIONBIO, FIONCLEX, FIOCLEX
}

// otherCall decides about a call that is no file operation. It returns nil if the kernel may carry it out.
func (v *supervisor) otherCall(number int32, o *operands) error {
	stop := func(format string, operands ...any) error {
		return overlay.Unsupported(fmt.Sprintf(format, operands...))
	}
	switch number {
	case unix.SYS_EXECVE:
		path := o.text(0)
		if v.began.IsZero() {
			v.began = time.Now()
			return nil
		}
		return stop("start the command %s", path)
	case unix.SYS_EXECVEAT:
		return stop("start the command %s", o.text(1))

	case unix.SYS_KILL, unix.SYS_TGKILL, unix.SYS_TKILL:
		_, err := os.Stat(fmt.Sprintf("/proc/%d/task/%d", v.pid, o.int(0)))
		if err == nil || number == unix.SYS_KILL && o.int(1) == 0 {
			return nil
		}
		return stop("send a signal to another process")
	case unix.SYS_PIDFD_SEND_SIGNAL:
		info, _ := os.ReadFile(fmt.Sprintf("/proc/%d/fdinfo/%d", v.pid, o.int(0)))
		if o.int(1) == 0 || strings.Contains(string(info), fmt.Sprintf("\nPid:\t%d\n", v.pid)) {
			return nil
		}
		return stop("send a signal to another process")

	case unix.SYS_SOCKET: // a datagram socket can send without connecting
		if o.int(0) == unix.AF_NETLINK || o.int(1)&^(unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK) == unix.SOCK_STREAM {
			return nil
		}
		return stop("use the network")
	case unix.SYS_BIND:
		if name, isFile := socketAddress(o); isFile {
			return stop("create the socket %s", name)
		}
		return nil
	case unix.SYS_CONNECT:
		name, isFile := socketAddress(o)
		if isFile { // the C library tries the sockets of services that may not be installed
			if _, err := v.fs.Stat(overlay.At{Dir: unix.AT_FDCWD, Path: name}); err != nil {
				return err
			}
		}
		return stop("connect to %s", name)

	case unix.SYS_IOCTL:
		if slices.Contains(queries, uint32(o.arguments[1])) {
			return nil
		}
		return stop("make the ioctl request %#x", uint32(o.arguments[1]))
	case unix.SYS_MKNODAT:
		return stop("create the named pipe or device %s", o.text(1))
	case unix.SYS_SETXATTR, unix.SYS_LSETXATTR, unix.SYS_FSETXATTR, unix.SYS_REMOVEXATTR, unix.SYS_LREMOVEXATTR, unix.SYS_FREMOVEXATTR:
		return stop("change a file's extended attributes")
	case unix.SYS_INOTIFY_INIT1:
		return stop("watch files for changes")
	}
	return stop("make the system call number %d", number)
}

// socketAddress reads the address that bind or connect was given.
func socketAddress(o *operands) (name string, isFile bool) {
	var raw unix.RawSockaddrAny
	data := bytesOf(&raw)
	o.read(1, data[:min(max(o.int(2), 0), len(data))])
	port := uint16(data[2])<<8 | uint16(data[3])
	switch raw.Addr.Family {
	case unix.AF_INET:
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte(data[4:])), port).String(), false
	case unix.AF_INET6:
		return netip.AddrPortFrom(netip.AddrFrom16([16]byte(data[8:])), port).String(), false
	case unix.AF_UNIX:
		if data[2] != 0 {
			return unix.ByteSliceToString(data[2:]), true
		}
	}
	return "another process", false
}
