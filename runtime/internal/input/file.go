package input

import (
	"bytes"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/stash"
)

// A File is a store over a regular file, or over a reader of memory. Workers
// use positioned reads, which leave its offset alone.
type File struct {
	r interface {
		io.ReadSeeker
		io.ReaderAt
	}
	size   int64
	offset int64 // where r stands
	watch  watch

	identified sync.Once
	id         ranks.FileID
	shared     bool
}

// Over returns a store, for CopyAt only, over a file that rank 0 is reading.
func Over(f *os.File) *File { return &File{r: f} }

// InMemory returns a store over text.
func InMemory(text string) *File { return &File{r: strings.NewReader(text), size: int64(len(text))} }

// ID reports whether other ranks can be asked to read the file, and by what name.
// It may be called from any goroutine.
func (f *File) ID() (ranks.FileID, bool) {
	f.identified.Do(func() {
		if file, ok := f.r.(*os.File); ok {
			f.id, f.shared = ranks.Identify(file)
		}
	})
	return f.id, f.shared
}

// Away is that of a [Fixed] input, and returns nil for any other.
func (f *File) Away(from, to int64) []stash.Address {
	if fixed, ok := f.r.(Fixed); ok {
		return fixed.Away(from, to)
	}
	return nil
}

// openFile refuses unless unread is what precedes the offset. It is not if the
// script has moved the file from under its reader.
func openFile(f *File, unread []byte) (Store, int64) {
	var err error
	if f.offset, err = f.r.Seek(0, io.SeekCurrent); err != nil {
		return nil, 0
	}
	before := make([]byte, len(unread))
	if n := f.CopyAt(before, f.offset-int64(len(before))); !bytes.Equal(before[:n], unread) {
		return nil, 0
	}
	return f, f.offset
}

// Size is the length of the file when it was opened. The script reads
// whatever is added later.
func (f *File) Size() int64 { return f.size }

// Next moves the file's own offset, so a script that reads to the end leaves
// it at the end.
func (f *File) Next(p []byte, pos int64) (int, error) {
	if pos != f.offset {
		if _, err := f.r.Seek(pos, io.SeekStart); err != nil {
			// The file is probably closed, and the script expects a read's error.
			if _, readErr := f.r.Read(p); readErr != nil {
				err = readErr
			}
			return 0, err
		}
	}
	n, err := f.r.Read(p)
	f.offset = pos + int64(n)
	return n, err
}

// CopyAt drops a read's error: the script meets it when it gets that far.
func (f *File) CopyAt(p []byte, pos int64) int {
	n, _ := f.r.ReadAt(p, pos)
	return n
}

// Holds is false once the script has opened the file for writing.
func (f *File) Holds(int64) bool { return f.watch.untouched() }

// Pass has nothing to free.
func (f *File) Pass(int64) {}
