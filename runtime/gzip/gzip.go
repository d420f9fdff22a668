// Package gzip makes readers of compress/gzip that can run ahead of the script,
// beside the parsing of their output and beside other files.
//
// Until a stage reads from it, such a reader works as any other. After that,
// a file or memory is unpacked again from its start by a faster decoder, which
// hands anything irregular back to the standard one. The bytes and errors are
// therefore those of compress/gzip, on damaged input too. A pipe cannot be read
// twice, so the standard decoder goes on with it, on its own goroutine.
package gzip

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"encoding/binary"
	"hash/crc32"
	"io"
	"reflect"
	"sync"

	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
	"github.com/makeparallel/makeparallel/runtime/internal/input"
	"github.com/makeparallel/makeparallel/runtime/internal/unpack"
)

type readerFields struct {
	gzip.Header
	r            flate.Reader
	decompressor io.ReadCloser
	digest, size uint32
	buf          [512]byte //lint:ignore U1000 it holds the place of the library's field
	err          error
	multistream  bool
}

var fieldsOf = imitate.Mirror[readerFields, gzip.Reader]()

// NewReader is [gzip.NewReader].
func NewReader(r io.Reader) (*gzip.Reader, error) {
	z := new(gzip.Reader)
	if err := Reset(z, r); err != nil {
		return nil, err
	}
	return z, nil
}

// Reset is [gzip.Reader.Reset], which must not be called on a reader that has been through here.
func Reset(z *gzip.Reader, r io.Reader) error {
	fields := fieldsOf(z)
	if fields == nil {
		return z.Reset(r)
	}
	old := fields.decompressor
	fields.decompressor = &unpacking{z: z, fields: fields, r: r, origin: originOf(r), member: new(inflater)}
	err := z.Reset(r)
	if err != nil {
		fields.decompressor = old // Close still asks that one.
	}
	return err
}

func init() {
	input.ProducerOf = func(r io.Reader) input.Producer {
		if fields := fieldsOf(embedded(r)); fields != nil {
			if u, ok := fields.decompressor.(*unpacking); ok {
				return producer{u}
			}
		}
		return nil
	}
}

// embedded returns the gzip.Reader that r is or embeds, or nil. A struct that embeds one takes its
// Read from there, since no stage reads through one that the script has declared on such a struct.
func embedded(r io.Reader) *gzip.Reader {
	z, _ := r.(*gzip.Reader)
	if v := reflect.Indirect(reflect.ValueOf(r)); z == nil && v.Kind() == reflect.Struct {
		if f, ok := v.Type().FieldByName("Reader"); ok && f.Anonymous && len(f.Index) == 1 {
			z, _ = reflect.TypeAssert[*gzip.Reader](v.Field(f.Index[0]))
		}
	}
	return z
}

// An inflater is the standard decompressor of one member. It is borrowed for that long, since
// making one costs as much as reading a small file.
type inflater struct{ standard io.ReadCloser }

var spare = sync.Pool{New: func() any { return flate.NewReader(nil) }}

func (f *inflater) Reset(r io.Reader, dictionary []byte) error {
	f.standard = spare.Get().(io.ReadCloser)
	return f.standard.(flate.Resetter).Reset(r, dictionary)
}

func (f *inflater) Read(p []byte) (n int, err error) {
	if n, err = f.standard.Read(p); err == io.EOF {
		f.retire()
	}
	return n, err
}

func (f *inflater) Close() error {
	if f.standard == nil {
		return nil
	}
	return f.standard.Close()
}

func (f *inflater) retire() {
	if f.standard != nil {
		spare.Put(f.standard)
		f.standard = nil
	}
}

// An unpacking is the decompressor of a gzip.Reader from one Reset to the next. Once reading ahead
// has begun it gives the bytes of a stream, as if they were one last member.
type unpacking struct {
	z      *gzip.Reader
	fields *readerFields // of z
	r      io.Reader
	origin origin
	member *inflater
	given  int64 // bytes that the script has read from members

	saved  bool           // the member may be needed again
	sought bool           // among the files unpacked ahead
	stream *input.Stream  // nil until reading ahead begins
	fast   *unpack.Reader // what fills the stream, if a standard reader does not
}

func (u *unpacking) Reset(r io.Reader, dictionary []byte) error { return u.member.Reset(r, dictionary) }

func (u *unpacking) Read(p []byte) (n int, err error) {
	if u.stream == nil {
		n, err = u.member.Read(p)
		u.given += int64(n)
		return n, err
	}
	if n, err = u.stream.Read(p); err == io.EOF {
		// The stream has checked the real trailers. The reader now looks for one, and then for the end.
		trailer := binary.LittleEndian.AppendUint32(nil, crc32.Update(u.fields.digest, crc32.IEEETable, p[:n]))
		u.fields.r = bytes.NewReader(binary.LittleEndian.AppendUint32(trailer, u.fields.size+uint32(n)))
	}
	return n, err
}

// Close does not report damage that lies ahead of what the script has read.
func (u *unpacking) Close() error {
	switch {
	case u.stream != nil && !u.stream.Ended():
		u.stream.Halt()
		return nil
	case u.fast != nil:
		return u.fast.Close()
	}
	return u.member.Close()
}

// A producer is an unpacking as a stage's source sees it.
type producer struct{ *unpacking }

// Remaining also takes over a file that is being unpacked already, so that a
// script gains from it even if the file is too small for a stage.
func (p producer) Remaining() (n int64, ok bool) {
	if p.fields.err != nil || p.stream != nil && p.stream.Ended() || !p.origin.check() {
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
	if n = p.origin.unpackedSize() - p.given; n <= 0 || !p.fields.multistream {
		return -1, true
	}
	return n, true
}

// worthRepeating is the most output that is unpacked again to change decoders.
const worthRepeating = 4 << 20

// restartable is false for a single member, after which the script may expect
// its input to stand exactly at the next.
func (p producer) restartable() bool {
	return p.stream == nil && p.origin.data != nil && p.fields.multistream && (p.given <= worthRepeating || p.saved)
}

func (p producer) Stream() *input.Stream {
	if p.restartable() {
		fast := unpack.NewReader(p.origin.data, p.origin.start, nil)
		p.follow(input.NewStream(fast), fast)
	} else if p.stream == nil {
		own := *p.z // The script may go on using its own.
		fieldsOf(&own).decompressor = p.member
		p.stream = input.NewStream(&own)
	}
	return p.stream
}

// follow goes on from a stream of the whole input.
func (u *unpacking) follow(stream *input.Stream, fast *unpack.Reader) {
	if !u.saved {
		u.member.retire()
	}
	u.stream, u.fast = stream, fast
	stream.Pass(u.given)
	stream.AtEnd = func(err error) {
		if err == io.EOF {
			u.origin.exhaust(u.r)
		}
	}
}

// Packed also keeps the producer from taking over a file that is being unpacked already.
func (p producer) Packed() (io.Reader, bool) {
	p.sought = true
	return p.fields.r, p.saved || p.stream == nil && p.origin.data != nil && p.fields.multistream
}

func (p producer) Save() func() {
	p.saved = true
	z, u := *p.z, *p.unpacking
	return func() {
		if p.stream != nil {
			p.stream.Halt()
		}
		*p.z, *p.unpacking = z, u
	}
}
