package files

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
	"github.com/makeparallel/makeparallel/runtime/internal/input"
	"github.com/makeparallel/makeparallel/runtime/internal/pool"
)

// A Visit holds the arguments for one call of a walk's function.
type Visit struct {
	Path  string
	Entry fs.DirEntry // unless it is from Walk
	Info  fs.FileInfo // if it is
	Err   error

	depth int // of folders that hold it
	skips int // SkipDir passes over the visits that follow, for as long as they are this deep
}

// A Tree gives the calls that one of the library's walks would make, in runs, over which a stage can range:
//
//	for tree.Next() {
//		for i, v := range tree.Visits() {
//			if err := visit(v.Path, v.Entry, v.Err); err != nil {
//				if !tree.Skip(i, err) {
//					return err
//				}
//				break
//			}
//		}
//	}
type Tree struct {
	system fs.FS // nil for the process's own
	stats  bool  // it is Walk's

	run    []Visit
	rest   []Visit  // of a run that was left
	open   []folder // outermost first; the last may be unread
	streak int      // visits since a folder was last skipped
}

// A folder holds the entries that have not been visited.
type folder struct {
	Visit   // its own
	unread  bool
	entries []fs.DirEntry
	names   []string // for Walk, with
	stats   []stat   // for the first few
}

type stat struct {
	path    string
	info    fs.FileInfo
	err     error
	written bool // so info is good only until the script's code next runs
}

const (
	longestRun = 1 << 15
	statBlock  = 64 // names that are worth handing to another core
)

// WalkDir begins the walk of filepath.WalkDir.
func WalkDir(root string) *Tree {
	info, err := os.Lstat(root)
	return new(Tree).from(root, info, err)
}

// WalkFS begins the walk of fs.WalkDir, in a result of os.DirFS.
func WalkFS(dir fs.FS, root string) *Tree {
	info, err := fs.Stat(dir, root)
	return (&Tree{system: dir}).from(root, info, err)
}

// Walk begins the walk of filepath.Walk.
func Walk(root string) *Tree {
	t := &Tree{stats: true}
	t.rest = []Visit{t.enter(lstat(root), 0)}
	return t
}

// Imitates reports whether a Tree is known to walk as this version of Go does.
func Imitates() bool { return imitate.Allowed }

func (t *Tree) from(root string, info fs.FileInfo, err error) *Tree {
	t.rest = []Visit{{Path: root, Err: err}}
	if err == nil {
		t.rest[0] = t.meet(root, fs.FileInfoToDirEntry(info), 0)
	}
	return t
}

// Next lists another run, and reports whether there is one. A run is no longer than the walk has gone on without
// skipping a folder, so no more is listed in vain than the script has visited.
func (t *Tree) Next() bool {
	if t.run, t.rest = t.rest, nil; t.run != nil {
		return true
	}
	for most := min(max(t.streak, 1), longestRun); len(t.run) < most && len(t.open) > 0; {
		if !t.step(most - len(t.run)) {
			break
		}
	}
	t.streak += len(t.run)
	return len(t.run) > 0
}

// Visits returns the current run.
func (t *Tree) Visits() []Visit { return t.run }

// Skip ends the run at visit i, for which the function has returned err. It reports false if that is a failure.
func (t *Tree) Skip(i int, err error) bool {
	depth := t.run[i].skips
	if err == fs.SkipAll {
		depth = 0
	} else if err != fs.SkipDir {
		return false
	}
	t.streak = 0
	rest := t.run[i+1:]
	if i := slices.IndexFunc(rest, func(v Visit) bool { return v.depth < depth }); i >= 0 {
		t.rest = rest[i:]
	} else {
		t.open = slices.DeleteFunc(t.open, func(f folder) bool { return f.depth+1 >= depth })
	}
	return true
}

// step goes on in the innermost open folder, with room for so many visits. It reports false if the run must end.
func (t *Tree) step(room int) bool {
	f := &t.open[len(t.open)-1]
	switch {
	case f.unread:
		var err error
		if f.unread = false; t.system != nil {
			f.entries, err = fs.ReadDir(t.system, f.Path)
		} else {
			f.entries, err = os.ReadDir(f.Path)
		}
		if err != nil { // It is reported by a second visit, which counts as the first of the folder's entries.
			t.run = append(t.run, Visit{Path: f.Path, Entry: f.Entry, Err: err, depth: f.depth + 1, skips: f.depth + 1})
		}
	case len(f.entries) > 0:
		entry, join := f.entries[0], filepath.Join
		if f.entries = f.entries[1:]; t.system != nil {
			join = path.Join
		}
		t.run = append(t.run, t.meet(join(f.Path, entry.Name()), entry, f.depth+1))
	case len(f.names) > 0:
		if len(f.stats) == 0 {
			f.stats = lstatAll(f.Path, f.names[:min(room, len(f.names))])
		}
		s := f.stats[0]
		if s.written && len(t.run) > 0 {
			return false
		} else if s.written {
			s = lstat(s.path)
		}
		f.names, f.stats = f.names[1:], f.stats[1:]
		t.run = append(t.run, t.enter(s, f.depth+1))
	default:
		t.open = t.open[:len(t.open)-1]
	}
	return true
}

// meet returns the visit of an entry. A folder is read only after that.
func (t *Tree) meet(name string, entry fs.DirEntry, depth int) Visit {
	v := Visit{Path: name, Entry: entry, depth: depth, skips: depth}
	if entry.IsDir() {
		v.skips++
		t.open = append(t.open, folder{Visit: v, unread: true})
	}
	return v
}

// enter is meet for Walk, which reads a folder before it visits that, and does not go into one that fails.
func (t *Tree) enter(s stat, depth int) Visit {
	v := Visit{Path: s.path, Info: s.info, Err: s.err, depth: depth, skips: depth + 1}
	switch {
	case s.err != nil:
	case !s.info.IsDir():
		v.skips = depth
	default:
		var names []string
		if names, v.Err = sortedNames(s.path); v.Err == nil {
			t.open = append(t.open, folder{Visit: v, names: names})
		}
	}
	return v
}

func sortedNames(dir string) (names []string, err error) {
	f, err := os.Open(dir)
	if err == nil {
		defer f.Close()
		names, err = f.Readdirnames(0)
		slices.Sort(names)
	}
	return names, err
}

func lstat(name string) stat {
	info, err := os.Lstat(name)
	return stat{name, info, err, err == nil && input.IsWritten(info)}
}

func lstatAll(dir string, names []string) []stat {
	stats := make([]stat, len(names))
	pool.Each((len(names)+statBlock-1)/statBlock, func(block int) {
		for i := block * statBlock; i < min((block+1)*statBlock, len(names)); i++ {
			stats[i] = lstat(filepath.Join(dir, names[i]))
		}
	})
	return stats
}
