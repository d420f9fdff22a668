package stage

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// The sizes are below the number of hints, and far above it, where addresses collide.
func TestTallyAgreesWithDirectSums(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var tally Tally[uint8]
	for _, size := range []int{1, 300, 5 * maxHints, 7} {
		got, want := make([]uint8, size), make([]uint8, size)
		tally = tally.Emptied()
		tally.Expect(50_000)
		for range 50_000 {
			if i, n := random.IntN(size), uint8(random.Uint32()); n%3 == 0 {
				tally.Sub(&got[i], n)
				want[i] -= n
			} else {
				tally.Add(&got[i], n)
				want[i] += n
			}
		}
		if slices.Max(got) != 0 {
			t.Errorf("%d places: one was changed before Apply", size)
		}
		if tally.Apply(); !slices.Equal(got, want) {
			t.Errorf("%d places: the sums differ", size)
		}
		if size < 10 && len(tally.terms) > size {
			t.Errorf("%d places left %d terms for the ordered thread", size, len(tally.terms))
		}
	}
}
