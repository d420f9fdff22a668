package lag

import (
	"bufio"
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// lags starts a segment in which buffers are admitted, and reports whether w then lags.
func lags(t *testing.T, w *bufio.Writer, f *os.File) bool {
	t.Cleanup(Settle)
	clear(tried)
	admitting = true
	Before(w)
	return lagging[f] != nil
}

func TestBufferedFileIsTheLibrarysWheneverSettled(t *testing.T) {
	f, library := create(t, filepath.Join(t.TempDir(), "out")), new(bytes.Buffer)
	got, want := bufio.NewWriter(f), bufio.NewWriter(library)
	random, long := rand.New(rand.NewPCG(3, 4)), strings.Repeat("long", 2500)
	for round := range 6 {
		if !lags(t, got, f) {
			t.Fatalf("round %d: it does not lag", round)
		}
		for range 1 << (2*round + 5) {
			line := fmt.Appendln(nil, random.Int())
			if random.IntN(20_000) == 0 { // It is too long to be queued.
				line = bytes.Repeat(line, checkEvery/8)
			}
			if Before(got); random.IntN(50) == 0 {
				got.WriteString(long)
				want.WriteString(long)
			}
			got.Write(line)
			want.Write(line)
		}
		Before(f)
		if data, _ := os.ReadFile(f.Name()); !bytes.Equal(data, library.Bytes()) || got.Buffered() != want.Buffered() {
			t.Fatalf("round %d: the file has %d bytes for %d, and the buffer %d for %d", round, len(data), library.Len(), got.Buffered(), want.Buffered())
		}
	}
}

func TestBufferOverPipeDoesNotLag(t *testing.T) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	defer w.Close()
	if lags(t, bufio.NewWriter(w), w) {
		t.Error("it lags")
	}
}

func TestBufferKeepsAnUnforeseenError(t *testing.T) {
	f := create(t, filepath.Join(t.TempDir(), "out"))
	w := bufio.NewWriter(f)
	lags(t, w, f)
	f.Close()
	w.Write(make([]byte, 200<<10))
	if Settle(); w.Flush() == nil {
		t.Error("Flush succeeds")
	}
}
