package stage

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/word"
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

// HashIndex is the hash for keys that are small indices and are looked up in no table. It deals them to the lanes in turn.
func HashIndex(n int) uint64 { return uint64(n) << 56 }

// prefixMasks[n] selects the first n of 16 bytes.
var prefixMasks = func() (masks [17][2]uint64) {
	for n := range masks {
		masks[n] = [2]uint64{1<<(8*n) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()

// short reports whether s has 1 to 16 bytes, and 16 can be loaded from its start.
// Keys vary in length, so a branch on that would often be mispredicted; these
// conditions nearly always go the same way.
func short(s string) bool { return uint(len(s)-1) < 16 && word.Within(s, 16) }

// HashString adds a string to the hash h, which is 0 at first.
func HashString(h uint64, s string) uint64 {
	if !short(s) {
		return hashLong(h, s)
	}
	mask := &prefixMasks[len(s)]
	return mix(mix(word.At(s, 0)&mask[0], word.At(s, 8)&mask[1]^h), uint64(len(s)))
}

// hashLong takes any string, and agrees with HashString on the short ones.
func hashLong(h uint64, s string) uint64 {
	text := unsafe.Slice(unsafe.StringData(s), len(s))
	var padded [16]byte
	last := padded[:]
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
