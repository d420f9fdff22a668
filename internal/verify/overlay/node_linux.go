package overlay

import (
	"cmp"
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// An identity tells a file from all others. File systems reuse a number as soon as another
// process removes its file, so the time of birth is part of it.
type identity struct {
	major, minor uint32
	inode        uint64
	born         unix.StatxTimestamp
}

func identify(s *unix.Statx_t) identity { return identity{s.Dev_major, s.Dev_minor, s.Ino, s.Btime} }

func statx(path string, flags int) (s unix.Statx_t, err error) {
	err = unix.Statx(unix.AT_FDCWD, path, flags, unix.STATX_BASIC_STATS|unix.STATX_BTIME, &s)
	return s, err
}

// A node is a file of any type, as the program sees it.
type node struct {
	// origin is the path of the user's file, or empty if the program made this one.
	// It is only ever read: every call that can change a file names content.
	origin string
	// base is what the system last said of origin, or else what the file was made with.
	base unix.Statx_t

	content   string // a path in the store that stands in for origin
	contentID identity
	writable  bool // content is this run's own, and not a snapshot that later runs share
	stream    bool // content collects one of the program's output streams

	// What the program has changed. The pointers are nil if it has not.
	access       *access
	atime, mtime *unix.StatxTimestamp
	links        int

	target  string           // of a symbolic link that the program made
	entries map[string]entry // of a folder: the names that no longer fall through to origin

	parent *node // where a folder is, and where any other file was last bound
	name   string
	bound  bool // parent's entries hold it
	gone   bool // it has no name left
}

type access struct {
	mode     uint16 // without the type
	uid, gid uint32
}

// An entry says what a name leads to, and what it led to in the user's folder. Either may be nil.
type entry struct{ now, was *node }

func (n *node) is(kind uint16) bool { return n.base.Mode&unix.S_IFMT == kind }
func (n *node) isDir() bool         { return n.is(unix.S_IFDIR) }

// path returns the file's absolute path in the program's view.
func (n *node) path() string {
	if n.parent == nil {
		return n.origin
	}
	return join(n.parent.path(), n.name)
}

func join(dir, name string) string {
	if dir == "/" {
		return dir + name
	}
	return dir + "/" + name
}

func (n *node) owner() access {
	if n.access != nil {
		return *n.access
	}
	return access{n.base.Mode &^ unix.S_IFMT, n.base.Uid, n.base.Gid}
}

// stat returns the file's attributes. Its device and number stay the same when its bytes move to the store.
func (n *node) stat() unix.Statx_t {
	s := n.base
	if n.content != "" && !n.isDir() {
		if now, err := statx(n.content, 0); err == nil {
			s.Size, s.Blocks, s.Atime, s.Mtime, s.Ctime = now.Size, now.Blocks, now.Atime, now.Mtime, now.Ctime
		}
	}
	a := n.owner()
	s.Mode, s.Uid, s.Gid, s.Nlink = s.Mode&unix.S_IFMT|a.mode, a.uid, a.gid, uint32(max(int(s.Nlink)+n.links, 0))
	s.Atime, s.Mtime = *cmp.Or(n.atime, &s.Atime), *cmp.Or(n.mtime, &s.Mtime)
	return s
}

func now() *unix.StatxTimestamp {
	t := time.Now()
	return &unix.StatxTimestamp{Sec: t.Unix(), Nsec: uint32(t.Nanosecond())}
}

// A user is who the program runs as, which is who this process does.
type user struct {
	uid, gid uint32
	groups   []int
}

func currentUser() user {
	groups, _ := os.Getgroups() // it cannot fail on Linux
	return user{uint32(os.Geteuid()), uint32(os.Getegid()), groups}
}

func (u user) inGroup(gid uint32) bool { return gid == u.gid || slices.Contains(u.groups, int(gid)) }
func (u user) owns(n *node) bool       { return u.uid == 0 || u.uid == n.owner().uid }

// may checks a mask of R_OK, W_OK and X_OK.
func (u user) may(n *node, mask uint32) error {
	if n.access == nil {
		// The system knows of access lists and read-only mounts. If another process has removed the file, its mode decides.
		if err := unix.Access(n.origin, mask); err != unix.ENOENT {
			return err
		}
	}
	a := n.owner()
	granted := uint32(a.mode)
	switch {
	case u.uid == 0 && (n.isDir() || a.mode&0o111 != 0):
		granted = 7
	case u.uid == 0:
		granted = 6
	case u.uid == a.uid:
		granted >>= 6
	case u.inGroup(a.gid):
		granted >>= 3
	}
	if granted&mask != mask {
		return unix.EACCES
	}
	return nil
}

// mayAdd checks that a name can be added to dir.
func (u user) mayAdd(dir *node) error {
	if dir.gone {
		return unix.ENOENT
	}
	return u.may(dir, unix.W_OK|unix.X_OK)
}

// mayRemove checks that n can be taken out of dir, which in a sticky folder only their owners may do.
func (u user) mayRemove(dir, n *node) error {
	if err := u.mayAdd(dir); err != nil {
		return err
	}
	if dir.owner().mode&unix.S_ISVTX != 0 && !u.owns(dir) && !u.owns(n) {
		return unix.EPERM
	}
	return nil
}
