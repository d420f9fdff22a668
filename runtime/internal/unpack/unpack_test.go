package unpack

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	klauspost "github.com/klauspost/compress/gzip"
)

func table(seed uint64, size int) []byte {
	random := rand.New(rand.NewPCG(seed, 0))
	var text []byte
	for len(text) < size {
		text = fmt.Appendf(text, "08/01/2016,%d,%d,.%04d,%s\n", 400000+random.IntN(500), random.IntN(20), random.IntN(3000), strings.Repeat(",", random.IntN(20)))
	}
	return text[:size]
}

func pack(level int, members ...[]byte) []byte {
	var packed bytes.Buffer
	for _, member := range members {
		w, _ := gzip.NewWriterLevel(&packed, level)
		w.Name = "rows"
		w.Write(member)
		w.Close()
	}
	return packed.Bytes()
}

// An outcome is all that a script can learn by reading to the end.
type outcome struct {
	data       string
	joined     bool // the error came with the last bytes
	err, again error
	closeErr   error
}

func drain(z io.ReadCloser) (o outcome) {
	data, p := []byte{}, make([]byte, 50_000)
	for o.err == nil {
		var n int
		n, o.err = z.Read(p)
		data, o.joined = append(data, p[:n]...), n > 0
	}
	_, o.again = z.Read(p)
	o.data, o.closeErr = string(data), z.Close()
	return o
}

func agree(t testing.TB, packed []byte) {
	t.Helper()
	var want outcome
	if standard, err := gzip.NewReader(bytes.NewReader(packed)); err != nil {
		want.err, want.again = err, err
	} else {
		want = drain(standard)
	}
	u := NewReader(bytes.NewReader(packed), 0, nil)
	if got := drain(u); got != want {
		sizes := fmt.Sprintf("%d bytes of %d from %d", len(got.data), len(want.data), len(packed))
		got.data, want.data = "", ""
		t.Fatalf("%s: got %v, want %v", sizes, got, want)
	}
	if u.replayer != nil && want.err == io.EOF {
		t.Fatal("a sound stream was left to the standard decoder")
	}
}

func TestSoundStreams(t *testing.T) {
	for _, sizes := range [][]int{{0}, {10}, {history}, {2 * history}, {outputSize}, {700_001}, {100, 0, 200_000, 5}, {history, 7, 0}} {
		for _, level := range []int{gzip.NoCompression, gzip.HuffmanOnly, gzip.BestSpeed, gzip.DefaultCompression} {
			var members [][]byte
			for _, size := range sizes {
				members = append(members, table(1, size))
			}
			packed := pack(level, members...)
			agree(t, packed)
		}
	}
}

// Runs with every short period, rare bytes with long codes, and flushes.
func TestRandomStreams(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 80 {
		var packed bytes.Buffer
		w, _ := gzip.NewWriterLevel(&packed, random.IntN(9)-2)
		for range random.IntN(1 << random.IntN(12)) {
			unit := make([]byte, 1+random.IntN(40))
			for i := range unit {
				unit[i] = byte(random.ExpFloat64() * 6)
			}
			if w.Write(bytes.Repeat(unit, 1+random.IntN(1<<random.IntN(7)))); random.IntN(200) == 0 {
				w.Flush()
			}
		}
		if random.IntN(4) == 0 {
			w.Flush()
		}
		w.Close()
		agree(t, packed.Bytes())
	}
}

func TestCutOffStreams(t *testing.T) {
	small := pack(gzip.DefaultCompression, table(1, 900), table(2, 300))
	for cut := range small {
		agree(t, small[:cut])
	}
	// Long matches make the most of any bits that one decoder reads before the other.
	for _, text := range [][]byte{table(3, 300_000), make([]byte, 400_000)} {
		large := pack(gzip.DefaultCompression, text)
		for i := range 100 {
			cut := large[:len(large)-max(i, (i-40)*len(large)/61)]
			agree(t, cut)
		}
	}
}

func TestDamagedStreams(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	sound := pack(gzip.DefaultCompression, table(1, 500), table(2, 250_000))
	for i := range 150 {
		packed := slices.Clone(sound)
		at := []int{random.IntN(400), random.IntN(len(packed)), len(packed) - 1 - random.IntN(12)}[i%3]
		packed[at] ^= 1 << random.IntN(8)
		agree(t, packed)
	}
	for _, tail := range []string{"\x00", strings.Repeat("\x00", 512), "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x00"} {
		packed := append(slices.Clone(sound), tail...)
		agree(t, packed)
	}
}

func FuzzReader(f *testing.F) {
	f.Add(pack(gzip.DefaultCompression, table(1, 300), nil))
	f.Add(pack(gzip.BestSpeed, make([]byte, 200_000)))
	f.Fuzz(func(t *testing.T, packed []byte) {
		agree(t, packed)
	})
}

// FuzzInflater reaches sound streams that a checksum would hide from FuzzReader.
func FuzzInflater(f *testing.F) {
	for _, text := range [][]byte{table(1, 20), table(1, 600), make([]byte, 70_000)} {
		var packed bytes.Buffer
		w, _ := flate.NewWriter(&packed, flate.DefaultCompression)
		w.Write(text)
		w.Close()
		f.Add(packed.Bytes())
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		in := bytes.NewReader(append(body, make([]byte, 40)...))
		text, _ := io.ReadAll(flate.NewReader(in))
		packed := append([]byte("\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x00"), body[:min(len(body), int(in.Size())-in.Len())]...)
		packed = binary.LittleEndian.AppendUint64(packed, uint64(len(text))<<32|uint64(crc32.ChecksumIEEE(text)))
		packed = append(packed, pack(gzip.NoCompression, table(1, 40))...)
		agree(t, packed)
	})
}

func BenchmarkDecoder(b *testing.B) {
	const size = 8 << 20
	packed := pack(gzip.DefaultCompression, table(1, size))
	b.Run("standard", func(b *testing.B) {
		for b.SetBytes(size); b.Loop(); {
			z, _ := gzip.NewReader(bytes.NewReader(packed))
			io.Copy(io.Discard, z)
		}
	})
	b.Run("klauspost", func(b *testing.B) {
		for b.SetBytes(size); b.Loop(); {
			z, _ := klauspost.NewReader(bytes.NewReader(packed))
			io.Copy(io.Discard, z)
		}
	})
	b.Run("fast", func(b *testing.B) {
		for b.SetBytes(size); b.Loop(); {
			io.Copy(io.Discard, NewReader(bytes.NewReader(packed), 0, nil))
		}
	})
}
