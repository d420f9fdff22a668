package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/makeparallel/makeparallel/runtime/internal/settings"
)

func TestAdd(t *testing.T) {
	eachLevel(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(7, 8))
		for n := range 40 {
			got, src := randomRow(r, n+5, 0.1), randomRow(r, n, 0.1)
			want := slices.Clone(got)
			for j, x := range src {
				want[j] += x
			}
			if Add(0, got, src); !slices.EqualFunc(got, want, same) {
				t.Fatalf("got %v, want %v", got, want)
			}
		}
	})
}

func TestOnlyLongSeparateRowsAreSpread(t *testing.T) {
	defer settings.Override(func(s *settings.Settings) { s.Workers, s.Chunk = 4, 0 })()
	flat := make([]float64, 64)
	for name, c := range map[string]struct {
		rows [][]float64
		want int
	}{
		"separate":    {[][]float64{flat[16:32], nil, flat[:16]}, 1},
		"the same":    {[][]float64{flat[:16], flat[32:], flat[:16]}, 0},
		"overlapping": {[][]float64{flat[15:32], flat[:16]}, 0},
		"short":       {[][]float64{flat[:3], flat[3:6]}, 0},
	} {
		if got := Stride(len(c.rows)+1, func(i int) []float64 { return c.rows[i] }); got != c.want {
			t.Errorf("%s rows have the stride %d", name, got)
		}
	}
}
