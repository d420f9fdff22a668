package sandbox

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_X86_64

var harmlessHere = []uint32{
	unix.SYS_ARCH_PRCTL, unix.SYS_PIPE, unix.SYS_POLL, unix.SYS_SELECT, unix.SYS_EPOLL_CREATE, unix.SYS_EPOLL_WAIT,
	unix.SYS_EVENTFD, unix.SYS_TIME, unix.SYS_ALARM, unix.SYS_PAUSE, unix.SYS_GETPGRP, unix.SYS_FORK, unix.SYS_VFORK,
}

// modernise restates the older calls that only this architecture has. C libraries still make them.
func modernise(number int32, a arguments) (int32, arguments) {
	const cwd, noFollow = 1<<64 + unix.AT_FDCWD, unix.AT_SYMLINK_NOFOLLOW
	switch number {
	case unix.SYS_OPEN:
		return unix.SYS_OPENAT, arguments{cwd, a[0], a[1], a[2]}
	case unix.SYS_CREAT:
		return unix.SYS_OPENAT, arguments{cwd, a[0], unix.O_CREAT | unix.O_WRONLY | unix.O_TRUNC, a[1]}
	case unix.SYS_STAT:
		return unix.SYS_NEWFSTATAT, arguments{cwd, a[0], a[1]}
	case unix.SYS_LSTAT:
		return unix.SYS_NEWFSTATAT, arguments{cwd, a[0], a[1], noFollow}
	case unix.SYS_ACCESS:
		return unix.SYS_FACCESSAT, arguments{cwd, a[0], a[1]}
	case unix.SYS_READLINK:
		return unix.SYS_READLINKAT, arguments{cwd, a[0], a[1], a[2]}
	case unix.SYS_MKDIR:
		return unix.SYS_MKDIRAT, arguments{cwd, a[0], a[1]}
	case unix.SYS_MKNOD:
		return unix.SYS_MKNODAT, arguments{cwd, a[0]}
	case unix.SYS_RMDIR:
		return unix.SYS_UNLINKAT, arguments{cwd, a[0], unix.AT_REMOVEDIR}
	case unix.SYS_UNLINK:
		return unix.SYS_UNLINKAT, arguments{cwd, a[0]}
	case unix.SYS_RENAME:
		return unix.SYS_RENAMEAT, arguments{cwd, a[0], cwd, a[1]}
	case unix.SYS_LINK:
		return unix.SYS_LINKAT, arguments{cwd, a[0], cwd, a[1]}
	case unix.SYS_SYMLINK:
		return unix.SYS_SYMLINKAT, arguments{a[0], cwd, a[1]}
	case unix.SYS_CHMOD:
		return unix.SYS_FCHMODAT, arguments{cwd, a[0], a[1]}
	case unix.SYS_CHOWN:
		return unix.SYS_FCHOWNAT, arguments{cwd, a[0], a[1], a[2]}
	case unix.SYS_LCHOWN:
		return unix.SYS_FCHOWNAT, arguments{cwd, a[0], a[1], a[2], noFollow}
	case unix.SYS_DUP2:
		return unix.SYS_DUP3, arguments{a[0], a[1]}
	}
	return number, a
}
