package stage

import (
	"sync/atomic"
	"time"
)

// gateTime is how long a gate trusts a measurement, at least. Rows may grow heavier at any
// time, and this bounds what is then lost.
const gateTime = 5 * time.Millisecond

// A Gate keeps a loop that is run again and again, on a few light rows, from
// paying each time to start a stage. The zero value admits every run.
type Gate struct {
	fewest atomic.Int64
}

// Admits reports whether a stage should start for so many rows: those that
// are left, if the loop counts them, and otherwise those that it has taken.
func (g *Gate) Admits(rows int) bool { return int64(rows) >= g.fewest.Load() }

// narrow turns away runs of fewer rows for a while. It may be called on nil.
func (g *Gate) narrow(rows float64, while time.Duration) {
	if g != nil && g.fewest.Swap(int64(min(rows, 1<<30))+1) == 0 {
		time.AfterFunc(max(while, gateTime), func() { g.fewest.Store(0) })
	}
}
