package overlay

import (
	"os"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// At names a file as the system calls that end in "at" do.
type At struct {
	Dir   int // the descriptor of the folder that a relative Path starts from, or AT_FDCWD
	Path  string
	Flags int // only AT_SYMLINK_NOFOLLOW and AT_EMPTY_PATH matter
}

// A place is the end of a path: a name in a folder, and what that leads to.
type place struct {
	dir   *node
	name  string // empty if the path ends in no name: it is "/", or it names a descriptor
	node  *node  // nil if there is no such file
	slash bool   // the path ends in one, so it must name a folder
}

// named reports whether p is an entry of its folder, and so can be bound.
func (p place) named() bool { return p.name != "" && p.name != "." && p.name != ".." }

const (
	mostLinks   = 40
	longestName = 255
)

// existing returns the place of a file that must be there.
func (fs *FS) existing(at At) (place, error) {
	if at.Path == "" && at.Flags&unix.AT_EMPTY_PATH != 0 {
		n, err := fs.descriptor(at.Dir)
		return place{node: n}, err
	}
	p, err := fs.walk(at, at.Flags&unix.AT_SYMLINK_NOFOLLOW == 0 || strings.HasSuffix(at.Path, "/"))
	switch {
	case err != nil:
		return p, err
	case p.node == nil:
		return p, unix.ENOENT
	case p.slash && !p.node.isDir():
		return p, unix.ENOTDIR
	}
	return p, nil
}

// walk resolves a path one name at a time, as the kernel does. The last need not exist, and is followed only if follow is set.
func (fs *FS) walk(at At, follow bool) (place, error) {
	if at.Path == "" {
		return place{}, unix.ENOENT
	}
	dir := fs.root
	if at.Path[0] != '/' {
		var err error
		if dir, err = fs.descriptor(at.Dir); err != nil {
			return place{}, err
		}
	}
	return fs.walkFrom(dir, at.Path, follow, new(int))
}

func (fs *FS) walkFrom(dir *node, path string, follow bool, links *int) (p place, err error) {
	if strings.HasPrefix(path, "/") {
		dir = fs.root
	}
	p.node = dir
	names := strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
	for i, name := range names {
		if p.node == nil {
			return p, unix.ENOENT
		}
		p = place{dir: p.node, name: name}
		if p.node, err = fs.lookup(p.dir, name); err != nil {
			return p, err
		}
		if p.node != nil && p.node.is(unix.S_IFLNK) && (follow || i < len(names)-1) {
			if p, err = fs.follow(p, links); err != nil {
				return p, err
			}
		}
	}
	p.slash = p.slash || strings.HasSuffix(path, "/")
	return p, nil
}

// lookup returns what name leads to in dir, or nil.
func (fs *FS) lookup(dir *node, name string) (*node, error) {
	if !dir.isDir() {
		return nil, unix.ENOTDIR
	}
	if dir.access != nil || name == "." || name == ".." { // otherwise the system checks, below
		if err := fs.user.may(dir, unix.X_OK); err != nil {
			return nil, err
		}
	}
	e, bound := dir.entries[name]
	switch {
	case name == "." || name == ".." && dir.parent == nil:
		return dir, nil
	case name == "..":
		return dir.parent, nil
	case len(name) > longestName:
		return nil, unix.ENAMETOOLONG
	case bound && e.now != nil:
		return e.now, fs.refresh(e.now)
	case bound || dir.origin == "" || dir.gone:
		return nil, nil
	}
	origin := join(dir.origin, name)
	st, err := statx(origin, unix.AT_SYMLINK_NOFOLLOW)
	if err == unix.ENOENT || err == unix.ENOTDIR {
		return nil, nil
	} else if err != nil {
		return nil, unreadable(dir, err)
	}
	n := fs.nodeOf(origin, st)
	if n.isDir() && !n.bound && !n.holds(dir) {
		n.parent, n.name = dir, name
	}
	return n, nil
}

// holds reports whether dir is n or lies below it. A bind mount can show a folder inside itself.
func (n *node) holds(dir *node) bool {
	for ; dir != nil; dir = dir.parent {
		if dir == n {
			return true
		}
	}
	return false
}

// unreadable turns a refusal by the system into a stop, if the program has changed n's mode so that it would have been let in.
func unreadable(n *node, err error) error {
	if err == unix.EACCES && n.access != nil {
		return Unsupported("read " + n.origin + ", which it could only after changing its mode")
	}
	return err
}

// refresh looks again at the user's file behind a bound name, since other processes may change it.
func (fs *FS) refresh(n *node) error {
	if n.origin == "" || n.content != "" {
		return nil
	}
	st, err := statx(n.origin, unix.AT_SYMLINK_NOFOLLOW)
	switch {
	case err == nil && (identify(&st) == identify(&n.base) || n.isDir() && st.Mode&unix.S_IFMT == unix.S_IFDIR):
		n.base = st
		fs.keep(n)
		return nil
	case n.isDir(): // what the program put there stays
		return fs.makeContent(n)
	}
	return Unsupported("use " + n.origin + ", which another process has moved or removed since the program did")
}

// descriptorLink matches the links in /proc that lead to an open file, whatever their text says.
var descriptorLink = regexp.MustCompile(`^/proc/\d+(/task/\d+)?/fd/\d+$`)

func (fs *FS) follow(link place, links *int) (place, error) {
	if *links++; *links > mostLinks {
		return link, unix.ELOOP
	}
	if descriptorLink.MatchString(link.node.origin) {
		n, err := fs.openFile(link.node.origin)
		return place{node: n}, err
	}
	target, err := fs.target(link.node)
	if err != nil {
		return link, err
	}
	return fs.walkFrom(link.dir, target, true, links)
}

// target returns the text of a symbolic link. Some in /proc depend on who reads them.
func (fs *FS) target(link *node) (string, error) {
	pid := strings.TrimPrefix(fs.proc, "/proc/")
	switch {
	case link.target != "":
		return link.target, nil
	case link.origin == "/proc/self":
		return pid, nil
	case link.origin == "/proc/thread-self":
		return pid + "/task/" + pid, nil
	case link.origin == fs.proc+"/cwd":
		return fs.cwd.path(), nil
	case descriptorLink.MatchString(link.origin):
		if n, err := fs.openFile(link.origin); err == nil && n.bound {
			return n.path(), nil
		}
	}
	text := make([]byte, unix.PathMax)
	size, err := unix.Readlink(link.origin, text)
	return string(text[:max(size, 0)]), err
}

// descriptor returns the file that one of the program's descriptors leads to.
func (fs *FS) descriptor(fd int) (*node, error) {
	if fd == unix.AT_FDCWD {
		return fs.cwd, nil
	}
	n, err := fs.openFile(fs.proc + "/fd/" + strconv.Itoa(fd))
	if err == unix.ENOENT {
		err = unix.EBADF
	}
	return n, err
}

// openFile returns the file behind a descriptorLink. It goes by identity, so nothing need be known of dup and close.
func (fs *FS) openFile(link string) (*node, error) {
	st, err := statx(link, 0)
	if err != nil {
		return nil, err
	}
	origin := link
	if n := fs.nodes[identify(&st)]; n != nil {
		if origin = n.origin; n.gone && n.writable {
			n.content = link // only a descriptor still leads to its bytes
		}
	} else if name, err := os.Readlink(link); err == nil && st.Nlink > 0 && strings.HasPrefix(name, "/") {
		origin = name // it outlasts the descriptor
	}
	return fs.nodeOf(origin, st), nil
}

// Chdir changes the program's working folder. The process's own stays as it is, and is never used.
func (fs *FS) Chdir(at At) error {
	p, err := fs.existing(at)
	if err != nil {
		return err
	}
	if _, err := fs.lookup(p.node, "."); err != nil {
		return err
	}
	fs.cwd = p.node
	return nil
}

// Getwd returns the program's working folder.
func (fs *FS) Getwd() (string, error) {
	if fs.cwd.gone {
		return "", unix.ENOENT
	}
	return fs.cwd.path(), nil
}
