package stage

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"unsafe"
)

// Odd constants with evenly mixed bits.
const (
	salt1 = 0x9e3779b97f4a7c15
	salt2 = 0xc2b2ae3d27d4eb4f
)

func mix(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a^salt1, b^salt2)
	return hi ^ lo
}

// HashInt adds an integer to the hash h, which is 0 at first.
func HashInt(h, n uint64) uint64 { return mix(mix(n, h), 0) }

// prefixMasks[n] selects the first n of 16 bytes.
var prefixMasks = func() (masks [17][2]uint64) {
	for n := range masks {
		masks[n] = [2]uint64{1<<(8*n) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()

// HashString adds a string to the hash h, which is 0 at first.
//
// Keys vary in length, so a branch on it would often be mispredicted. Instead,
// 16 bytes are loaded wherever that stays within a page, and the excess is
// masked off; hence the directives.
//
//go:nocheckptr
//go:norace
func HashString(h uint64, s string) uint64 {
	p := unsafe.Pointer(unsafe.StringData(s))
	if uint(len(s)-1) >= 16 || uintptr(p)&4095 > 4096-16 {
		return hashLong(h, s)
	}
	block, mask := (*[16]byte)(p), &prefixMasks[len(s)]
	a := binary.LittleEndian.Uint64(block[:8]) & mask[0]
	b := binary.LittleEndian.Uint64(block[8:]) & mask[1]
	return mix(mix(a, b^h), uint64(len(s)))
}

// hashLong takes any string, and agrees with HashString on the short ones.
func hashLong(h uint64, s string) uint64 {
	text := unsafe.Slice(unsafe.StringData(s), len(s))
	var short [16]byte
	last := short[:]
	if len(text) < 16 {
		copy(last, text)
	} else {
		last = text[len(text)-16:]
	}
	for ; len(text) > 16; text = text[16:] {
		h = mix(binary.LittleEndian.Uint64(text), binary.LittleEndian.Uint64(text[8:])^h)
	}
	return mix(mix(binary.LittleEndian.Uint64(last), binary.LittleEndian.Uint64(last[8:])^h), uint64(len(s)))
}

var hashSeed = maphash.MakeSeed()

// HashOf adds any comparable value to the hash h, which is 0 at first. Like a
// map, it panics on an interface that holds an incomparable value.
func HashOf[T comparable](h uint64, value T) uint64 {
	return mix(maphash.Comparable(hashSeed, value), h)
}
