package overlay

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// Open returns a descriptor of this process, for the program to be given.
// It can be written only if it leads into the store, to an unnamed file, to the program's own pipe, or to a harmless device.
func (fs *FS) Open(at At, flags int, mode uint32) (int, error) {
	if flags&unix.O_PATH != 0 { // such a descriptor cannot be given to another process, so an ordinary one stands in
		flags &= unix.O_PATH | unix.O_DIRECTORY | unix.O_NOFOLLOW
	}
	if flags&unix.O_TMPFILE == unix.O_TMPFILE {
		return fs.openUnnamed(at, flags, mode)
	}
	creates := flags&unix.O_CREAT != 0
	exclusive := creates && flags&unix.O_EXCL != 0
	slash := strings.HasSuffix(at.Path, "/")
	p, err := fs.walk(at, !exclusive && flags&unix.O_NOFOLLOW == 0 && !slash || slash && !creates)
	n := p.node
	switch {
	case err != nil:
		return -1, err
	case creates && p.slash && p.named():
		return -1, unix.EISDIR
	case n == nil && !creates:
		return -1, unix.ENOENT
	case n == nil:
		if n, err = fs.make(p, unix.S_IFREG, mode); err != nil {
			return -1, err
		}
		fs.bind(p, n)
		return openStored(n, flags)
	case exclusive:
		return -1, unix.EEXIST
	case !n.isDir() && (p.slash || flags&unix.O_DIRECTORY != 0):
		return -1, unix.ENOTDIR
	case n.is(unix.S_IFLNK) && flags&unix.O_PATH != 0:
		return -1, Unsupported("open the symbolic link " + at.Path + " itself")
	case n.is(unix.S_IFLNK):
		return -1, unix.ELOOP
	case n.stream: // as on a terminal or a pipe, what was written stays
		return openStored(n, flags&^unix.O_TRUNC|unix.O_APPEND)
	}

	var needs uint32
	if flags&unix.O_ACCMODE != unix.O_WRONLY {
		needs |= unix.R_OK
	}
	if flags&unix.O_ACCMODE != unix.O_RDONLY || flags&unix.O_TRUNC != 0 {
		needs |= unix.W_OK
	}
	if n.isDir() && (creates || needs&unix.W_OK != 0) {
		return -1, unix.EISDIR
	}
	if needs != unix.R_OK || n.access != nil || n.content != "" { // otherwise the system checks, below
		if err := fs.user.may(n, needs); err != nil {
			return -1, err
		}
	}
	switch {
	case !n.isDir() && !n.is(unix.S_IFREG):
		return fs.openSpecial(n, at.Path, flags)
	case needs&unix.W_OK != 0:
		if err := fs.copyUp(p, flags&unix.O_TRUNC == 0); err != nil {
			return -1, err
		}
	case !n.writable && !n.isDir():
		fs.opened[cmp.Or(n.contentID, identify(&n.base))] = true
	}
	if n.content != "" {
		return openStored(n, flags)
	}
	fd, err := unix.Open(n.origin, unix.O_RDONLY|unix.O_CLOEXEC|flags&(unix.O_NONBLOCK|unix.O_DIRECT|unix.O_NOATIME), 0)
	return fd, unreadable(n, err)
}

func openStored(n *node, flags int) (int, error) {
	const kept = unix.O_ACCMODE | unix.O_APPEND | unix.O_TRUNC | unix.O_NONBLOCK | unix.O_SYNC
	fd, err := unix.Open(n.content, flags&kept|unix.O_CLOEXEC, 0)
	return fd, storeError(err)
}

// openSpecial opens the pipes and devices whose use has no effect outside the program.
func (fs *FS) openSpecial(n *node, name string, flags int) (int, error) {
	const memoryDevices = 1 // null, zero, full, random and urandom have the minor numbers below
	switch {
	case n.is(unix.S_IFCHR) && n.base.Rdev_major == memoryDevices && slices.Contains([]uint32{3, 5, 7, 8, 9}, n.base.Rdev_minor):
	case n.is(unix.S_IFIFO) && strings.HasPrefix(n.origin, fs.proc+"/"):
	case n.is(unix.S_IFIFO):
		return -1, Unsupported("open the named pipe " + name + "; give it as standard input, or as <(cat " + name + ")")
	case n.is(unix.S_IFSOCK):
		return -1, unix.ENXIO
	default:
		return -1, Unsupported("open the device " + name)
	}
	fd, err := unix.Open(n.origin, flags&unix.O_ACCMODE|unix.O_NONBLOCK|unix.O_CLOEXEC, 0) // this process must never wait
	if err == nil {
		_ = unix.SetNonblock(fd, flags&unix.O_NONBLOCK != 0) // it fails only for a bad descriptor
	}
	return fd, err
}

// openUnnamed serves O_TMPFILE.
func (fs *FS) openUnnamed(at At, flags int, mode uint32) (int, error) {
	p, err := fs.existing(at)
	switch {
	case err != nil:
		return -1, err
	case !p.node.isDir():
		return -1, unix.ENOTDIR
	case flags&unix.O_ACCMODE == unix.O_RDONLY:
		return -1, unix.EINVAL
	}
	n, err := fs.make(place{dir: p.node}, unix.S_IFREG, mode)
	if err != nil {
		return -1, err
	}
	n.links--
	if flags&unix.O_EXCL == 0 { // the program may give it a name later
		return openStored(n, flags)
	}
	defer n.discard()
	// The file can never have a name, so its folder does not change. That is how the runtime spills,
	// and the user chose that folder for its room and its speed.
	if p.node.content == "" {
		if fd, err := unix.Open(p.node.origin, flags|unix.O_CLOEXEC, mode); err == nil {
			return fd, nil
		}
	}
	return openStored(n, flags)
}

// Truncate sets the size of a file.
func (fs *FS) Truncate(at At, size int64) error {
	if size < 0 {
		return unix.EINVAL
	}
	flags := unix.O_WRONLY
	if size == 0 { // then nothing need be copied
		flags |= unix.O_TRUNC
	}
	fd, err := fs.Open(at, flags, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	return unix.Ftruncate(fd, size)
}

// copyUp gives the regular file at p content that the program may write: its present bytes, or none.
func (fs *FS) copyUp(p place, withBytes bool) error {
	n := p.node
	if n.writable {
		return nil
	}
	var system unix.Statfs_t
	if unix.Statfs(n.origin, &system) == nil && slices.Contains(kernelFileSystems, int64(system.Type)) {
		return Unsupported("change the system's setting " + n.origin)
	}
	defer func(began time.Time) { fs.Copying += time.Since(began) }(time.Now())
	before, open := n.stat(), cmp.Or(n.contentID, identify(&n.base))
	source := ""
	if withBytes {
		if source = n.content; source == "" {
			if err := unix.Access(n.origin, unix.R_OK); err != nil {
				return Unsupported(fmt.Sprintf("write to %s, which cannot be copied: %v", n.origin, err))
			}
			source = fs.store.newPath()
			if err := copyFile(source, n.origin, &n.base); err != nil {
				return err
			}
			fs.store.snapshots[identify(&n.base)] = source
		}
	}
	private := fs.store.newPath()
	if err := cmp.Or(copyFile(private, source, &before), fs.setContent(n, private)); err != nil {
		return err
	}
	n.writable, n.atime, n.mtime = true, nil, nil
	fs.change(p)
	if !fs.opened[open] {
		return nil
	}
	return fs.redirect(open, n)
}

var kernelFileSystems = []int64{unix.PROC_SUPER_MAGIC, unix.SYSFS_MAGIC, unix.CGROUP_SUPER_MAGIC, unix.CGROUP2_SUPER_MAGIC}

// copyFile makes a file in the store with the times in st, and the bytes of from unless that is empty.
func copyFile(to, from string, st *unix.Statx_t) error {
	w, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return storeError(err)
	}
	if from != "" {
		var r *os.File
		if r, err = os.Open(from); err == nil {
			_, err = io.Copy(w, r)
			r.Close()
		}
	}
	// The umask may have taken away the owner's own rights.
	return storeError(errors.Join(err, w.Chmod(0o600), w.Close(), setTimes(to, st.Atime, st.Mtime)))
}

func setTimes(path string, atime, mtime unix.StatxTimestamp) error {
	return os.Chtimes(path, time.Unix(atime.Sec, int64(atime.Nsec)), time.Unix(mtime.Sec, int64(mtime.Nsec)))
}

// redirect moves the program's descriptors from the file old to n's content. A mapping cannot be moved.
func (fs *FS) redirect(old identity, n *node) error {
	mappings, err := os.ReadFile(fs.proc + "/maps")
	if err != nil {
		return err
	}
	if strings.Contains(string(mappings), fmt.Sprintf(" %02x:%02x %d ", old.major, old.minor, old.inode)) {
		return Unsupported("write to " + n.origin + ", which it has mapped into memory for reading")
	}
	entries, err := os.ReadDir(fs.proc + "/fd")
	if err != nil {
		return err
	}
	var descriptors []int
	for _, e := range entries {
		if st, err := statx(fs.proc+"/fd/"+e.Name(), 0); err == nil && identify(&st) == old {
			fd, _ := strconv.Atoi(e.Name())
			descriptors = append(descriptors, fd)
		}
	}
	return fs.Redirect(descriptors, n.content)
}
