package simd

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

// agree holds Mask and Positions against a byte-by-byte loop.
func agree(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 3000 {
		data := make([]byte, trial%700)
		lo := byte(random.IntN(256))
		hi := lo + byte(random.IntN(256-int(lo))*(trial%2))
		density := random.Float64() * 1.1
		var want []uint16
		for i := range data {
			if data[i] = byte(random.IntN(256)); random.Float64() < density*density {
				data[i] = lo
			}
			if lo <= data[i] && data[i] <= hi {
				want = append(want, uint16(i))
			}
		}
		bitmap := slices.Repeat([]uint64{0x5555}, Words(len(data)))
		if found := Mask(bitmap, data, lo, hi); found != (want != nil) {
			t.Fatalf("Mask(%x, %x, %x) = %v", data, lo, hi, found)
		}
		const guard = 0xabcd
		got := slices.Repeat([]uint16{guard}, Block*len(bitmap)+Block)
		n := Positions(got[:Block*len(bitmap)], bitmap)
		if !slices.Equal(got[:n], want) {
			t.Fatalf("bytes %x to %x of %x are at %v, want %v", lo, hi, data, got[:n], want)
		}
		if slices.ContainsFunc(got[Block*len(bitmap):], func(v uint16) bool { return v != guard }) {
			t.Fatalf("Positions wrote past its destination for %x", bitmap)
		}

		whole := len(data) / Block
		plain := make([]uint64, whole)
		if maskPortable(plain, data, lo, hi-lo); !slices.Equal(plain, bitmap[:whole]) {
			t.Fatalf("portable mask is %x, want %x", plain, bitmap[:whole])
		}
	}
}

func TestAgreesWithPlainLoop(t *testing.T) { agree(t) }

func benchmark(b *testing.B, row string) {
	data := bytes.Repeat([]byte(row), 8192)[:8192]
	bitmap, dst := make([]uint64, Words(len(data))), make([]uint16, len(data))
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		Mask(bitmap, data, ',', ',')
		Positions(dst, bitmap)
	}
}

func BenchmarkSparse(b *testing.B) { benchmark(b, "a long field,") }
func BenchmarkDense(b *testing.B)  { benchmark(b, "1,,23,") }
