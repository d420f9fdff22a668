//go:build amd64 || arm64

package sandbox

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"os"

	"golang.org/x/sys/unix"

	"github.com/makeparallel/makeparallel/internal/verify/overlay"
)

var proceed = reply{proceed: true}

// carryOut does what the current call asks, or says why it cannot.
func (v *supervisor) carryOut() (reply, error) {
	c := v.current.call
	if c.architecture != auditArch {
		return reply{}, overlay.Unsupported("make a system call of another architecture; unset GOARCH")
	}
	number, arguments := modernise(c.number, c.arguments)
	o := &operands{arguments: arguments, thread: int(v.current.thread)}
	r, err := v.fileCall(number, o)
	return r, cmp.Or(o.err, err)
}

// fileCall serves the calls on files, and passes the rest to otherCall.
func (v *supervisor) fileCall(number int32, o *operands) (reply, error) {
	const noFollow = unix.AT_SYMLINK_NOFOLLOW
	fs, none := v.fs, reply{}
	switch number {
	case unix.SYS_OPENAT:
		fd, err := fs.Open(o.at(0, 0), o.int(2), uint32(o.int(3)))
		return reply{value: fd, donate: true, closeOnExec: o.int(2)&unix.O_CLOEXEC != 0}, err
	case unix.SYS_OPENAT2, unix.SYS_QUOTACTL_FD: // their callers are ready for a kernel that lacks them
		return none, unix.ENOSYS
	case unix.SYS_TRUNCATE:
		return none, fs.Truncate(o.path(0, 0), int64(o.arguments[1]))

	case unix.SYS_NEWFSTATAT:
		return none, v.stat(o, o.at(0, o.int(3)), 2)
	case unix.SYS_FSTAT:
		return none, v.stat(o, o.descriptor(0), 1)
	case unix.SYS_STATX:
		st, err := fs.Stat(o.at(0, o.int(2)))
		if err != nil {
			return none, err
		}
		return none, o.write(4, bytesOf(&st))
	case unix.SYS_FACCESSAT:
		return none, fs.Access(o.at(0, 0), uint32(o.int(2)))
	case unix.SYS_FACCESSAT2:
		return none, fs.Access(o.at(0, o.int(3)), uint32(o.int(2)))
	case unix.SYS_READLINKAT:
		target, err := fs.Readlink(o.at(0, 0))
		target = target[:min(len(target), max(o.int(3), 0))]
		return reply{value: len(target)}, cmp.Or(err, o.write(2, []byte(target)))
	case unix.SYS_STATFS:
		var system unix.Statfs_t
		origin, _, err := fs.Origin(o.path(0, 0))
		if err = cmp.Or(err, unix.Statfs(origin, &system)); err != nil {
			return none, err
		}
		return none, o.write(1, bytesOf(&system))
	case unix.SYS_GETXATTR, unix.SYS_LGETXATTR, unix.SYS_LISTXATTR, unix.SYS_LLISTXATTR:
		return v.attributes(number, o)

	case unix.SYS_MKDIRAT:
		return none, fs.Mkdir(o.at(0, 0), uint32(o.int(2)))
	case unix.SYS_SYMLINKAT:
		return none, fs.Symlink(o.text(0), o.at(1, 0))
	case unix.SYS_LINKAT:
		flags := o.int(4) & unix.AT_EMPTY_PATH
		if o.int(4)&unix.AT_SYMLINK_FOLLOW == 0 {
			flags |= noFollow
		}
		return none, fs.Link(o.at(0, flags), o.at(2, 0))
	case unix.SYS_UNLINKAT:
		return none, fs.Remove(o.at(0, 0), o.int(2)&unix.AT_REMOVEDIR != 0)
	case unix.SYS_RENAMEAT:
		return none, fs.Rename(o.at(0, 0), o.at(2, 0), 0)
	case unix.SYS_RENAMEAT2:
		return none, fs.Rename(o.at(0, 0), o.at(2, 0), o.int(4))

	case unix.SYS_FCHMOD:
		return none, fs.Chmod(o.descriptor(0), uint32(o.int(1)))
	case unix.SYS_FCHMODAT:
		return none, fs.Chmod(o.at(0, 0), uint32(o.int(2)))
	case unix.SYS_FCHMODAT2:
		return none, fs.Chmod(o.at(0, o.int(3)), uint32(o.int(2)))
	case unix.SYS_FCHOWN:
		return none, fs.Chown(o.descriptor(0), o.int(1), o.int(2))
	case unix.SYS_FCHOWNAT:
		return none, fs.Chown(o.at(0, o.int(4)), o.int(2), o.int(3))
	case unix.SYS_UTIMENSAT:
		times := [2]unix.Timespec{{Nsec: unix.UTIME_NOW}, {Nsec: unix.UTIME_NOW}}
		if o.arguments[2] != 0 {
			o.read(2, bytesOf(&times))
		}
		if o.arguments[1] == 0 && o.err == nil {
			return none, fs.Utimes(o.descriptor(0), times)
		}
		return none, fs.Utimes(o.at(0, o.int(3)), times)
	case unix.SYS_UMASK:
		fs.Umask = uint32(o.int(0)) & 0o777
		return proceed, nil

	case unix.SYS_CHDIR:
		return none, fs.Chdir(o.path(0, 0))
	case unix.SYS_FCHDIR:
		return none, fs.Chdir(o.descriptor(0))
	case unix.SYS_GETCWD:
		dir, err := fs.Getwd()
		if err != nil || uint64(len(dir)) >= o.arguments[1] {
			return none, cmp.Or[error](err, unix.ERANGE)
		}
		return reply{value: len(dir) + 1}, o.write(0, []byte(dir+"\x00"))

	case unix.SYS_GETDENTS64:
		return v.readDir(o)
	case unix.SYS_LSEEK:
		delete(v.listings, o.int(0))
		return proceed, nil
	case unix.SYS_DUP3:
		delete(v.listings, o.int(1))
		return proceed, nil
	case unix.SYS_DUP, unix.SYS_FCNTL:
		for fd := range v.listings {
			if _, err := os.Lstat(fmt.Sprintf("/proc/%d/fd/%d", v.pid, fd)); err != nil {
				delete(v.listings, fd)
			}
		}
		return proceed, nil
	}
	return proceed, v.otherCall(number, o)
}

// stat writes a struct stat to argument i.
func (v *supervisor) stat(o *operands, at overlay.At, i int) error {
	s, err := v.fs.Stat(at)
	if err != nil {
		return err
	}
	timespec := func(t unix.StatxTimestamp) unix.Timespec { return unix.Timespec{Sec: t.Sec, Nsec: int64(t.Nsec)} }
	st := unix.Stat_t{
		Dev: unix.Mkdev(s.Dev_major, s.Dev_minor), Ino: s.Ino, Rdev: unix.Mkdev(s.Rdev_major, s.Rdev_minor),
		Mode: uint32(s.Mode), Uid: s.Uid, Gid: s.Gid, Size: int64(s.Size), Blocks: int64(s.Blocks),
		Atim: timespec(s.Atime), Mtim: timespec(s.Mtime), Ctim: timespec(s.Ctime),
	}
	assign(&st.Nlink, s.Nlink)
	assign(&st.Blksize, s.Blksize)
	return o.write(i, bytesOf(&st))
}

// assign sets a field whose type depends on the architecture.
func assign[T int32 | int64 | uint32 | uint64](field *T, value uint32) { *field = T(value) }

// attributes reads extended attributes. The program cannot set any, so the files that it made have none.
func (v *supervisor) attributes(number int32, o *operands) (reply, error) {
	flags, lists := 0, number == unix.SYS_LISTXATTR || number == unix.SYS_LLISTXATTR
	if number == unix.SYS_LGETXATTR || number == unix.SYS_LLISTXATTR {
		flags = unix.AT_SYMLINK_NOFOLLOW
	}
	origin, users, err := v.fs.Origin(o.path(0, flags))
	if err != nil || !users && lists {
		return reply{}, err
	} else if !users {
		return reply{}, unix.ENODATA
	}
	const largest = 1 << 16
	at, read := 1, unix.Llistxattr
	if !lists {
		at, read = 2, func(path string, data []byte) (int, error) { return unix.Lgetxattr(path, o.text(1), data) }
	}
	data := make([]byte, min(o.arguments[at+1], largest))
	size, err := read(origin, data)
	if err != nil {
		return reply{}, err
	}
	return reply{value: size}, o.write(at, data[:min(size, len(data))])
}

// listings holds, for each descriptor from which the program has begun to read a folder, the entries that remain.
// One is dropped when the descriptor is rewound, or its number is about to be used again by open or dup.
type listings map[int][]overlay.Entry

func (v *supervisor) readDir(o *operands) (reply, error) {
	fd := o.int(0)
	rest, begun := v.listings[fd]
	if !begun {
		var err error
		if rest, err = v.fs.List(fd); err != nil {
			return reply{}, err
		}
	}
	var records []byte // each a struct linux_dirent64
	for ; len(rest) > 0; rest = rest[1:] {
		const nameAt = 19
		record := make([]byte, (nameAt+len(rest[0].Name)+1+7)&^7)
		if len(records)+len(record) > o.int(2) {
			break
		}
		record[0] = 1 // readers skip an entry whose number is zero, and take real numbers from stat
		binary.NativeEndian.PutUint16(record[16:], uint16(len(record)))
		record[18] = rest[0].Type
		copy(record[nameAt:], rest[0].Name)
		records = append(records, record...)
	}
	if len(records) == 0 && len(rest) > 0 {
		return reply{}, unix.EINVAL
	}
	v.listings[fd] = rest
	return reply{value: len(records)}, o.write(1, records)
}
