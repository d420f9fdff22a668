package files

import (
	"bytes"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
	"github.com/makeparallel/makeparallel/runtime/internal/input"
)

func write(t *testing.T, name string, size int) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, bytes.Repeat([]byte("x"), size), 0o666)); err != nil {
		t.Fatal(err)
	}
}

func declines(read func()) (declined bool) {
	defer func() { declined = recover() == errNotAhead }()
	read()
	return false
}

func TestReadsAsTheLibraryDoes(t *testing.T) {
	if !imitate.Allowed {
		t.Skip("nothing is read ahead")
	}
	dir := t.TempDir()
	for _, size := range []int{1, 510, 511, 512, 513, 5000} {
		name := filepath.Join(dir, "sub", "file")
		write(t, name, size)
		want, _ := os.ReadFile(name)
		if got := ReadAhead(name, 1); !bytes.Equal(got, want) || cap(got) != cap(want) {
			t.Errorf("%d bytes: got %d with room for %d, want room for %d", size, len(got), cap(got), cap(want))
		}
		use := func(f fs.File) (seen []string) {
			for _, n := range []int{0, 3, 600, 0, 9000, 1, 0, -1, 1, 0, -1} {
				if n < 0 {
					seen = append(seen, fmt.Sprint(f.Close()))
					continue
				}
				info, err := f.Stat()
				if seen = append(seen, fmt.Sprint(err)); err == nil {
					seen = append(seen, fs.FormatFileInfo(info))
				}
				seen = append(seen, fmt.Sprint(f.Read(make([]byte, n))))
			}
			return seen
		}
		for _, root := range []string{dir, dir + "/"} {
			real, _ := os.DirFS(root).Open("sub/file")
			name := PathIn(os.DirFS(root), "sub/file")
			if got, want := use(Opened(name, ReadSmall(name, 1))), use(real); !slices.Equal(got, want) {
				t.Errorf("%d bytes:\ngot  %q\nwant %q", size, got, want)
			}
		}
	}
}

func TestDeclines(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "empty", 0)
	write(t, "written", 5)
	write(t, "large", 1<<20)
	out, _ := os.OpenFile("written", os.O_WRONLY, 0)
	defer out.Close()
	input.Written(out)
	for _, name := range []string{"absent", ".", "empty", "written", "large", os.DevNull} {
		if !declines(func() { ReadAhead(name, 64) }) {
			t.Errorf("%s was read ahead", name)
		}
	}
	if !declines(func() { PathIn(os.DirFS("."), "../large") }) || !declines(func() { PathIn(os.DirFS(""), "large") }) {
		t.Error("a path that the library refuses was given")
	}
}

func drive(tree *Tree, visit func(Visit) error) error {
	for tree.Next() {
		for i, v := range tree.Visits() {
			if err := visit(v); err != nil {
				if !tree.Skip(i, err) {
					return err
				}
				break
			}
		}
	}
	return nil
}

// unreadable fails to list some folders, after it has given part of them.
type unreadable struct{ fs.FS }

func (u unreadable) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(u.FS, name)
	if len(entries)%3 == 0 {
		return entries[:len(entries)/2], io.ErrUnexpectedEOF
	}
	return entries, err
}

func TestWalksAsTheLibraryDoes(t *testing.T) {
	t.Chdir(t.TempDir())
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 200 {
		name := "tree"
		for range random.IntN(4) {
			name += fmt.Sprint("/", random.IntN(3), "d")
		}
		write(t, fmt.Sprint(name, "/", random.IntN(3), "f", i), i)
	}
	_ = os.Symlink("0d", "tree/link")
	system := unreadable{os.DirFS(".")}
	for seed := range 120 {
		root := []string{"tree", "tree", "tree", "./tree/", "absent", "tree/link"}[seed%6]
		var seen []string
		visit := func(v Visit) error {
			line := fmt.Sprint(v.Path, v.Entry, v.Err)
			if v.Info != nil {
				line += fs.FormatFileInfo(v.Info)
			}
			seen = append(seen, line)
			h := fnv.New32a()
			fmt.Fprint(h, seed, v.Path, v.Err)
			switch n := int(h.Sum32()>>8) % 400; {
			case n < 2:
				return []error{fs.SkipAll, io.EOF}[n]
			case n < seed:
				return fs.SkipDir
			}
			return nil
		}
		byEntry := func(path string, e fs.DirEntry, err error) error { return visit(Visit{Path: path, Entry: e, Err: err}) }
		byInfo := func(path string, i fs.FileInfo, err error) error { return visit(Visit{Path: path, Info: i, Err: err}) }
		compare := func(name string, tree *Tree, wantErr error) {
			want := seen
			seen = nil
			if err := drive(tree, visit); err != wantErr || !slices.Equal(seen, want) {
				t.Fatalf("%s, seed %d: got %v and %q\nwant %v and %q", name, seed, err, seen, wantErr, want)
			}
			seen = nil
		}
		compare("WalkDir", WalkDir(root), filepath.WalkDir(root, byEntry))
		compare("Walk", Walk(root), filepath.Walk(root, byInfo))
		compare("WalkFS", WalkFS(system, root), fs.WalkDir(system, root, byEntry))
	}
}

type counting struct {
	fs.FS
	lists *int
}

func (c counting) ReadDir(name string) ([]fs.DirEntry, error) {
	*c.lists++
	return fs.ReadDir(c.FS, name)
}

func TestSkippedFoldersAreNotListed(t *testing.T) {
	dir, lists := t.TempDir(), 0
	for i := range 30 {
		write(t, filepath.Join(dir, fmt.Sprint(i), "inner", "file"), 1)
	}
	err := drive(WalkFS(counting{os.DirFS(dir), &lists}, "."), func(v Visit) error {
		if v.Path != "." {
			return fs.SkipDir
		}
		return nil
	})
	if err != nil || lists != 1 {
		t.Errorf("got %v after listing %d folders, want only the root", err, lists)
	}
}
