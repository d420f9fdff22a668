package stage

import (
	"runtime"
	"testing"
)

func TestGateOpensAgain(t *testing.T) {
	var g Gate
	turnedAway := false
	for !turnedAway {
		g.narrow(100)
		if turnedAway = !g.Admits(99); !g.Admits(101) {
			t.Fatal("a long run is turned away")
		}
	}
	for !g.Admits(2) {
		runtime.Gosched()
	}
}
