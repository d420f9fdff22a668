package simd

import "math/bits"

// A level is a set of instructions that the kernels may use.
type level int

const (
	portable level = iota
	avx2           // with BMI1 and POPCNT
	avx512         // with BW and VBMI2
)

var supported = detect()

// Vectors reports whether AVX2 and AVX-512 instructions may be used.
func Vectors() (hasAVX2, hasAVX512 bool) { return supported >= avx2, supported >= avx512 }

// detect asks both the processor and the system, which must save the registers.
func detect() level {
	has := func(flags, want uint32) bool { return flags&want == want }
	const fma, popcnt, osxsave, avx = 1 << 12, 1 << 23, 1 << 27, 1 << 28
	if leaves, _, _ := cpuid(0); leaves < 7 {
		return portable
	}
	if _, _, c := cpuid(1); !has(c, fma|popcnt|osxsave|avx) {
		return portable
	}
	const bmi1, avx2Flag, avx512F, avx512BW, vbmi2 = 1 << 3, 1 << 5, 1 << 16, 1 << 30, 1 << 6
	const ymmState, zmmState = 0x06, 0xe0
	_, b, c := cpuid(7)
	switch saved := savedState(); {
	case !has(saved, ymmState) || !has(b, bmi1|avx2Flag):
		return portable
	case !has(saved, zmmState) || !has(b, avx512F|avx512BW) || !has(c, vbmi2):
		return avx2
	}
	return avx512
}

func mask(bitmap []uint64, data []byte, lo, span byte) uint64 {
	switch supported {
	case avx512:
		return maskAVX512(bitmap, data, lo, span)
	case avx2:
		return maskAVX2(bitmap, data, lo, span)
	}
	return maskPortable(bitmap, data, lo, span)
}

func positions(dst []uint16, bitmap []uint64) int {
	switch supported {
	case avx512:
		return positionsAVX512(dst, bitmap, &lanes)
	case avx2:
		// Two words are sample enough: a wrong choice only costs time.
		if bits.OnesCount64(bitmap[0])+bits.OnesCount64(bitmap[len(bitmap)/2]) > 14 {
			return positionsDense(dst, bitmap, &bitsOfByte)
		}
		return positionsSparse(dst, bitmap)
	}
	return positionsPortable(dst, bitmap)
}

var (
	lanes      [32]uint16     // 0, 1, ... 31
	bitsOfByte [256][8]uint16 // the offsets of each byte's set bits
)

func init() {
	for i := range lanes {
		lanes[i] = uint16(i)
	}
	if supported < avx2 {
		return
	}
	for b := range bitsOfByte {
		for i, rest := 0, uint(b); rest != 0; i, rest = i+1, rest&(rest-1) {
			bitsOfByte[b][i] = uint16(bits.TrailingZeros(rest))
		}
	}
}

func cpuid(leaf uint32) (a, b, c uint32)

func savedState() uint32

//go:noescape
func maskAVX2(bitmap []uint64, data []byte, lo, span byte) uint64

//go:noescape
func maskAVX512(bitmap []uint64, data []byte, lo, span byte) uint64

//go:noescape
func positionsSparse(dst []uint16, bitmap []uint64) int

//go:noescape
func positionsDense(dst []uint16, bitmap []uint64, table *[256][8]uint16) int

//go:noescape
func positionsAVX512(dst []uint16, bitmap []uint64, lanes *[32]uint16) int
