package overlay

import "golang.org/x/sys/unix"

// Stat returns a file's attributes.
func (fs *FS) Stat(at At) (unix.Statx_t, error) {
	p, err := fs.existing(at)
	if err != nil {
		return unix.Statx_t{}, err
	}
	return p.node.stat(), nil
}

// Access checks a mask of R_OK, W_OK and X_OK.
func (fs *FS) Access(at At, mask uint32) error {
	p, err := fs.existing(at)
	if err != nil || p.node.is(unix.S_IFLNK) {
		return err
	}
	return fs.user.may(p.node, mask)
}

// Readlink returns the text of a symbolic link.
func (fs *FS) Readlink(at At) (string, error) {
	at.Flags = unix.AT_SYMLINK_NOFOLLOW
	p, err := fs.existing(at)
	if err != nil {
		return "", err
	} else if !p.node.is(unix.S_IFLNK) {
		return "", unix.EINVAL
	}
	return fs.target(p.node)
}

// Origin returns the path of the user's file that at names, and true. For a file that the
// program made it returns that of the nearest folder above, which is on the same device, and false.
func (fs *FS) Origin(at At) (string, bool, error) {
	p, err := fs.existing(at)
	if err != nil {
		return "", false, err
	}
	n := p.node
	for n.origin == "" && n.parent != nil {
		n = n.parent
	}
	return n.origin, n.origin != "" && n == p.node, nil
}

// change notes that the file at p is no longer as the user has it.
func (fs *FS) change(p place) {
	fs.keep(p.node)
	if p.named() {
		fs.bind(p, p.node)
	}
}

// Chmod sets a file's mode.
func (fs *FS) Chmod(at At, mode uint32) error {
	p, err := fs.existing(at)
	switch {
	case err != nil:
		return err
	case p.node.is(unix.S_IFLNK):
		return unix.EOPNOTSUPP
	case !fs.user.owns(p.node):
		return unix.EPERM
	}
	a := p.node.owner()
	a.mode = uint16(mode & 0o7777)
	p.node.access = &a
	fs.change(p)
	return nil
}

// Chown sets a file's owner and group; -1 leaves one as it is.
func (fs *FS) Chown(at At, uid, gid int) error {
	p, err := fs.existing(at)
	if err != nil || uid == -1 && gid == -1 {
		return err
	}
	old := p.node.owner()
	a := old
	if uid != -1 {
		a.uid = uint32(uid)
	}
	if gid != -1 {
		a.gid = uint32(gid)
	}
	if fs.user.uid != 0 && (!fs.user.owns(p.node) || a.uid != old.uid || a.gid != old.gid && !fs.user.inGroup(a.gid)) {
		return unix.EPERM
	}
	p.node.access = &a
	fs.change(p)
	return nil
}

// Utimes sets a file's times of access and change, either of which may be UTIME_NOW or UTIME_OMIT.
func (fs *FS) Utimes(at At, times [2]unix.Timespec) error {
	if times[0].Nsec == unix.UTIME_OMIT && times[1].Nsec == unix.UTIME_OMIT {
		return nil
	}
	p, err := fs.existing(at)
	if err != nil {
		return err
	}
	n := p.node
	if !fs.user.owns(n) {
		if times[0].Nsec != unix.UTIME_NOW || times[1].Nsec != unix.UTIME_NOW {
			return unix.EPERM
		} else if err := fs.user.may(n, unix.W_OK); err != nil {
			return err
		}
	}
	st := n.stat()
	for i, t := range []*unix.StatxTimestamp{&st.Atime, &st.Mtime} {
		if given := times[i]; given.Nsec == unix.UTIME_NOW {
			*t = *now()
		} else if given.Nsec != unix.UTIME_OMIT {
			*t = unix.StatxTimestamp{Sec: int64(given.Sec), Nsec: uint32(given.Nsec)}
		}
	}
	if n.writable { // later writes must move them on
		return storeError(setTimes(n.content, st.Atime, st.Mtime))
	}
	n.atime, n.mtime = &st.Atime, &st.Mtime
	fs.change(p)
	return nil
}
