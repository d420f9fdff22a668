package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// The points lie so near the middle of two rows that float32 cannot tell which is nearer, at every scale and offset.
func TestNearestKeepsEveryRowThatCanWin(t *testing.T) {
	eachLevel(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(7, 8))
		var sums Sums
		screened := 0
		for range 400 {
			term, width := []Term{Square, RoundedSquare, Power}[r.IntN(3)], 4+r.IntN(1<<r.IntN(7))
			scale := math.Ldexp(1, []int{0, 0, r.IntN(80) - 40, r.IntN(1200) - 600}[r.IntN(4)])
			offset := scale * math.Ldexp(float64(r.IntN(2)), r.IntN(40))
			rows := make([][]float64, 12+r.IntN(90))
			for i := range rows {
				rows[i] = randomRow(r, width, 0)
				spread := scale * []float64{1, 1, 1, 30}[r.IntN(4)]
				for j := range width {
					rows[i][j] = rows[i][j]*spread + offset
				}
			}
			if r.IntN(10) == 0 {
				rows[1+r.IntN(len(rows)-1)] = randomRow(r, width+r.IntN(2), 0.2)
			}
			m := pack(term, rows)
			distances := func(point []float64) (list []float64) {
				for _, row := range rows {
					list = append(list, math.Sqrt(scripts[term](point, row)))
				}
				return list
			}
			points := make([][]float64, 20)
			for i := range points {
				a := rows[r.IntN(len(rows))][:width]
				near := distances(a)
				b := rows[max(0, slices.Index(near, slices.Sorted(slices.Values(near))[1]))]
				point, share := make([]float64, width), 0.5+math.Ldexp(r.NormFloat64(), -r.IntN(1+r.IntN(55)))
				for j := range point {
					point[j] = a[j] + share*(b[j]-a[j])
				}
				if r.IntN(10) == 0 {
					point[r.IntN(width)] = append(oddValues, 1e19, -1e25, 1e39)[r.IntN(len(oddValues)+3)]
				}
				points[i] = point
			}
			for at, point := range points {
				if r.IntN(10) == 0 { // What was screened ahead is for another point.
					continue
				}
				first, all := r.IntN(2) == 0, distances(point)
				sums.rest = 0
				var picked []int
				if r.IntN(4) == 0 {
					picked = sums.Nearest(m, point, width, first)
				} else {
					picked = NearestAhead(&sums, m, points[at:], width, first)
				}
				for i, d := range all {
					beaten := slices.ContainsFunc(all, func(other float64) bool { return other < d })
					if (!beaten || first && i == 0) && !slices.Contains(picked, i) || !slices.IsSorted(picked) || picked[len(picked)-1] >= len(rows) {
						t.Fatalf("%d rows of %d, scale %g: row %d is not among %v", len(rows), width, scale, i, picked)
					}
				}
				for i, row := range rows {
					if sum := sums.At(i); Known(sum) && !same(sum, scripts[term](point, row)) {
						t.Fatalf("row %d has the sum %x, want %x", i, sum, scripts[term](point, row))
					}
				}
				if m.screen != nil && len(sums.values) == 0 {
					screened++
				}
			}
		}
		if canScreen() && screened < 1000 {
			t.Errorf("only %d points were screened", screened)
		}
	})
}
