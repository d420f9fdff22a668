// Package word reads short strings eight bytes at a time.
package word

import (
	"encoding/binary"
	"unsafe"
)

const (
	// Ones has 1 in each byte, so that Ones*c repeats c.
	Ones = 0x0101010101010101
	// Highs has the top bit of each byte.
	Highs = 0x80 * Ones

	// page divides the page size of every supported system.
	page = 4096
)

// Within reports whether n bytes from the start of s, which is not empty, lie
// on one page. They can then be read even if s is shorter. Testing the address
// in place of the length gives a branch that is nearly always predicted.
func Within(s string, n uintptr) bool {
	return uintptr(unsafe.Pointer(unsafe.StringData(s)))%page <= page-n
}

// At returns the eight bytes at offset i from the start of s, the first in the
// low byte. They must be in s, or pass [Within]. Bytes past the end of s are
// arbitrary, and may be changing: callers discard them.
//
//go:nocheckptr
//go:norace
func At(s string, i int) uint64 {
	b := (*[8]byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(s)), i))
	return uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
		uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
}

// Head returns the first eight bytes of s, which is not empty, as [At] does.
func Head(s string) uint64 {
	if Within(s, 8) {
		return At(s, 0)
	}
	return Copy(s)
}

// Copy returns the first eight bytes of s, padded with zeros, touching no others.
//
//go:noinline
func Copy(s string) uint64 {
	var b [8]byte
	copy(b[:], s)
	return binary.LittleEndian.Uint64(b[:])
}

// Equal sets the top bit of exactly those bytes of w that equal c.
func Equal(w uint64, c byte) uint64 {
	w ^= Ones * uint64(c)
	return ^((w&^Highs + 0x7f*Ones) | w) & Highs
}

// Gather packs the top bits of eight bytes, which have no other bits set, into
// one byte.
func Gather(highs uint64) uint64 {
	return highs >> 7 * 0x0102040810204080 >> 56
}
