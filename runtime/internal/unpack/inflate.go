package unpack

import (
	"encoding/binary"
	"io"
	"unsafe"
)

const (
	history    = 32 << 10 // how far back a match may reach
	outputSize = history + 192<<10
	// outputMargin is the most that one turn writes, with what it copies in excess.
	outputMargin = 512
)

// An inflater decodes DEFLATE (RFC 1951). It gains on compress/flate by taking
// input eight bytes at a time and copying matches in whole words, and by never
// saying what is wrong: it accepts only what that package does, and otherwise
// just gives up.
type inflater struct {
	in     bitReader
	n      int // how much of out is filled
	block  blockState
	final  bool
	stored int // bytes left in a stored block

	total   int64 // output so far
	flushed int64 // output before the last empty block that was not the final one

	literals, distances code
	out                 [outputSize + outputMargin]byte
}

type blockState uint8

const (
	between blockState = iota
	inStored
	inCoded
	damaged
)

func (z *inflater) reset() { z.n, z.block, z.final, z.total, z.flushed = 0, between, false, 0, 0 }

func (z *inflater) ended() bool { return z.final && z.block == between }

// fill decodes until out is full, the stream ends or it proves damaged. What
// was there is dropped, but for the history. It returns where the new bytes start.
func (z *inflater) fill() (from int) {
	z.n = copy(z.out[:], z.out[max(0, z.n-history):z.n])
	from = z.n
	for z.n < outputSize && z.block != damaged && !z.ended() {
		before := z.n
		switch z.in.stock(); z.block {
		case between:
			z.block = z.header()
		case inStored:
			z.block = z.copyStored()
		case inCoded:
			z.block = z.decode()
		}
		if z.total += int64(z.n - before); z.in.overrun() {
			z.block = damaged
		}
	}
	return from
}

// endsWithData reports whether compress/flate would give the end of the stream
// together with the last bytes. It gives bytes sooner when its window is full
// and at an empty block. A bufio.Scanner at its limit can tell the difference.
func (z *inflater) endsWithData() bool { return z.total%history != 0 && z.total != z.flushed }

func (z *inflater) header() blockState {
	z.final = z.in.take(1) == 1
	var lengths [mostSymbols + 32]uint8
	literals, distances := mostSymbols, 32
	switch z.in.take(2) {
	case 0:
		z.in.align()
		z.stored = z.in.take(16)
		if z.stored == 0 && !z.final {
			z.flushed = z.total
		}
		if z.in.take(16) != z.stored^0xffff {
			return damaged
		}
		z.in.align()
		return inStored
	case 1:
		fixedLengths(&lengths)
	case 2:
		literals, distances = 257+z.in.take(5), 1+z.in.take(5)
		if literals > 286 || distances > 30 || !z.readLengths(lengths[:literals+distances]) {
			return damaged
		}
	default:
		return damaged
	}
	if !z.literals.build(lengths[:literals], &literalSymbols) ||
		!z.distances.build(lengths[literals:][:distances], &distanceSymbols) {
		return damaged
	}
	return inCoded
}

func fixedLengths(lengths *[mostSymbols + 32]uint8) {
	for s := range lengths {
		switch {
		case s >= mostSymbols:
			lengths[s] = 5
		case s < 144 || s >= 280:
			lengths[s] = 8
		case s < 256:
			lengths[s] = 9
		default:
			lengths[s] = 7
		}
	}
}

// readLengths reads the code lengths of a block, which are themselves coded.
func (z *inflater) readLengths(lengths []uint8) bool {
	order := [...]uint8{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}
	var own [len(order)]uint8
	for _, s := range order[:4+z.in.take(4)] {
		own[s] = uint8(z.in.take(3))
	}
	c := &z.distances // free until the lengths are known
	if !c.build(own[:], &lengthSymbols) {
		return false
	}
	for at := 0; at < len(lengths); {
		e := c.find(z.in.peek())
		z.in.take(e.width())
		length, repeat := uint8(e>>16), 1
		switch {
		case e == invalid, length == 16 && at == 0:
			return false
		case length == 16:
			length, repeat = lengths[at-1], 3+z.in.take(2)
		case length == 17:
			length, repeat = 0, 3+z.in.take(3)
		case length == 18:
			length, repeat = 0, 11+z.in.take(7)
		}
		if at+repeat > len(lengths) {
			return false
		}
		for range repeat {
			lengths[at] = length
			at++
		}
	}
	return true
}

func (z *inflater) copyStored() blockState {
	n, err := io.ReadFull(&z.in, z.out[z.n:min(z.n+z.stored, outputSize)])
	z.n, z.stored = z.n+n, z.stored-n
	switch {
	case err != nil:
		return damaged
	case z.stored > 0:
		return inStored
	}
	return between
}

// decode goes on with a coded block, for as long as the buffers allow.
func (z *inflater) decode() blockState {
	z.decodeCommon()
	in := &z.in
	e := z.literals.find(in.peek())
	value := e.value(in.bits)
	in.take(e.width())
	switch {
	case e&invalid != 0:
		return damaged
	case e&endOfBlock != 0:
		return between
	case e&literal != 0:
		z.out[z.n] = byte(value)
		z.n++
		return inCoded
	}
	e = z.distances.find(in.peek())
	distance := e.value(in.bits)
	if in.take(e.width()); e&invalid != 0 || distance > z.n {
		return damaged
	}
	for range value {
		z.out[z.n] = z.out[z.n-distance]
		z.n++
	}
	return inCoded
}

// decodeCommon decodes literals and matches with short codes, and stops before
// anything else. It calls nothing, so that its state stays in registers, and
// the buffers' margins stand in for checks of bounds.
func (z *inflater) decodeCommon() {
	bits, count, at, n := z.in.bits, z.in.count, z.in.at, z.n
	for n < outputSize-outputMargin && at < z.in.end-32 {
		bits |= binary.LittleEndian.Uint64(z.input(at)[:]) << (count & 63)
		at += int(63-count) >> 3
		count |= 56
		e := z.literals.table[bits&tableMask]
		if e&literal != 0 {
			// Of 56 bits, a literal leaves enough for a match with short codes.
			z.output(n)[0] = byte(e >> 16)
			n, bits, count = n+1, bits>>e.width(), count-e.width()
			if e = z.literals.table[bits&tableMask]; e&literal != 0 {
				z.output(n)[0] = byte(e >> 16)
				n, bits, count = n+1, bits>>e.width(), count-e.width()
				continue
			}
		}
		rest := bits >> e.width()
		d := z.distances.table[rest&tableMask]
		from := n - d.value(rest)
		if (e|d)&(endOfBlock|longCode|invalid) != 0 || from < 0 {
			break
		}
		end := n + e.value(bits)
		bits, count = rest>>d.width(), count-e.width()-d.width()
		if n-from >= 16 {
			z.move(n, from)
			z.move(n+16, from+16)
			for n, from = n+32, from+32; n < end; n, from = n+16, from+16 {
				z.move(n, from)
			}
		} else {
			// Each copy is right as far as the distance, which then doubles.
			for ; n < end && n-from < 16; n += n - from {
				z.move(n, from)
			}
			for ; n < end; n, from = n+16, from+16 {
				z.move(n, from)
			}
		}
		n = end
	}
	z.in.bits, z.in.count, z.in.at, z.n = bits, count, at, n
}

func (z *inflater) input(at int) *[8]byte {
	return (*[8]byte)(unsafe.Add(unsafe.Pointer(&z.in.buffer), at))
}

func (z *inflater) output(at int) *[16]byte {
	return (*[16]byte)(unsafe.Add(unsafe.Pointer(&z.out), at))
}

// move copies 16 bytes of output. Going through a variable lets the compiler
// do so inline although the two may overlap.
func (z *inflater) move(to, from int) {
	word := *z.output(from)
	*z.output(to) = word
}
