// Package gzip has a drop-in form of compress/gzip's Reader that can run ahead
// of the script, beside the parsing of its output and beside other files.
//
// Until a stage reads from it, a Reader is just the standard one. After that,
// a file or memory is unpacked again from its start by a faster decoder, which
// hands anything irregular back to the standard one. The bytes and errors are
// therefore those of compress/gzip, on damaged input too. A pipe cannot be read
// twice, so the standard decoder goes on with it, on its own goroutine.
package gzip

import (
	"compress/gzip"
	"io"
	"sync"

	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
	"github.com/makeparallel/makeparallel/runtime/internal/input"
	"github.com/makeparallel/makeparallel/runtime/internal/unpack"
)

// Header is [gzip.Header].
type Header = gzip.Header

// A Reader is a [gzip.Reader].
type Reader struct {
	Header
	link
	*unpacking
}

type link = input.Link

// spare holds standard readers, since making one costs as much as reading a small file.
var spare = sync.Pool{New: func() any { return new(gzip.Reader) }}

// NewReader is [gzip.NewReader].
func NewReader(r io.Reader) (*Reader, error) {
	z := new(Reader)
	if err := z.Reset(r); err != nil {
		return nil, err
	}
	return z, nil
}

// Reset is [gzip.Reader.Reset].
func (z *Reader) Reset(r io.Reader) error {
	u := &unpacking{r: r, origin: originOf(r)}
	if z.unpacking != nil && z.idle() {
		z.retire()
	}
	u.standard = spare.Get().(*gzip.Reader)
	err := u.standard.Reset(r)
	u.failed = err != nil
	z.Header, z.link, z.unpacking = u.standard.Header, input.LinkTo(producer{u}), u
	return err
}

// Multistream is [gzip.Reader.Multistream].
func (z *Reader) Multistream(ok bool) {
	if z.unpacking != nil && z.standard != nil && z.idle() {
		z.single = !ok
		z.standard.Multistream(ok)
	}
}

// Read is [gzip.Reader.Read].
func (z *Reader) Read(p []byte) (n int, err error) {
	if z.stream != nil {
		return z.stream.Read(p)
	} else if z.standard == nil {
		return 0, io.EOF
	}
	n, err = z.standard.Read(p)
	z.given, z.failed = z.given+int64(n), err != nil
	if err == io.EOF && !z.single {
		z.retire()
	}
	return n, err
}

// Close is [gzip.Reader.Close]. It does not report damage that lies ahead of
// what the script has read.
func (z *Reader) Close() error {
	switch {
	case z.stream != nil && !z.stream.Ended():
		z.stream.Halt()
		return nil
	case z.fast != nil:
		return z.fast.Close()
	case z.standard == nil:
		return nil
	}
	return z.standard.Close()
}

// An unpacking is a Reader's state from one Reset to the next.
type unpacking struct {
	r        io.Reader
	origin   origin
	standard *gzip.Reader // nil once it is of no more use
	single   bool         // Multistream is off
	given    int64        // bytes that the script has read from standard
	failed   bool

	sought bool           // among the files unpacked ahead
	stream *input.Stream  // nil until reading ahead begins
	fast   *unpack.Reader // what fills the stream, if standard does not
}

// idle reports whether no other goroutine may be using the standard reader.
func (u *unpacking) idle() bool { return u.stream == nil || u.stream.Ended() }

func (u *unpacking) retire() {
	if u.standard != nil {
		spare.Put(u.standard)
		u.standard = nil
	}
}

// A producer is an unpacking as a stage's source sees it.
type producer struct{ *unpacking }

// Remaining also takes over a file that is being unpacked already, so that a
// script gains from it even if the file is too small for a stage.
func (p producer) Remaining() (n int64, ok bool) {
	if p.failed || p.stream != nil && p.stream.Ended() || !p.origin.check() {
		return 0, false
	}
	if !p.sought && p.restartable() {
		p.sought = true
		if file := expected.take(&p.origin); file != nil {
			p.follow(file.stream, file.fast)
		}
	}
	if p.stream != nil && p.fast != nil {
		p.given = p.stream.Pos()
	}
	if n = p.origin.unpackedSize() - p.given; n <= 0 || p.single {
		return -1, true
	}
	return n, true
}

// worthRepeating is the most output that is unpacked again to change decoders.
const worthRepeating = 4 << 20

// restartable is false for a single member, after which the script may expect
// its input to stand exactly at the next.
func (p producer) restartable() bool {
	return imitate.Allowed && p.stream == nil && p.origin.data != nil && !p.single && p.given <= worthRepeating
}

func (p producer) Stream() *input.Stream {
	if p.restartable() {
		fast := unpack.NewReader(p.origin.data, p.origin.start, nil)
		p.follow(input.NewStream(fast), fast)
	} else if p.stream == nil {
		p.stream = input.NewStream(p.standard)
	}
	return p.stream
}

// follow goes on from a stream of the whole input.
func (u *unpacking) follow(stream *input.Stream, fast *unpack.Reader) {
	u.retire()
	u.stream, u.fast = stream, fast
	stream.Pass(u.given)
	stream.AtEnd = func(err error) {
		if err == io.EOF {
			u.origin.exhaust(u.r)
		}
	}
}
