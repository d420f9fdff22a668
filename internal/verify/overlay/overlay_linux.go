package overlay

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// A Store is a folder that holds the private files of several runs.
type Store struct {
	dir   string
	files uint64
	// snapshots holds each user's file as it was when some run first copied it. Later runs start
	// from the same bytes, so a log to which another process appends does not make them differ.
	snapshots map[identity]string
}

// NewStore takes over an empty folder, given by its absolute path. Programs do not see it.
func NewStore(dir string) *Store { return &Store{dir: dir, snapshots: map[identity]string{}} }

func (s *Store) newPath() string {
	s.files++
	return filepath.Join(s.dir, "file"+strconv.FormatUint(s.files, 10))
}

// An FS is the view of one run. It is not safe for concurrent use.
type FS struct {
	// Umask is the program's.
	Umask uint32
	// Redirect is called when a file that the program may have open has been copied. It must make
	// each of the descriptors lead to the copy, so that reads through them see later writes.
	Redirect func(descriptors []int, copy string) error
	// Copying is the time spent on copies, which a real run would not spend.
	Copying time.Duration

	store     *Store
	user      user
	proc      string // the program's folder in /proc
	root, cwd *node
	// nodes holds every folder that was visited and every other file that was changed,
	// under the identities of both origin and content.
	nodes  map[identity]*node
	opened map[identity]bool // the files, not yet writable, that the program was given descriptors for
}

// New returns the view of the process pid, which has this process's user and working folder.
// Of the files that it starts with, those in the store are output streams.
func (s *Store) New(pid int, files []*os.File) (*FS, error) {
	fs := &FS{store: s, user: currentUser(), proc: "/proc/" + strconv.Itoa(pid), nodes: map[identity]*node{}, opened: map[identity]bool{}}
	top, err := statx("/", 0)
	if err != nil {
		return nil, err
	}
	fs.root = fs.nodeOf("/", top)
	wd, err := unix.Getwd()
	if err == nil {
		err = fs.Chdir(At{Path: wd})
	}
	if err != nil {
		return nil, fmt.Errorf("the working folder: %w", err)
	}
	store, err := fs.walk(At{Path: s.dir}, true)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.dir, err)
	}
	fs.pin(store.dir)
	store.dir.entries[store.name] = entry{}

	for _, f := range files {
		if f == nil {
			continue
		}
		st, err := statx("/proc/self/fd/"+strconv.Itoa(int(f.Fd())), 0)
		if err != nil {
			return nil, err
		}
		if filepath.Dir(f.Name()) == s.dir {
			fs.nodes[identify(&st)] = &node{base: st, content: f.Name(), stream: true}
		}
		fs.opened[identify(&st)] = true
	}
	return fs, nil
}

// nodeOf returns the node of the file that the system describes as st, which is at origin.
func (fs *FS) nodeOf(origin string, st unix.Statx_t) *node {
	id := identify(&st)
	n := fs.nodes[id]
	if n == nil || n.gone && n.writable && id == n.contentID && st.Nlink > 0 { // a discarded file's identity may have been reused
		n = &node{origin: origin, base: st}
		if n.isDir() {
			fs.keep(n)
		} else if snapshot := fs.store.snapshots[id]; snapshot != "" {
			_ = fs.setContent(n, snapshot) // if it has been lost, the user's file is read
		}
	} else if n.origin != "" && id != n.contentID {
		n.origin, n.base = origin, st
	}
	return n
}

// keep makes later lookups find n, by whatever name, as it is about to be changed.
func (fs *FS) keep(n *node) {
	if n.origin != "" {
		fs.nodes[identify(&n.base)] = n
	}
}

func (fs *FS) setContent(n *node, path string) error {
	st, err := statx(path, 0)
	if err != nil {
		return storeError(err)
	}
	fs.keep(n)
	n.content, n.contentID = path, identify(&st)
	fs.nodes[n.contentID] = n
	return nil
}

// storeError keeps a failure of the store, such as a full disk, from reaching the program as if it were its own.
func storeError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("keeping a private copy: %w; set TMPDIR to a folder with room for the script's output", err)
}

// pin binds dir and the folders above it to their names, so that what is below
// stays in view even if another process moves or removes the user's folders.
func (fs *FS) pin(dir *node) {
	if dir.entries == nil {
		dir.entries = map[string]entry{}
	}
	if dir.parent != nil && !dir.bound && !dir.gone {
		fs.bind(place{dir: dir.parent, name: dir.name, node: dir}, dir)
	}
}

// bind makes the name at p lead to n, or to nothing if n is nil.
func (fs *FS) bind(p place, n *node) {
	fs.pin(p.dir)
	e, ok := p.dir.entries[p.name]
	if !ok {
		e.was = p.node
	}
	if e.now = n; e == (entry{}) {
		delete(p.dir.entries, p.name)
	} else {
		p.dir.entries[p.name] = e
	}
	if n != p.node {
		p.dir.mtime = now()
	}
	if n != nil {
		fs.keep(n)
		n.parent, n.name, n.bound = p.dir, p.name, true
	}
}

// Changes returns what the program has changed, without what it made and removed again.
// A folder that was moved is one change, whatever it holds.
func (fs *FS) Changes() []Change {
	var changes []Change
	first := map[*node]string{}
	var visit func(path string, e entry)
	visit = func(path string, e entry) {
		n := e.now
		switch {
		case n == nil && e.was != nil:
			changes = append(changes, Change{Path: path, State: "removed"})
			return
		case n == nil:
			return
		case first[n] != "":
			changes = append(changes, Change{Path: path, State: "another name for " + first[n]})
			return
		case n != e.was || n.writable || n.access != nil:
			changes = append(changes, fs.describe(path, n))
		}
		first[n] = path
		for _, name := range slices.Sorted(maps.Keys(n.entries)) {
			visit(join(path, name), n.entries[name])
		}
	}
	visit("/", entry{fs.root, fs.root})
	for _, n := range fs.nodes { // changed through a descriptor, and so under no name
		if first[n] == "" && n.origin != "" && !n.gone && !n.bound && (n.writable || n.access != nil) {
			visit(n.origin, entry{n, n})
		}
	}
	return changes
}

func (fs *FS) describe(path string, n *node) Change {
	c, a := Change{Path: path}, n.owner()
	switch {
	case n.target != "":
		c.State = "a link to " + n.target
	case n.writable:
		c.State, c.Content = fmt.Sprintf("a file with mode %#o", a.mode), n.content
	case n.origin == "":
		c.State = fmt.Sprintf("a folder with mode %#o", a.mode)
	default:
		c.State = fmt.Sprintf("what %s was, with mode %#o", n.origin, a.mode)
	}
	if a.uid != fs.user.uid || a.gid != fs.user.gid {
		c.State += fmt.Sprintf(" and owner %d:%d", a.uid, a.gid)
	}
	return c
}
