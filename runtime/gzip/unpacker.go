package gzip

import (
	"bufio"
	"compress/gzip"
	"encoding/binary"
	"hash/crc32"
	"io"
	"math"
	"sync"

	"github.com/klauspost/compress/flate"
)

// holdBack is how much output waits until more has been decoded. On a stream
// that is cut off, the fast decoder may get a few symbols further than the
// standard one, and each is at most 258 bytes.
const holdBack = 32 << 10

// An unpacker reads all the members of a gzip stream by position, and gives
// what compress/gzip would. It leaves headers to that package, and replays a
// member with it if anything in the body or trailer is wrong.
type unpacker struct {
	data    io.ReaderAt
	section *io.SectionReader
	done    io.Closer // closed at the end, if not nil
	*kit              // nil before the first read and after the last

	member     int64  // where the present member starts
	sum        uint32 // of the member's output so far
	size       int64
	out        []byte // decoded and not yet given
	sure       int    // how much of out may be given
	err        error  // due after out
	joined     bool   // err comes with the last of out, as it would have
	replayer   *gzip.Reader
	hasStarted bool
}

// A kit is the memory that an unpacker needs, which small files share.
type kit struct {
	in      *bufio.Reader
	header  gzip.Reader
	inflate io.ReadCloser
	space   [5 * holdBack]byte
}

var kits = sync.Pool{New: func() any {
	in := bufio.NewReaderSize(nil, 64<<10)
	return &kit{in: in, inflate: flate.NewReader(in)}
}}

func newUnpacker(data io.ReaderAt, start int64, done io.Closer) *unpacker {
	u := &unpacker{data: data, section: io.NewSectionReader(data, 0, math.MaxInt64), done: done}
	_, u.err = u.section.Seek(start, io.SeekStart)
	return u
}

func (u *unpacker) Read(p []byte) (n int, err error) {
	if !u.hasStarted {
		u.hasStarted, u.kit = true, kits.Get().(*kit)
		u.in.Reset(u.section)
		u.begin()
	}
	for u.sure == 0 && u.err == nil && u.replayer == nil {
		u.decode()
	}
	switch {
	case u.sure > 0:
		n = copy(p, u.out[:u.sure])
		if u.out, u.sure = u.out[n:], u.sure-n; u.sure == 0 && u.joined {
			err = u.err
		}
	case u.err != nil:
		err = u.err
	default:
		n, u.err = u.replayer.Read(p)
		err = u.err
	}
	if err != nil && u.kit != nil {
		u.in.Reset(nil)
		kits.Put(u.kit)
		if u.kit = nil; u.done != nil {
			u.done.Close()
		}
	}
	return n, err
}

// begin reads a member's header. Between members the end of the input is a clean one.
func (u *unpacker) begin() {
	offset, _ := u.section.Seek(0, io.SeekCurrent) // it cannot fail
	u.member, u.sum, u.size = offset-int64(u.in.Buffered()), 0, 0
	if u.err = u.header.Reset(u.in); u.err == nil {
		u.err = u.inflate.(flate.Resetter).Reset(u.in, nil)
	}
}

// decode adds to out, none of which may be given yet.
func (u *unpacker) decode() {
	u.out = u.space[:copy(u.space[:], u.out)]
	var n int
	var err error
	for err == nil && len(u.out) < len(u.space) {
		n, err = u.inflate.Read(u.space[len(u.out):])
		u.sum = crc32.Update(u.sum, crc32.IEEETable, u.space[len(u.out):][:n])
		u.out, u.size = u.space[:len(u.out)+n], u.size+int64(n)
	}
	switch {
	case err == nil:
		u.sure = len(u.out) - holdBack
	case err == io.EOF && u.trailerMatches():
		u.begin()
		u.sure, u.joined = len(u.out), n > 0
	default:
		u.replay(u.size - int64(len(u.out)))
	}
}

func (u *unpacker) trailerMatches() bool {
	trailer, err := u.in.Peek(8)
	if err != nil || binary.LittleEndian.Uint64(trailer) != uint64(u.size)<<32|uint64(u.sum) {
		return false
	}
	_, err = u.in.Discard(8)
	return err == nil
}

// replay hands the present member, and the rest, to the standard decoder.
func (u *unpacker) replay(given int64) {
	u.out, u.joined = nil, false
	u.replayer, u.err = gzip.NewReader(io.NewSectionReader(u.data, u.member, math.MaxInt64-u.member))
	if u.err == nil {
		_, u.err = io.CopyN(io.Discard, u.replayer, given)
	}
	if u.err == io.EOF {
		u.err = io.ErrUnexpectedEOF // the file has shrunk
	}
}

// close gives the error of the standard Close, once everything has been read.
func (u *unpacker) close() error {
	if u.replayer == nil {
		return nil
	}
	return u.replayer.Close()
}
