package gzip

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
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
	if imitate.Allowed {
		input.Open(z, prefix)
	}
	if got := drain(z, prefix); got != want {
		sizes := fmt.Sprintf("%d bytes of %d from %d", len(got.data), len(want.data), len(packed))
		got.data, want.data = "", ""
		t.Fatalf("%s: got %v, want %v", sizes, got, want)
	}
	return imitate.Allowed && stateOf(z).fast != nil
}

func stateOf(z *gzip.Reader) *unpacking { return fieldsOf(z).decompressor.(*unpacking) }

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

func TestChangeOfDecoder(t *testing.T) {
	sound := pack(gzip.BestSpeed, table(1, 300_000), table(2, 10))
	damaged := slices.Clone(sound)
	damaged[len(sound)/2] ^= 1
	for _, packed := range [][]byte{sound, damaged, sound[:len(sound)/2], sound[:len(sound)-4], sound[:5]} {
		for _, first := range []int{0, 9, 100_000} {
			if fast := agree(t, packed, bytes.NewReader(packed), first); fast != (len(packed) > 5 && imitate.Allowed) {
				t.Errorf("whether the fast decoder ran on %d bytes is %v", len(packed), fast)
			}
			agree(t, packed, bytes.NewBuffer(packed), first)
			agree(t, packed, io.MultiReader(bytes.NewReader(packed)), first)
		}
	}
}

func TestFileIsLeftAtItsEnd(t *testing.T) {
	packed, path := pack(gzip.BestSpeed, table(1, 200_000)), filepath.Join(t.TempDir(), "rows.gz")
	writeFile(t, path, append([]byte("skip"), packed...))
	in := bufio.NewReader(openFile(t, path))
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
	s := bufio.NewScanner(r)
	var texts stage.Ordered[string]
	run := stage.Start(stage.Loop{Name: "test"}, func() stage.Source[scan.Lines] { return scan.ScanRows(s) }, func(rows *scan.Lines, out *stage.Batch) {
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

func TestEmbeddedReaderGetsTheFastDecoder(t *testing.T) {
	defer settings.Override(func(s *settings.Settings) { s.Chunk = 4 })()
	z, _ := NewReader(bytes.NewReader(pack(gzip.DefaultCompression, []byte("a\nb\n"))))
	if got := fmt.Sprint(lines(&struct{ *gzip.Reader }{z})); got != "[a b] 2 <nil>" || stateOf(z).fast == nil {
		t.Errorf("got %s from the decoder %v", got, stateOf(z).fast)
	}
}

func TestMembersOneAtATime(t *testing.T) {
	defer settings.Override(func(s *settings.Settings) { s.Chunk = 4 })()
	in := bufio.NewReader(bytes.NewReader(pack(gzip.DefaultCompression, []byte("a\nb\n"), []byte("c\n"))))
	var got []string
	for z := new(gzip.Reader); Reset(z, in) == nil; {
		z.Multistream(false)
		got = append(got, fmt.Sprint(lines(z)))
	}
	if want := []string{"[a b] 2 <nil>", "[c] 1 <nil>"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestExpectedFiles(t *testing.T) {
	defer settings.Override(func(s *settings.Settings) { s.Workers, s.Cores, s.Memory = 3, 3, 24<<20 })()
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
		if used := early != nil && stateOf(z).stream == early.stream; used != (i != 0 && i != changed) && i != large {
			t.Errorf("file %d: whether the copy unpacked ahead was used is %v", i, used)
		}
	}
}
