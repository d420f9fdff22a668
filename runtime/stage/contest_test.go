package stage

import "testing"

func TestContestFollowsTheFaster(t *testing.T) {
	var c Contest
	// The machine is quiet, then so busy that the sweep loses, and then quiet again.
	for _, swept := range []float64{1, 3, 1} {
		const serial, rows, rounds = 2, 1e6, 1000
		spent := 0.0
		for range rounds {
			r, pace := c.choose(rows, serial), float64(serial)
			if r.Sweeps {
				pace = swept
			}
			r.took(pace * rows)
			spent += pace
		}
		if best := min(swept, serial) * rounds; spent > 1.1*best {
			t.Errorf("with a sweep of %v ns for a row, the rounds took %v, and the faster alone %v", swept, spent, best)
		}
	}
}
