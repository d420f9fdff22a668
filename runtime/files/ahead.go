// Package files makes whole files the rows of a stage. It takes their names, or the root of a tree, and gives their
// contents and the tree's entries before the script would have asked for them.
//
// The compiler has proved that the loop creates, changes and removes no file by name. What is left to check here is
// whether a file was opened for writing earlier, and whether reading it has an effect of its own.
package files

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"syscall"

	"github.com/makeparallel/makeparallel/runtime/internal/heap"
	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
	"github.com/makeparallel/makeparallel/runtime/internal/input"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
)

// The functions of this file are for prepare. They decline its row by a panic.
var errNotAhead = errors.New("the file is left for the script to read")

// ReadAhead is os.ReadFile for a file from which prepare makes up to growth times as many bytes.
// It declines one that would not fit the look-ahead.
func ReadAhead(name string, growth int) []byte {
	// The stage counts a file against the look-ahead only once it has been read, and all workers may be reading.
	return read(name, heap.Lookahead(0)/int64(max(growth, settings.Get().Workers/2)))
}

// smallFile is the size, for each worker, above which a file's rows are better divided than the files.
const smallFile = 32 << 10

// ReadSmall is ReadAhead for a file whose rows have a loop of their own, which takes over if they are many.
func ReadSmall(name string, growth int) []byte {
	workers := int64(settings.Get().Workers)
	return read(name, min(smallFile*workers, heap.Lookahead(0)/int64(growth)/workers))
}

func read(name string, most int64) []byte {
	// Even to open a pipe or a device may be seen. Files that the kernel makes up on each reading claim to be empty.
	info := Stat(name)
	if !imitate.Allowed || !info.Mode().IsRegular() || info.Size() == 0 || info.Size() > most {
		panic(errNotAhead)
	}
	// Package os would offer the file to the poller, which takes more system calls than reading it.
	fd, err := syscall.Open(name, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		panic(errNotAhead)
	}
	defer syscall.Close(fd)
	// The capacity is that of os.ReadFile, whose spare byte shows that the file ends where it claims to.
	data := make([]byte, max(info.Size()+1, 512))
	n, err := syscall.Read(fd, data)
	if err != nil || int64(n) != info.Size() {
		panic(errNotAhead)
	}
	return data[:n]
}

// Stat is os.Stat.
func Stat(name string) fs.FileInfo { return steady(os.Stat, name) }

// Lstat is os.Lstat.
func Lstat(name string) fs.FileInfo { return steady(os.Lstat, name) }

// Info is the entry's method.
func Info(entry fs.DirEntry) fs.FileInfo { return steady(fs.DirEntry.Info, entry) }

// steady declines a description that the loop may outdate.
func steady[T any](describe func(T) (fs.FileInfo, error), file T) fs.FileInfo {
	info, err := describe(file)
	if err == nil && input.IsWritten(info) {
		err = errNotAhead
	} else if err == nil && input.HasWritten() { // The commit may have written and closed it just now.
		info, err = describe(file)
	}
	if err != nil {
		panic(errNotAhead)
	}
	return info
}

// PathIn returns the name by which a result of os.DirFS opens a file.
func PathIn(dir fs.FS, name string) string {
	root := reflect.ValueOf(dir)
	local, err := filepath.Localize(name)
	if err != nil || !imitate.Allowed || root.Kind() != reflect.String || root.Len() == 0 {
		panic(errNotAhead)
	}
	path := root.String()
	if !os.IsPathSeparator(path[len(path)-1]) {
		path += string(os.PathSeparator)
	}
	return path + local
}

// A File stands for an os.File that has been read into memory, so a declined row leaves nothing open.
type File struct {
	name   string
	unread []byte
	closed bool
}

// Opened returns the named file, as if it had just been opened.
func Opened(name string, contents []byte) *File { return &File{name: name, unread: contents} }

// Name is that of os.File.
func (f *File) Name() string { return f.name }

// Read is that of os.File.
func (f *File) Read(p []byte) (int, error) {
	switch {
	case f.closed:
		return 0, &fs.PathError{Op: "read", Path: f.name, Err: fs.ErrClosed}
	case len(f.unread) == 0 && len(p) > 0:
		return 0, io.EOF
	}
	n := copy(p, f.unread)
	f.unread = f.unread[n:]
	return n, nil
}

// Stat is that of os.File.
func (f *File) Stat() (fs.FileInfo, error) {
	if f.closed {
		return nil, &fs.PathError{Op: "stat", Path: f.name, Err: fs.ErrClosed}
	}
	return os.Stat(f.name)
}

// Close is that of os.File.
func (f *File) Close() error {
	if f.closed {
		return &fs.PathError{Op: "close", Path: f.name, Err: fs.ErrClosed}
	}
	f.closed = true
	return nil
}
