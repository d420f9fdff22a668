package gzip

import (
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/makeparallel/makeparallel/runtime/internal/input"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/scan"
	"github.com/makeparallel/makeparallel/runtime/stage"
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

func drain(z io.ReadCloser, prefix []byte) (o outcome) {
	data, p := prefix, make([]byte, 50_000)
	for o.err == nil {
		var n int
		n, o.err = z.Read(p)
		data, o.joined = append(data, p[:n]...), n > 0
	}
	_, o.again = z.Read(p)
	o.data, o.closeErr = string(data), z.Close()
	return o
}

// agree reads a little, then ahead, and reports whether the fast decoder ran.
func agree(t testing.TB, packed []byte, r io.Reader, first int) (fast bool) {
	t.Helper()
	standard, wantErr := gzip.NewReader(bytes.NewReader(packed))
	z, err := NewReader(r)
	if err != wantErr {
		t.Fatalf("NewReader gave %v, want %v", err, wantErr)
	} else if err != nil {
		return false
	}
	if z.Name != standard.Name {
		t.Fatalf("the name is %q, want %q", z.Name, standard.Name)
	}
	start := func(z io.Reader) []byte {
		prefix := make([]byte, first)
		n, _ := io.ReadFull(z, prefix)
		return prefix[:n]
	}
	want, prefix := drain(standard, start(standard)), start(z)
	input.Open(z, prefix)
	if got := drain(z, prefix); got != want {
		sizes := fmt.Sprintf("%d bytes of %d from %d", len(got.data), len(want.data), len(packed))
		got.data, want.data = "", ""
		t.Fatalf("%s: got %v, want %v", sizes, got, want)
	}
	if z.fast != nil && z.fast.replayer != nil && want.err == io.EOF {
		t.Fatal("a sound stream was left to the standard decoder")
	}
	return z.fast != nil
}

func writeFile(t testing.TB, path string, data []byte) {
	if err := os.WriteFile(path, data, 0o666); err != nil {
		t.Fatal(err)
	}
}

func openFile(t testing.TB, path string) *os.File {
	f, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { f.Close() })
	return f
}

func TestSoundStreams(t *testing.T) {
	for _, sizes := range [][]int{{0}, {10}, {history}, {2 * history}, {outputSize}, {700_001}, {100, 0, 200_000, 5}, {history, 7, 0}} {
		for _, level := range []int{gzip.NoCompression, gzip.HuffmanOnly, gzip.BestSpeed, gzip.DefaultCompression} {
			var members [][]byte
			for _, size := range sizes {
				members = append(members, table(1, size))
			}
			packed := pack(level, members...)
			if !agree(t, packed, bytes.NewReader(packed), 0) {
				t.Errorf("sizes %v: the fast decoder did not run", sizes)
			}
			agree(t, packed, bytes.NewBuffer(packed), 9)
			agree(t, packed, io.MultiReader(bytes.NewReader(packed)), 9)
		}
	}
}

// Runs with every short period, rare bytes with long codes, and flushes.
func TestRandomStreams(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 150 {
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
		agree(t, packed.Bytes(), bytes.NewReader(packed.Bytes()), 0)
	}
}

func TestCutOffStreams(t *testing.T) {
	small := pack(gzip.DefaultCompression, table(1, 900), table(2, 300))
	for cut := range small {
		agree(t, small[:cut], bytes.NewReader(small[:cut]), 0)
	}
	// Long matches make the most of any bits that one decoder reads before the other.
	for _, text := range [][]byte{table(3, 300_000), make([]byte, 400_000)} {
		large := pack(gzip.DefaultCompression, text)
		for i := range 100 {
			cut := large[:len(large)-max(i, (i-40)*len(large)/61)]
			agree(t, cut, bytes.NewReader(cut), i%2*5000)
		}
	}
}

func TestDamagedStreams(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	sound := pack(gzip.DefaultCompression, table(1, 500), table(2, 250_000))
	for i := range 300 {
		packed := slices.Clone(sound)
		at := []int{random.IntN(400), random.IntN(len(packed)), len(packed) - 1 - random.IntN(12)}[i%3]
		packed[at] ^= 1 << random.IntN(8)
		agree(t, packed, bytes.NewReader(packed), 0)
	}
	for _, tail := range []string{"\x00", strings.Repeat("\x00", 512), "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x00"} {
		packed := append(slices.Clone(sound), tail...)
		agree(t, packed, bytes.NewReader(packed), 0)
	}
}

func FuzzReader(f *testing.F) {
	f.Add(pack(gzip.DefaultCompression, table(1, 300), nil), uint8(0))
	f.Add(pack(gzip.BestSpeed, make([]byte, 200_000)), uint8(7))
	f.Fuzz(func(t *testing.T, packed []byte, first uint8) {
		agree(t, packed, bytes.NewReader(packed), int(first))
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
		agree(t, packed, bytes.NewReader(packed), 0)
	})
}

func TestFileIsLeftAtItsEnd(t *testing.T) {
	packed, path := pack(gzip.BestSpeed, table(1, 200_000)), filepath.Join(t.TempDir(), "rows.gz")
	writeFile(t, path, append([]byte("skip"), packed...))
	in := scan.NewReader(openFile(t, path))
	in.Discard(len("skip"))
	if !agree(t, packed, in, 100) {
		t.Error("the fast decoder did not run")
	}
	if rest, _ := io.ReadAll(in); len(rest) > 0 {
		t.Errorf("%d bytes are left", len(rest))
	}
}

// lines reads as a generated program would, and counts the rows committed.
func lines(r io.Reader) (all []string, committed int, err error) {
	s := scan.NewScanner(r)
	var texts stage.Ordered[string]
	run := stage.Start(stage.Loop{Name: "test"}, s.Rows, func(rows *scan.Lines, out *stage.Batch) {
		for rows.Next() {
			*texts.In(out).Add(rows.Row()) = rows.Text()
		}
	}, &texts)
	for {
		if run.Ready() {
			for text := texts.Next(); text != nil; text = texts.Next() {
				all, committed = append(all, strings.Clone(*text)), committed+1
			}
		}
		if !s.Scan() {
			return all, committed, s.Err()
		}
		all = append(all, s.Text())
	}
}

func standardLines(packed []byte) (all []string, err error) {
	z, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	s := bufio.NewScanner(z)
	for s.Scan() {
		all = append(all, s.Text())
	}
	return all, s.Err()
}

func TestRowsAtEveryBoundary(t *testing.T) {
	sound := pack(gzip.DefaultCompression, []byte("a,1\nb,2\nc,"), []byte("3\nd,4\ne,5"))
	path := filepath.Join(t.TempDir(), "rows.gz")
	for _, packed := range [][]byte{sound, sound[:len(sound)-4], sound[:len(sound)-15]} {
		writeFile(t, path, packed)
		want, wantErr := standardLines(packed)
		for chunk := 1; chunk < 22; chunk++ {
			restore := settings.Override(func(s *settings.Settings) { s.Chunk = chunk })
			for _, r := range []io.Reader{openFile(t, path), io.MultiReader(bytes.NewReader(packed))} {
				z, _ := NewReader(r)
				if got, committed, err := lines(z); !slices.Equal(got, want) || err != wantErr || committed < 2 {
					t.Errorf("chunk %d: got %q (%d ahead) and %v, want %q and %v", chunk, got, committed, err, want, wantErr)
				}
			}
			restore()
		}
	}
}

func TestMembersOneAtATime(t *testing.T) {
	defer settings.Override(func(s *settings.Settings) { s.Chunk = 4 })()
	in := scan.NewReader(bytes.NewReader(pack(gzip.DefaultCompression, []byte("a\nb\n"), []byte("c\n"))))
	var got []string
	for z := new(Reader); z.Reset(in) == nil; {
		z.Multistream(false)
		got = append(got, fmt.Sprint(lines(z)))
	}
	if want := []string{"[a b] 2 <nil>", "[c] 1 <nil>"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestExpectedFiles(t *testing.T) {
	defer settings.Override(func(s *settings.Settings) { s.Workers, s.Cores, s.Memory = 3, 3, 16<<20 })()
	const changed, cutOff, missing, skipped, large = 2, 3, 4, 5, 6
	var paths []string
	folder, past := t.TempDir(), time.Now().Add(-time.Hour)
	for i := range 9 {
		path := filepath.Join(folder, fmt.Sprint(i, ".gz"))
		packed := pack(gzip.NoCompression, table(uint64(i), 5000))
		if paths = append(paths, path); i == missing {
			continue
		} else if i == cutOff {
			packed = packed[:len(packed)-20]
		} else if i == large {
			packed = pack(gzip.BestSpeed, table(0, 2<<20))
		}
		writeFile(t, path, packed)
		os.Chtimes(path, past, past)
	}
	scan.Expect(paths)
	defer scan.Expect(nil)
	for i, path := range paths {
		if i == missing || i == skipped {
			continue
		}
		var early *early
		if len(expected.ahead) > 0 && expected.paths[0] == path {
			early = expected.ahead[0]
			<-early.ready
		}
		if i == changed {
			writeFile(t, path, pack(gzip.NoCompression, table(99, 5000)))
		}
		packed, _ := os.ReadFile(path)
		want, wantErr := standardLines(packed)
		z, _ := NewReader(openFile(t, path))
		if got, _, err := lines(z); !slices.Equal(got, want) || err != wantErr {
			t.Errorf("file %d: got %d rows and %v, want %d and %v", i, len(got), err, len(want), wantErr)
		}
		if used := early != nil && z.stream == early.stream; used != (i != 0 && i != changed) && i != large {
			t.Errorf("file %d: whether the copy unpacked ahead was used is %v", i, used)
		}
	}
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
	b.Run("fast", func(b *testing.B) {
		for b.SetBytes(size); b.Loop(); {
			io.Copy(io.Discard, newUnpacker(bytes.NewReader(packed), 0, nil))
		}
	})
}
