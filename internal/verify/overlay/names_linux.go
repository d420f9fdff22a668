package overlay

// This file holds the operations on folders' entries. Where several errors apply, the checks are in the kernel's order.

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// make returns a new file of the given type for the folder of p. It is not yet bound.
func (fs *FS) make(p place, kind uint16, mode uint32) (*node, error) {
	if err := fs.user.mayAdd(p.dir); err != nil {
		return nil, err
	}
	a, above := access{uint16(mode &^ fs.Umask & 0o7777), fs.user.uid, fs.user.gid}, p.dir.owner()
	if above.mode&unix.S_ISGID != 0 {
		if a.gid = above.gid; kind == unix.S_IFDIR {
			a.mode |= unix.S_ISGID
		}
	}
	// It is on its folder's device, with a number that is too high to be another file's.
	fs.store.files++
	n, t := &node{base: p.dir.base, access: &a}, *now()
	n.base.Mode, n.base.Ino, n.base.Nlink, n.base.Attributes = kind, 1<<62|fs.store.files, 1, 0
	n.base.Atime, n.base.Btime, n.base.Ctime, n.base.Mtime = t, t, t, t
	if kind == unix.S_IFLNK {
		return n, nil
	}
	return n, fs.makeContent(n)
}

// makeContent gives n an empty file or folder in the store. A folder there stays empty: it is only for descriptors to lead to.
func (fs *FS) makeContent(n *node) error {
	path := fs.store.newPath()
	if n.isDir() {
		return cmp.Or(storeError(os.Mkdir(path, 0o700)), fs.setContent(n, path))
	}
	n.writable = true
	return cmp.Or(copyFile(path, "", &n.base), fs.setContent(n, path))
}

// vacant returns the place for a new name.
func (fs *FS) vacant(at At, forDir bool) (place, error) {
	p, err := fs.walk(at, false)
	switch {
	case err != nil:
		return p, err
	case p.node != nil:
		return p, unix.EEXIST
	case p.slash && !forDir:
		return p, unix.ENOENT
	}
	return p, nil
}

// Mkdir makes a folder.
func (fs *FS) Mkdir(at At, mode uint32) error {
	p, err := fs.vacant(at, true)
	if err != nil {
		return err
	}
	n, err := fs.make(p, unix.S_IFDIR, mode&0o1777)
	if err == nil {
		n.base.Nlink = 2
		fs.bind(p, n)
	}
	return err
}

// Symlink makes a symbolic link.
func (fs *FS) Symlink(target string, at At) error {
	if target == "" {
		return unix.ENOENT
	}
	p, err := fs.vacant(at, false)
	if err != nil {
		return err
	}
	n, err := fs.make(p, unix.S_IFLNK, 0)
	if err == nil {
		n.target, n.access.mode, n.base.Size, n.base.Blocks = target, 0o777, uint64(len(target)), 0
		fs.bind(p, n)
	}
	return err
}

// Link gives a file another name.
func (fs *FS) Link(from, to At) error {
	old, err := fs.existing(from)
	if err != nil {
		return err
	}
	p, err := fs.vacant(to, false)
	n := old.node
	switch {
	case err != nil:
		return err
	case !sameDevice(n, p.dir) || n.stream:
		return unix.EXDEV
	case !fs.user.owns(n) && (!n.is(unix.S_IFREG) || fs.user.may(n, unix.R_OK|unix.W_OK) != nil):
		return unix.EPERM // as under fs.protected_hardlinks, which distributions set
	}
	if err := fs.user.mayAdd(p.dir); err != nil {
		return err
	} else if n.isDir() {
		return unix.EPERM
	} else if n.gone || n.base.Nlink == 0 {
		return unix.ENOENT
	}
	n.links++
	fs.bind(p, n)
	return nil
}

func sameDevice(a, b *node) bool {
	return a.base.Dev_major == b.base.Dev_major && a.base.Dev_minor == b.base.Dev_minor
}

// Remove removes a folder if dir is set, and otherwise any other file.
func (fs *FS) Remove(at At, dir bool) error {
	p, err := fs.walk(at, false)
	switch {
	case err != nil:
		return err
	case !p.named() && !dir:
		return unix.EISDIR
	case p.name == ".":
		return unix.EINVAL
	case p.name == "..":
		return unix.ENOTEMPTY
	case !p.named():
		return unix.EBUSY
	case p.node == nil:
		return unix.ENOENT
	case p.slash && !dir && p.node.isDir():
		return unix.EISDIR
	case p.slash && !dir:
		return unix.ENOTDIR
	}
	if err := cmp.Or(fs.mayReplace(p, dir), fs.mustBeEmpty(p)); err != nil {
		return err
	}
	fs.bind(p, nil)
	fs.unlinked(p.node)
	return nil
}

// mayReplace checks that the file at p can make way, and is a folder just if dir is set.
func (fs *FS) mayReplace(p place, dir bool) error {
	if p.node == nil {
		return fs.user.mayAdd(p.dir)
	}
	switch err := fs.user.mayRemove(p.dir, p.node); {
	case err != nil:
		return err
	case dir && !p.node.isDir():
		return unix.ENOTDIR
	case !dir && p.node.isDir():
		return unix.EISDIR
	case p.node.base.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0:
		return unix.EBUSY
	}
	return nil
}

func (fs *FS) mustBeEmpty(p place) error {
	if p.node == nil || !p.node.isDir() {
		return nil
	}
	entries, err := list(p.node)
	if err == unix.EACCES {
		return Unsupported("remove " + p.node.origin + ", which cannot be read to see that it is empty")
	} else if err == nil && len(entries) > 0 {
		return unix.ENOTEMPTY
	}
	return err
}

// unlinked notes that n has lost a name.
func (fs *FS) unlinked(n *node) {
	if n.isDir() {
		n.gone = true
		return
	}
	fs.keep(n)
	if n.links--; int(n.base.Nlink)+n.links <= 0 {
		n.discard()
	}
}

// discard frees the room of a file that has no name. The system keeps its bytes while the program has it open.
func (n *node) discard() {
	n.gone = true
	if n.writable {
		_ = os.Remove(n.content) // it goes with the store at the latest
	}
}

// Rename serves renameat2.
func (fs *FS) Rename(from, to At, flags int) error {
	exchange := flags == unix.RENAME_EXCHANGE
	if flags != 0 && flags != unix.RENAME_NOREPLACE && !exchange {
		return unix.EINVAL
	}
	old, err := fs.walk(from, false)
	if err != nil {
		return err
	}
	p, err := fs.walk(to, false)
	n := old.node
	switch {
	case err != nil:
		return err
	case old.dir != nil && p.dir != nil && !sameDevice(old.dir, p.dir):
		return unix.EXDEV
	case !old.named() || !p.named() && flags != unix.RENAME_NOREPLACE:
		return unix.EBUSY
	case n == nil && p.named() || exchange && p.node == nil:
		return unix.ENOENT
	case flags == unix.RENAME_NOREPLACE && p.node != nil:
		return unix.EEXIST
	case !n.isDir() && (old.slash || p.slash && !exchange), exchange && p.slash && !p.node.isDir():
		return unix.ENOTDIR
	case n.holds(p.dir) || exchange && p.node.holds(old.dir):
		return unix.EINVAL
	case p.node != nil && p.node.holds(old.dir):
		return unix.ENOTEMPTY
	case p.node != nil && identify(&p.node.base) == identify(&n.base):
		return nil
	}
	if err := cmp.Or(fs.mayReplace(old, n.isDir()), fs.mayReplace(p, n.isDir() && !exchange || exchange && p.node.isDir())); err != nil {
		return err
	}
	if n.isDir() && old.dir != p.dir { // its entry ".." changes
		if err := fs.user.may(n, unix.W_OK); err != nil {
			return err
		}
	}
	if exchange {
		fs.bind(old, p.node)
		fs.bind(p, n)
		return nil
	}
	if err := fs.mustBeEmpty(p); err != nil {
		return err
	}
	fs.bind(old, nil)
	fs.bind(p, n)
	if p.node != nil {
		fs.unlinked(p.node)
	}
	return nil
}

// An Entry is a name in a folder.
type Entry struct {
	Name string
	Type uint8 // DT_REG and so on
}

// List returns the entries of the folder that the descriptor leads to: the user's in the system's order, then the program's.
func (fs *FS) List(fd int) ([]Entry, error) {
	n, err := fs.descriptor(fd)
	switch {
	case err != nil:
		return nil, err
	case !n.isDir():
		return nil, unix.ENOTDIR
	case n.gone:
		return nil, unix.ENOENT
	}
	entries, err := list(n)
	return append([]Entry{{".", unix.DT_DIR}, {"..", unix.DT_DIR}}, entries...), unreadable(n, err)
}

var entryTypes = map[fs.FileMode]uint8{0: unix.DT_REG, fs.ModeDir: unix.DT_DIR, fs.ModeSymlink: unix.DT_LNK} // the rest are DT_UNKNOWN

func list(dir *node) ([]Entry, error) {
	var entries []Entry
	if fd, err := unix.Open(dir.origin, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0); err == nil {
		f := os.NewFile(uintptr(fd), dir.origin)
		defer f.Close()
		found, err := f.ReadDir(-1)
		if err != nil && !os.IsNotExist(err) {
			return nil, err
		}
		for _, e := range found {
			if _, bound := dir.entries[e.Name()]; !bound {
				entries = append(entries, Entry{e.Name(), entryTypes[e.Type()]})
			}
		}
	} else if err != unix.ENOENT && err != unix.ENOTDIR { // the program made it, or another process has removed it
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(dir.entries)) {
		if n := dir.entries[name].now; n != nil {
			entries = append(entries, Entry{name, uint8(n.base.Mode >> 12)})
		}
	}
	return entries, nil
}
