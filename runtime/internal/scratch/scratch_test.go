package scratch

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/makeparallel/makeparallel/runtime/internal/settings"
)

func TestSpaceIsReused(t *testing.T) {
	defer settings.Override(func(s *settings.Settings) { s.Scratch = t.TempDir() })()
	rng := rand.New(rand.NewPCG(1, 2))
	live := map[Extent][]byte{}
	for i := range 2000 {
		data := bytes.Repeat([]byte{byte(i)}, 1+rng.IntN(20000))
		live[Write(data)] = data
		for e, want := range live {
			if len(live) > 20 {
				if !bytes.Equal(e.Read(nil, func([]byte) bool { return true }), want) {
					t.Fatal("one extent has overwritten another")
				}
				e.Free()
				delete(live, e)
			}
		}
	}
	var space int64
	for i := range files {
		space += files[i].end
	}
	if space > 2<<20 {
		t.Errorf("400 KB of live data took %d bytes", space)
	}
}
