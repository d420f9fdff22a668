package chunk

import (
	"encoding/binary"
	"sync"
	"time"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/reuse"
)

// A Codec lists the parts of a row that must survive a spill. It is a type with
// no fields, so that the zero [List] has one.
type Codec[T any] interface {
	// Code passes each part of each row, in order, to [Plain], [String], [Time],
	// [Optional] or [Pinned]. The same method measures, encodes and decodes.
	// Parts that it leaves out come back with arbitrary values.
	Code(c *Coder, rows []T)
}

// Raw is the codec of a type that holds no pointers.
type Raw[T any] struct{}

// Code implements [Codec].
func (Raw[T]) Code(c *Coder, rows []T) {
	if len(rows) > 0 {
		c.bytes(unsafe.Slice((*byte)(unsafe.Pointer(&rows[0])), len(rows)*int(unsafe.Sizeof(rows[0]))))
	}
}

// Strings is the codec of a string type.
type Strings[T ~string] struct{}

// Code implements [Codec].
func (Strings[T]) Code(c *Coder, rows []T) {
	for i := range rows {
		String(c, &rows[i])
	}
}

// A Coder measures, encodes or decodes the values that a [Codec] gives it. The
// encoding lives no longer than the process, so it uses the machine's own forms.
type Coder struct {
	step step
	data []byte // encoded so far, or left to decode
	pins []any  // values that stay in memory; the data holds their indexes

	outside  int  // when measuring: bytes that the rows refer to
	pointers bool // when measuring: whether the rows can refer to any
}

type step uint8

const (
	measuring step = iota
	encoding
	decoding
)

// Plain codes a value that holds no pointers.
func Plain[V any](c *Coder, v *V) {
	if c.step != measuring {
		c.bytes(unsafe.Slice((*byte)(unsafe.Pointer(v)), unsafe.Sizeof(*v)))
	}
}

// String codes a string. A decoded string has its own memory, so that keeping
// it does not keep a block.
func String[S ~string](c *Coder, s *S) {
	switch c.step {
	case measuring:
		c.outside += len(*s)
		c.pointers = true
	case encoding:
		c.data = append(binary.AppendUvarint(c.data, uint64(len(*s))), *s...)
	case decoding:
		n := c.next()
		*s, c.data = S(c.data[:n]), c.data[n:]
	}
}

// Optional codes a pointer, which may be nil, to a value that holds none. It
// comes back pointing to a copy.
func Optional[V any](c *Coder, p **V) {
	present := *p != nil
	Plain(c, &present)
	switch {
	case c.step == measuring:
		c.outside += int(unsafe.Sizeof(**p))
		c.pointers = true
	case present && c.step == decoding:
		*p = new(V)
		Plain(c, *p)
	case present:
		Plain(c, *p)
	case c.step == decoding:
		*p = nil
	}
}

// Pinned codes a value whose identity matters, such as a pointer, by keeping it in memory.
func Pinned[V any](c *Coder, v *V) {
	switch c.step {
	case measuring:
		c.pointers = true
	case encoding:
		c.data = binary.AppendUvarint(c.data, uint64(len(c.pins)))
		c.pins = append(c.pins, *v)
	case decoding:
		*v, _ = c.pins[c.next()].(V) // Only a nil interface fails the assertion.
	}
}

// Time codes a time so that it comes back equal under ==.
func Time(c *Coder, t *time.Time) {
	var parts [2]int64
	switch c.step {
	case measuring:
		c.pointers = true
	case encoding:
		parts = [2]int64{t.Unix(), int64(t.Nanosecond())}
		if place := t.Location(); time.Unix(parts[0], parts[1]).In(place) != *t {
			Pinned(c, t) // It has a reading of the monotonic clock.
		} else if n := len(c.pins); n > 0 && c.pins[n-1] == any(place) {
			c.data = binary.AppendUvarint(c.data, uint64(n-1))
		} else {
			Pinned(c, &place)
		}
		Plain(c, &parts)
	case decoding:
		pin := c.pins[c.next()]
		Plain(c, &parts)
		if place, ok := pin.(*time.Location); ok {
			*t = time.Unix(parts[0], parts[1]).In(place)
		} else {
			*t = pin.(time.Time)
		}
	}
}

func (c *Coder) bytes(b []byte) {
	switch c.step {
	case encoding:
		c.data = append(c.data, b...)
	case decoding:
		c.data = c.data[copy(b, c.data):]
	}
}

func (c *Coder) next() uint64 {
	n, size := binary.Uvarint(c.data)
	c.data = c.data[size:]
	return n
}

var (
	coders    = reuse.Pool{New: func() any { return new(Coder) }} // with their buffers
	measurers = sync.Pool{New: func() any { return new(Coder) }}  // have none, and may be wanted for each row
)

func newCoder(s step, pins []any) *Coder {
	c := coders.Get().(*Coder)
	*c = Coder{step: s, data: c.data[:0], pins: pins}
	return c
}

func (c *Coder) done() {
	c.pins = nil
	coders.Put(c)
}

// measure returns the number of bytes that rows refer to, and whether rows of
// this type refer to anything.
func measure[T any, C Codec[T]](rows []T) (outside int, pointers bool) {
	var codec C
	c := measurers.Get().(*Coder)
	defer measurers.Put(c)
	*c = Coder{step: measuring}
	codec.Code(c, rows)
	return c.outside, c.pointers
}

// decode fills rows from r. If previous is not nil, r begins with a record to be put there.
func decode[T any, C Codec[T]](r record, pins []any, rows []T, previous *record) {
	var codec C
	c := newCoder(decoding, pins)
	defer c.done()
	buffer := r.read(c.data)
	c.data = buffer
	if previous != nil {
		Plain(c, previous)
	}
	codec.Code(c, rows)
	c.data = buffer
}

// recycle offers rows, which nothing uses any more, for reuse.
func recycle[T any, C Codec[T]](rows []T) {
	if rows = rows[:cap(rows)]; len(rows) > 0 {
		if _, pointers := measure[T, C](rows[:1]); pointers {
			clear(rows)
		}
		stockOf[T]().put(rows)
	}
}
