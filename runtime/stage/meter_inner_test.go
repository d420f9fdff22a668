package stage

import (
	"testing"
	"time"

	"github.com/makeparallel/makeparallel/runtime/internal/stats"
)

// A loop over files leaves a large one to the script, whose inner loop then has a stage.
func TestInnerStageIsNotTheOuterLoopsOrderedTime(t *testing.T) {
	begun := func() *meter {
		return &meter{history: new(history), mark: stats.Now() - time.Hour, booked: booked.Load()}
	}
	outer, inner := begun(), begun()
	inner.back() // Its hour was the workers'.
	if outer.account(true); outer.totals.Ordered > time.Minute || outer.totals.Wall < time.Hour {
		t.Errorf("%v of the outer loop's %v are ordered", outer.totals.Ordered, outer.totals.Wall)
	}
}
