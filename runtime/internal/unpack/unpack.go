// Package unpack decompresses gzip data that can be read by position, about
// three times as fast as compress/gzip and with the same bytes and errors.
package unpack

import (
	"compress/gzip"
	"encoding/binary"
	"hash/crc32"
	"io"
	"math"

	"github.com/makeparallel/makeparallel/runtime/internal/reuse"
)

// A Reader reads all the members of a gzip stream. It leaves headers to
// compress/gzip, and replays a member with that package if anything in the
// body or trailer is wrong.
//
// Until a member has proved sound its latest output, the inflater's history, is
// held back: on a cut-off stream the standard decoder may stop a few symbols sooner.
type Reader struct {
	data    io.ReaderAt
	done    io.Closer // closed at the end, if not nil
	started bool
	kit     *kit // nil before the first read and after the last

	member   int64  // where the present member starts
	sum      uint32 // of its output so far
	out      []byte // ready to be given
	err      error  // due after out
	joined   bool   // err comes with the last of out
	replayer *gzip.Reader
}

// A kit is the memory that a Reader needs, which small files hand on.
type kit struct {
	header gzip.Reader
	inflater
}

var kits = reuse.Pool{New: func() any { return new(kit) }}

// NewReader returns a reader of the stream at start. An error in the first
// header comes from Read. Done, if not nil, is closed when Read gives an error.
func NewReader(data io.ReaderAt, start int64, done io.Closer) *Reader {
	return &Reader{data: data, member: start, done: done}
}

func (u *Reader) Read(p []byte) (n int, err error) {
	if !u.started {
		u.started, u.kit = true, kits.Get().(*kit)
		u.kit.in.reset(u.data, u.member)
		u.begin()
	}
	for len(u.out) == 0 && u.err == nil && u.replayer == nil {
		u.decode()
	}
	switch {
	case len(u.out) > 0:
		n = copy(p, u.out)
		if u.out = u.out[n:]; len(u.out) == 0 && u.joined {
			err = u.err
		}
	case u.err != nil:
		err = u.err
	default:
		n, u.err = u.replayer.Read(p)
		err = u.err
	}
	if err != nil && u.kit != nil {
		u.kit.in.reset(nil, 0)
		kits.Put(u.kit)
		if u.kit, u.out = nil, nil; u.done != nil {
			u.done.Close()
		}
	}
	return n, err
}

// begin reads a member's header. Between members the end of the input is a clean one.
func (u *Reader) begin() {
	u.kit.reset()
	u.member, u.sum = u.kit.in.position(), 0
	u.err = u.kit.header.Reset(&u.kit.in)
}

func (u *Reader) decode() {
	z := &u.kit.inflater
	given := max(0, z.total-history)
	from := z.fill()
	u.sum = crc32.Update(u.sum, crc32.IEEETable, z.out[from:z.n])
	switch {
	case z.ended() && u.trailerMatches():
		u.out, u.joined = z.out[:z.n], z.endsWithData()
		u.begin()
	case z.ended() || z.block == damaged:
		u.replay(given)
	default:
		u.out = z.out[:z.n-history]
	}
}

func (u *Reader) trailerMatches() bool {
	var trailer [8]byte
	u.kit.in.align()
	_, err := io.ReadFull(&u.kit.in, trailer[:])
	return err == nil && binary.LittleEndian.Uint64(trailer[:]) == uint64(u.kit.total)<<32|uint64(u.sum)
}

// replay hands the present member, and the rest, to the standard decoder.
func (u *Reader) replay(given int64) {
	u.replayer, u.err = gzip.NewReader(io.NewSectionReader(u.data, u.member, math.MaxInt64-u.member))
	if u.err == nil {
		_, u.err = io.CopyN(io.Discard, u.replayer, given)
	}
	if u.err == io.EOF {
		u.err = io.ErrUnexpectedEOF // the file has shrunk
	}
}

// Close gives the error of the standard Close, once everything has been read.
func (u *Reader) Close() error {
	if u.replayer == nil {
		return nil
	}
	return u.replayer.Close()
}
