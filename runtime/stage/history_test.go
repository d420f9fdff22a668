package stage

import (
	"testing"

	"github.com/makeparallel/makeparallel/runtime/internal/stats"
)

func TestTheClockStandsStillForAnInvestment(t *testing.T) {
	before, began := runningTime(), stats.Now()
	stopped, spent := before, began
	Invest(func() {
		stopped, began = runningTime(), stats.Now()
		for spent = 0; spent < 1e6; spent = stats.Now() - began {
			if now := runningTime(); now != stopped {
				t.Fatalf("the clock went from %v to %v", stopped, now)
			}
		}
	})
	if after := runningTime(); stopped < before || after < stopped || stats.Now()-after < spent {
		t.Errorf("the clock read %v, %v and %v around %v of work", before, stopped, after, spent)
	}
}
