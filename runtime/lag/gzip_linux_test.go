package lag

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
	"github.com/makeparallel/makeparallel/runtime/internal/input"
)

func create(t *testing.T, path string) *os.File {
	f, err := os.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { f.Close() })
	if input.Written(f); !imitate.Allowed || !hasRoom(f) {
		t.Skip("no writer can lag here")
	}
	return f
}

// begun returns a writer that has written its header.
func begun(t *testing.T, w io.Writer, level int) *gzip.Writer {
	z, _ := NewGzipLevel(w, level)
	z.Write(nil)
	t.Cleanup(func() { Settle(); z.Close() })
	return z
}

func TestFilesAreTheLibrarysWheneverSettled(t *testing.T) {
	type pair struct {
		path      string
		got, want *gzip.Writer
		library   *bytes.Buffer
	}
	var pairs []pair
	for _, level := range []int{gzip.DefaultCompression, gzip.BestSpeed, gzip.HuffmanOnly, gzip.NoCompression} {
		p := pair{path: filepath.Join(t.TempDir(), "out"), library: new(bytes.Buffer)}
		var file, library io.Writer = create(t, p.path), p.library
		if level == gzip.BestSpeed {
			file, library = bufio.NewWriter(file), bufio.NewWriter(library)
		}
		p.got = begun(t, file, level)
		p.want, _ = gzip.NewWriterLevel(library, level)
		p.want.Write(nil)
		pairs = append(pairs, p)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 6 {
		if survey(true); len(lagging) != len(pairs) {
			t.Fatalf("%d writers lag, want %d", len(lagging), len(pairs))
		}
		for range 1 << (2*round + 5) {
			p, line := pairs[random.IntN(len(pairs))], fmt.Appendln(nil, random.Int(), random.IntN(50), "the same words")
			p.got.Write(line)
			p.want.Write(line)
		}
		if round == 3 { // It is too long to be queued.
			long := bytes.Repeat([]byte("long"), checkEvery/3)
			pairs[1].got.Write(long)
			pairs[1].want.Write(long)
		}
		Settle()
		for i, p := range pairs {
			if round == 5 {
				p.got.Close()
				p.want.Close()
			}
			if got, _ := os.ReadFile(p.path); !bytes.Equal(got, p.library.Bytes()) {
				t.Fatalf("round %d: file %d differs, with %d bytes for %d", round, i, len(got), p.library.Len())
			}
		}
	}
}

func TestWritersThatMustNotLag(t *testing.T) {
	for name, spoil := range map[string]func(*testing.T, *os.File){
		"closed":            func(_ *testing.T, f *os.File) { f.Close() },
		"opened twice":      func(t *testing.T, f *os.File) { create(t, f.Name()) },
		"second compressor": func(t *testing.T, f *os.File) { begun(t, bufio.NewWriter(f), 1) },
		"hidden compressor": func(t *testing.T, f *os.File) { begun(t, io.MultiWriter(f), 1) },
		"standard output": func(t *testing.T, f *os.File) {
			stdout := os.Stdout
			os.Stdout = f
			t.Cleanup(func() { os.Stdout = stdout })
		},
		"limited in size": func(t *testing.T, _ *os.File) {
			var limit syscall.Rlimit
			syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit)
			syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 30, Max: limit.Max})
			t.Cleanup(func() { syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit) })
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := create(t, filepath.Join(t.TempDir(), "out"))
			begun(t, f, 1)
			spoil(t, f)
			if survey(true); len(lagging) > 0 {
				t.Error("it lags")
			}
		})
	}
}

func TestUnforeseenErrorIsNotLost(t *testing.T) {
	f := create(t, filepath.Join(t.TempDir(), "out"))
	z := begun(t, f, gzip.NoCompression)
	survey(true)
	f.Close()
	z.Write(make([]byte, 200<<10))
	Settle()
	if _, err := z.Write([]byte("more")); err == nil {
		t.Error("the next write succeeds")
	}
}
