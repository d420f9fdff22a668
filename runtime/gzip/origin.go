package gzip

import (
	"bytes"
	"encoding/binary"
	"io"
	"os"
	"strings"

	"github.com/makeparallel/makeparallel/runtime/internal/input"
)

// An origin is where a reader's compressed bytes come from.
type origin struct {
	under io.Reader   // beneath any buffers
	data  io.ReaderAt // nil unless the bytes can be read again
	start int64

	checked, allowed bool
	size, estimate   int64
}

// originOf must be called before r is read.
func originOf(r io.Reader) origin {
	under, unread := input.Beneath(r)
	o := origin{under: under}
	switch under := under.(type) {
	case *bytes.Buffer:
		if under != nil && len(unread) == 0 {
			o.data, o.size = bytes.NewReader(under.Bytes()), int64(under.Len())
		}
	case *bytes.Reader:
		o.locate(under, unread)
		o.size = under.Size()
	case *strings.Reader:
		o.locate(under, unread)
		o.size = under.Size()
	case *os.File:
		o.locate(under, unread)
	}
	return o
}

func (o *origin) locate(r interface {
	io.ReaderAt
	io.Seeker
}, unread []byte) {
	offset, err := r.Seek(0, io.SeekCurrent)
	if err != nil {
		return
	}
	before, start := make([]byte, len(unread)), offset-int64(len(unread))
	if n, _ := r.ReadAt(before, start); bytes.Equal(before[:n], unread) {
		o.data, o.start = r, start
	}
}

// check reports whether the input may be read ahead. It asks only once, since
// afterwards another goroutine may be reading.
func (o *origin) check() bool {
	if o.checked {
		return o.allowed
	}
	o.checked = true
	left, ok := input.Remaining(o.under)
	if f, isFile := o.under.(*os.File); isFile && ok {
		offset, err := f.Seek(0, io.SeekCurrent)
		if o.size = offset + left; err != nil || left < 0 {
			o.data = nil
		}
	}
	o.allowed = ok
	return ok
}

// unpackedSize guesses the length of the output, or gives 0. The trailer has
// it exactly, unless there are several members or more than 4 GiB.
func (o *origin) unpackedSize() int64 {
	const usualRatio, bestRatio, trusted = 5, 1032, 64 << 20
	if packed := o.size - o.start; o.estimate == 0 && o.data != nil && packed > 0 {
		o.estimate = usualRatio * packed
		var trailer [4]byte
		if packed < smallFile || packed > trusted {
			return o.estimate
		}
		if n, _ := o.data.ReadAt(trailer[:], o.size-4); n == 4 {
			if size := int64(binary.LittleEndian.Uint32(trailer[:])); packed < size && size <= bestRatio*packed {
				o.estimate = size
			}
		}
	}
	return o.estimate
}

// exhaust leaves r, which was read through o, at its end.
func (o *origin) exhaust(r io.Reader) {
	// The script has had all its data, and the standard reader's last act is to
	// find nothing more, so an error here has no one to go to.
	if s, ok := o.under.(io.Seeker); ok {
		_, _ = s.Seek(0, io.SeekEnd)
	}
	if _, isFile := r.(*os.File); !isFile {
		_, _ = io.Copy(io.Discard, r)
	}
}
