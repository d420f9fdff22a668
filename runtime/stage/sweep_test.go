package stage

import (
	"testing"

	"github.com/makeparallel/makeparallel/runtime/internal/settings"
)

func TestSweep(t *testing.T) {
	const first, end = -3, 5000
	for _, chunk := range []int{0, 8, 97} {
		for _, fails := range []int{first, 1234, end - 1, end} {
			restore := settings.Override(func(s *settings.Settings) { s.Workers, s.Chunk = 3, chunk })
			runs, merged := make([]int, end-first), first
			next := Sweep(first, func() Source[Span] { return Range(first, end) }, func(lo, hi int, at *int) func() {
				for i := lo; i < hi; i++ {
					if *at = i; i >= fails && (i-fails)%700 == 0 {
						panic("bad row")
					}
					runs[i-first]++
				}
				return func() {
					if lo != merged {
						t.Errorf("chunk %d: merged from %d after %d", chunk, lo, merged)
					}
					merged = hi
				}
			})
			restore()
			if next != fails || fails == end && merged != end {
				t.Errorf("chunk %d: stopped at %d and merged to %d, want %d", chunk, next, merged, fails)
			}
			for i, n := range runs[:fails-first] {
				if n != 1 {
					t.Fatalf("chunk %d: row %d ran %d times", chunk, i+first, n)
				}
			}
		}
	}
	if next := Sweep(7, func() Source[Span] { return nil }, nil); next != 7 {
		t.Errorf("a sweep that did not open went to row %d", next)
	}
}
