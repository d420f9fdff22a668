package unpack

import (
	"encoding/binary"
	"io"
)

const (
	inputSize = 64 << 10
	// inputMargin is the most that one turn of the decoder, or one block's
	// header, takes from the input.
	inputMargin = 1 << 10
)

// A bitReader reads by position, as bytes or as bits. Past the end it gives
// zero bits, so decoding needs no test for each symbol; overrun tells afterwards.
type bitReader struct {
	bits  uint64 // the low count are unread; any above are the same as in the input
	count uint
	at    int // the next byte to be taken into bits
	end   int // of what buffer holds

	data   io.ReaderAt
	offset int64 // of buffer in data
	err    error // what follows end, if it is known
	buffer [inputSize + 2*inputMargin]byte
}

func (b *bitReader) reset(data io.ReaderAt, offset int64) {
	b.data, b.offset, b.err = data, offset, nil
	b.bits, b.count, b.at, b.end = 0, 0, 0, 0
}

// stock makes sure of inputMargin bytes, real or not, unless overrun is true.
func (b *bitReader) stock() {
	if b.end-b.at >= inputMargin || b.err != nil {
		return
	}
	from := max(0, b.at-8) // align may give some back
	kept := copy(b.buffer[:], b.buffer[from:b.end])
	b.offset, b.at = b.offset+int64(from), b.at-from
	n, err := b.data.ReadAt(b.buffer[kept:inputSize], b.offset+int64(kept))
	if b.end, b.err = kept+n, err; err != nil {
		clear(b.buffer[b.end:][:2*inputMargin])
	}
}

// overrun reports whether bits from beyond the end have been used.
func (b *bitReader) overrun() bool { return b.at-int(b.count/8) > b.end }

// peek returns at least 56 bits.
func (b *bitReader) peek() uint64 {
	b.bits |= binary.LittleEndian.Uint64(b.buffer[b.at:]) << b.count
	b.at += int(63-b.count) / 8
	b.count |= 56
	return b.bits
}

// take consumes n bits and returns them.
func (b *bitReader) take(n uint) int {
	value := b.peek() & (1<<n - 1)
	b.bits, b.count = b.bits>>n, b.count-n
	return int(value)
}

// align goes on to the next whole byte. The methods below need that.
func (b *bitReader) align() {
	b.at -= int(b.count / 8)
	b.bits, b.count = 0, 0
}

func (b *bitReader) position() int64 { return b.offset + int64(b.at) }

func (b *bitReader) Read(p []byte) (int, error) {
	if b.stock(); b.at >= b.end {
		return 0, b.err
	}
	n := copy(p, b.buffer[b.at:b.end])
	b.at += n
	return n, nil
}

func (b *bitReader) ReadByte() (byte, error) {
	var one [1]byte
	_, err := b.Read(one[:])
	return one[0], err
}
