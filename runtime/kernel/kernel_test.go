package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// scripts holds each term's loop as a script would write it.
var scripts = [...]func(a, b []float64) float64{
	Square: func(a, b []float64) (sum float64) {
		for i := range a {
			d := a[i] - b[i]
			sum += d * d
		}
		return sum
	},
	RoundedSquare: func(a, b []float64) (sum float64) {
		for i := range a {
			sum += float64((b[i] - a[i]) * (b[i] - a[i]))
		}
		return sum
	},
	Product: func(a, b []float64) (sum float64) {
		for i := range a {
			sum += a[i] * b[i]
		}
		return sum
	},
	RoundedProduct: func(a, b []float64) (sum float64) {
		for i, x := range a {
			sum += float64(b[i] * x)
		}
		return sum
	},
	Absolute: func(a, b []float64) (sum float64) {
		for i := range a {
			sum += math.Abs(b[i] - a[i])
		}
		return sum
	},
	Power: func(a, b []float64) (sum float64) {
		for i := range a {
			sum += math.Pow(a[i]-b[i], 2)
		}
		return sum
	},
	SpeltSquare: func(a, b []float64) float64 {
		sum := (a[0] - b[0]) * (a[0] - b[0])
		for i := 1; i < len(a); i++ {
			sum += (a[i] - b[i]) * (a[i] - b[i])
		}
		return sum
	},
}

var oddValues = []float64{0, math.Copysign(0, -1), 1, -1, math.Inf(1), math.Inf(-1), math.NaN(), 5e-324, 1e-160, 1e160}

func randomRow(r *rand.Rand, width int, odd float64) []float64 {
	row := make([]float64, width)
	for j := range row {
		if row[j] = r.NormFloat64(); r.Float64() < odd {
			row[j] = oddValues[r.IntN(len(oddValues))]
		}
	}
	return row
}

// randomCase makes rows of which some are ragged, and some equal or nearly equal to another.
func randomCase(r *rand.Rand) (rows [][]float64, point []float64) {
	width, odd := 1+r.IntN(20), []float64{0, 0, 0.01, 0.5}[r.IntN(4)]
	for i := range 1 + r.IntN(150) {
		row := randomRow(r, width, odd)
		switch kind := r.IntN(20); {
		case i == 0:
		case kind == 0 && odd > 0:
			row = randomRow(r, r.IntN(2*width), odd)
		case kind < 8:
			if row = slices.Clone(rows[r.IntN(i)]); kind < 5 && len(row) > 0 {
				row[0] = math.Nextafter(row[0], 9)
			}
		}
		rows = append(rows, row)
	}
	return rows, randomRow(r, 1+r.IntN(width), odd)
}

func pack(term Term, rows [][]float64) *Matrix {
	return Pack(term, len(rows), func(i int) []float64 { return rows[i] })
}

func same(x, y float64) bool {
	return math.Float64bits(x) == math.Float64bits(y) || math.IsNaN(x) && math.IsNaN(y)
}

func TestSumsHaveTheScriptsBits(t *testing.T) {
	eachLevel(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(1, 2))
		var sums Sums
		for range 2000 {
			term := Term(r.IntN(len(scripts)))
			rows, point := randomCase(r)
			sums.Compute(pack(term, rows), point, len(point))
			for i, row := range rows {
				want := math.NaN()
				if len(row) == len(rows[0]) && term.certain() && term.suits(row) && term.suits(point) {
					want = scripts[term](point, row)
				}
				if got := sums.At(i); !same(got, want) {
					t.Fatalf("term %d, row %d of %d: got %x, want %x", term, i, len(rows), got, want)
				}
			}
		}
	})
}

func TestSearchingTheExtremesFindsTheSameRow(t *testing.T) {
	searches := []struct {
		pick  func(*Sums, bool) []int
		start float64
		beats func(d, best float64) bool
	}{
		{(*Sums).least, math.Inf(1), func(d, best float64) bool { return d < best }},
		{(*Sums).least, 3, func(d, best float64) bool { return d <= best }},
		{(*Sums).Greatest, math.Inf(-1), func(d, best float64) bool { return d > best }},
		{(*Sums).Greatest, 0, func(d, best float64) bool { return d >= best }},
	}
	eachLevel(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(3, 4))
		var sums Sums
		looked, offered := 0, 0
		for range 4000 {
			term, search := Term(r.IntN(len(scripts))), searches[r.IntN(len(searches))]
			root := term != Product && term != RoundedProduct && r.IntN(2) == 0
			rows, point := randomCase(r)
			find := func(among func(int) bool) int {
				winner, best := -1, search.start
				for i, row := range rows {
					if !among(i) || len(row) < len(point) {
						continue
					}
					d := scripts[term](point, row)
					if root {
						d = math.Sqrt(d)
					}
					if search.beats(d, best) {
						winner, best = i, d
					}
				}
				return winner
			}
			sums.Compute(pack(term, rows), point, len(point))
			picked := search.pick(&sums, false)
			got, want := find(func(i int) bool { return slices.Contains(picked, i) }), find(func(int) bool { return true })
			if got != want || !slices.IsSorted(picked) || picked[len(picked)-1] >= len(rows) {
				t.Fatalf("term %d: row %d wins among %v, but row %d among all %d", term, got, picked, want, len(rows))
			}
			looked, offered = looked+len(picked), offered+len(rows)
		}
		if looked > offered*2/3 {
			t.Errorf("%d of %d rows were picked", looked, offered)
		}
	})
}

func TestOddShapesAreLeftToTheScript(t *testing.T) {
	rows := [][]float64{{1, 2}, {3, 4}}
	for name, c := range map[string]struct {
		m     *Matrix
		point []float64
		n     int
	}{
		"short point":    {pack(Square, rows), []float64{1}, 2},
		"short rows":     {pack(Square, rows), []float64{1, 2, 3}, 3},
		"no coordinates": {pack(Square, rows), nil, 0},
		"negative count": {pack(Square, rows), nil, -1},
		"empty rows":     {pack(Square, [][]float64{nil, nil}), []float64{1}, 1},
		"panic":          {Pack(Square, 2, func(i int) []float64 { return rows[i+2] }), []float64{1, 2}, 2},
	} {
		var sums Sums
		sums.Compute(pack(Square, rows), []float64{0, 0}, 2)
		sums.Compute(c.m, c.point, c.n)
		if !math.IsNaN(sums.At(0)) || !math.IsNaN(sums.At(1)) || !slices.Equal(sums.least(false), []int{0, 1}) {
			t.Errorf("%s: sums are %v and %v, and rows %v are picked", name, sums.At(0), sums.At(1), sums.least(false))
		}
	}
	if m := Pack(Square, math.MaxInt, func(int) []float64 { return rows[0] }); m.groups != nil {
		t.Error("a matrix beyond the memory budget was copied")
	}
}

var sink int

func BenchmarkNearestOf32By16(b *testing.B) {
	r := rand.New(rand.NewPCG(5, 6))
	rows := make([][]float64, 4096)
	for i := range rows {
		rows[i] = randomRow(r, 16, 0)
	}
	m := pack(Square, rows[:32])
	eachLevel(b, func(b *testing.B) {
		var sums Sums
		for i := 0; b.Loop(); i++ {
			sink += sums.Nearest(m, rows[i%len(rows)], 16, false)[0]
		}
	})
}
