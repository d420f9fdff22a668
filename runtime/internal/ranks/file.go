package ranks

import (
	"hash/crc32"
	"os"
	"path/filepath"
	"strconv"
	"sync"

	"github.com/makeparallel/makeparallel/runtime/internal/wire"
)

// A FileID is what every rank must agree on before it reads its share of a
// file. Device and inode numbers are left out, as they differ between machines.
type FileID struct {
	Path     string // absolute
	Size     int64
	Modified int64
	Sample   uint32 // a checksum of the first, middle and last bytes
}

const sampleSize = 1 << 10

// Identify describes an open regular file. It reports false if no path leads to it.
func Identify(f *os.File) (id FileID, ok bool) {
	info, err := f.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return id, false
	}
	for _, path := range []string{LinkOf(f), f.Name()} {
		if path, err = filepath.EvalSymlinks(path); err == nil {
			path, err = filepath.Abs(path)
		}
		if named, statErr := os.Stat(path); err == nil && statErr == nil && os.SameFile(info, named) {
			return identify(path, f)
		}
	}
	return id, false
}

// IdentifyPath is Identify for a file that is not open. It opens no pipe or device.
func IdentifyPath(path string) (FileID, bool) {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		if f, err := os.Open(path); err == nil {
			defer f.Close()
			return Identify(f)
		}
	}
	return FileID{}, false
}

// IdentifyWritten is Identify for a file that may be open only for writing.
func IdentifyWritten(f *os.File) (FileID, bool) { return IdentifyPath(LinkOf(f)) }

// OpenToWrite is [FileID.Open] for writing. It returns nil if the file may only be read.
func (id FileID) OpenToWrite() *os.File {
	f := id.Open()
	defer f.Close()
	again, _ := os.OpenFile(LinkOf(f), os.O_WRONLY, 0) // The result tells.
	return again
}

// LinkOf names f by its descriptor, which on Linux finds a redirected standard input too.
func LinkOf(f *os.File) (path string) {
	if conn, err := f.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { path = "/proc/self/fd/" + strconv.Itoa(int(fd)) }) // A closed file has no link.
	}
	return path
}

func identify(path string, f *os.File) (FileID, bool) {
	info, err := f.Stat()
	if err != nil {
		return FileID{}, false
	}
	id := FileID{Path: path, Size: info.Size(), Modified: info.ModTime().UnixNano()}
	sample := make([]byte, min(sampleSize, id.Size))
	for i := range int64(3) {
		if _, err := f.ReadAt(sample, (id.Size-int64(len(sample)))*i/2); err != nil {
			return id, false
		}
		id.Sample = crc32.Update(id.Sample, crc32.IEEETable, sample)
	}
	return id, true
}

// Open opens this rank's view of a file, and refuses unless it is the same.
func (id FileID) Open() *os.File {
	// Merely opening a pipe or a device has effects.
	if info, err := os.Stat(id.Path); err == nil && info.Mode().IsRegular() {
		if f, err := os.Open(id.Path); err == nil {
			if seen, ok := identify(id.Path, f); ok && seen == id {
				return f
			}
			f.Close()
		}
	}
	wire.Refuse("%s is missing or different there; put the inputs on a shared file system", id.Path)
	return nil
}

// files are those that a visit has open.
type files struct {
	mu   sync.Mutex
	open map[FileID]*os.File
}

// File is [FileID.Open] for a file that stays open until the visit ends.
func (v *Visit) File(id FileID) *os.File {
	s := &v.files
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open[id] == nil {
		f := id.Open()
		if s.open == nil {
			s.open = map[FileID]*os.File{}
		}
		s.open[id] = f
	}
	return s.open[id]
}

func (s *files) close() {
	for _, f := range s.open {
		f.Close()
	}
}
