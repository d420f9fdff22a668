package number

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func TestSumsAreRoundedOnceHoweverTheyAreDivided(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		centre, spread := r.IntN(2100)-1080, 1+r.IntN(1<<r.IntN(12))
		term := func() float64 {
			return math.Ldexp(float64(r.Int64N(1<<r.IntN(54))-r.Int64N(4)), min(centre+r.IntN(spread), 970))
		}
		start := term()
		want := new(big.Float).SetPrec(3000).SetFloat64(start)
		var whole, part Sums
		for range 1 + r.IntN(30) {
			x := term() * float64(1-2*r.IntN(2))
			want.Add(want, big.NewFloat(x))
			if part.Add(2, x); r.IntN(4) == 0 {
				whole.Merge(&part)
				part = part.Emptied()
			}
		}
		whole.Merge(&part)
		got := []float64{1, 2, start}
		whole.AddTo(got)
		if rounded, _ := want.Float64(); got[0] != 1 || got[1] != 2 || got[2] != rounded {
			t.Fatalf("got %x, want 1, 2 and %x", got, rounded)
		}
	}
}

func TestSumsOfOddValues(t *testing.T) {
	inf, most := math.Inf(1), math.MaxFloat64
	for _, c := range [][]float64{
		{inf, 1, inf}, {inf, -inf, math.NaN()}, {1, math.NaN(), math.NaN()}, {most, most, inf}, {most, most, -most, most}, {1e100, 1, -1e100, 1},
	} {
		var s Sums
		for _, x := range c[:len(c)-1] {
			s.Add(0, x)
			s.sums[0].terms = maxTerms
		}
		if got := s.Plus(0); math.Float64bits(got) != math.Float64bits(c[len(c)-1]) {
			t.Errorf("the sum of %v is %v", c[:len(c)-1], got)
		}
	}
}
