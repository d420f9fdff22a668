// Package input gives workers access to bytes that the script has not read yet.
// It knows nothing of rows.
package input

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/makeparallel/makeparallel/runtime/internal/stash"
)

// A Store holds an input's bytes by position. Only CopyAt may be called from
// any goroutine; the rest belongs to the script's.
type Store interface {
	// Next reads at pos as the script's reader would: it may block, and it
	// gives the input's errors.
	Next(p []byte, pos int64) (int, error)

	// CopyAt copies the bytes at pos that are to hand, and says how many.
	CopyAt(p []byte, pos int64) int

	// Holds reports whether what was read ahead from pos on is still good.
	Holds(pos int64) bool

	// Pass says that nothing before pos is needed again.
	Pass(pos int64)
}

// Fixed is an input of the runtime's own, which any goroutine may read at any position.
type Fixed struct {
	*io.SectionReader
	// Away returns where other ranks hold the bytes from one position up to another, and some that follow. It returns nil unless they hold all.
	Away func(from, to int64) []stash.Address
}

// Remaining estimates the bytes left in r, or gives -1 if that is unknown. It
// reads nothing. If r must not be read ahead, ok is false.
func Remaining(r io.Reader) (n int64, ok bool) {
	switch r := r.(type) {
	case nil:
		return 0, false
	case *os.File:
		return remainingInFile(r)
	case *strings.Reader:
		return int64(r.Len()), true
	case *bytes.Reader:
		return int64(r.Len()), true
	case *bytes.Buffer:
		return int64(r.Len()), true
	case Fixed:
		offset, err := r.Seek(0, io.SeekCurrent)
		return r.Size() - offset, err == nil
	}
	if p := ProducerOf(r); p != nil {
		return p.Remaining()
	}
	return -1, !mayBeWritten()
}

func remainingInFile(f *os.File) (n int64, ok bool) {
	info, err := f.Stat()
	// Nobody types fast enough to gain, and others may want the terminal next.
	if err != nil || info.Mode()&(fs.ModeCharDevice|fs.ModeDir) != 0 || IsWritten(info) {
		return 0, false
	}
	if !info.Mode().IsRegular() {
		return -1, true
	}
	offset, err := f.Seek(0, io.SeekCurrent)
	return max(0, info.Size()-offset), err == nil
}

// Open begins reading r ahead, and returns r's position in the store. Unread
// is what the caller has taken from r but not used; it lies just before that
// position. The store is nil, and r untouched, if r must not be read ahead.
func Open(r io.Reader, unread []byte) (Store, int64) {
	if _, ok := Remaining(r); !ok {
		return nil, 0
	}
	var s *Stream
	switch r := r.(type) {
	case *os.File:
		info, err := r.Stat()
		if err != nil {
			return nil, 0
		}
		if info.Mode().IsRegular() {
			return openFile(&File{r: r, size: info.Size(), watch: watch{r, info, openings.Load()}}, unread)
		}
	case *strings.Reader:
		return openFile(&File{r: r, size: r.Size()}, unread)
	case *bytes.Reader:
		return openFile(&File{r: r, size: r.Size()}, unread)
	case Fixed:
		return openFile(&File{r: r, size: r.Size()}, unread)
	case *bytes.Buffer:
		s = streamOf(r)
	default:
		if p := ProducerOf(r); p != nil {
			s = p.Stream()
		}
	}
	if s == nil {
		_, isFile := r.(*os.File)
		s = NewStream(r)
		s.tethered = !isFile
	}
	return s, s.restore(unread)
}

// A Producer is a reader that makes its own stream, such as a decompressor.
// From then on it reads through that stream, so the script can go on using it
// while it runs ahead.
type Producer interface {
	Remaining() (n int64, ok bool)
	Stream() *Stream
	// Packed returns what it reads, and whether its stream leaves that, and its own state, as they are.
	Packed() (r io.Reader, untouched bool)
	// Save is called just before Stream. It returns a function that ends the stream, and makes the producer as it is now.
	Save() (restore func())
}
