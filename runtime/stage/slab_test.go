package stage

import (
	"testing"

	"github.com/makeparallel/makeparallel/runtime/internal/settings"
)

func TestSlabGivesSeparateZeroSlicesToAboutAsManyRowsAsHavePlaces(t *testing.T) {
	for _, c := range []struct{ budget, places, least, most int }{{2 << 30, 70_000, 70_000, 79_000}, {2 << 30, 1000, 0, 0}, {256 << 20, 70_000, 0, 0}} {
		restore := settings.Override(func(s *settings.Settings) { s.Memory = int64(c.budget) })
		var slab Slab[int64]
		cutter, cut := slab.For(c.places), 0
		restore()
		for i := range 100_000 {
			before := len(cutter.free)
			row := cutter.Make(64)
			if len(row) != 64 || cap(row) != 64 || row[0] != 0 || row[63] != 0 {
				t.Fatalf("row %d is %v, with a capacity of %d", i, row, cap(row))
			}
			if row[0], row[63] = 1, 1; len(cutter.free) != before {
				cut++
			}
		}
		if cut < c.least || cut > c.most || cutter.Make(0) == nil {
			t.Errorf("%+v: %d rows were cut from the slab", c, cut)
		}
	}
}
