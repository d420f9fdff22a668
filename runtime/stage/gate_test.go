package stage

import (
	"runtime"
	"testing"

	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/source"
)

func TestGateOpensAgain(t *testing.T) {
	var g Gate
	turnedAway := false
	for !turnedAway {
		g.narrow(100, 0)
		if turnedAway = !g.Admits(99); !g.Admits(101) {
			t.Fatal("a long run is turned away")
		}
	}
	for !g.Admits(2) {
		runtime.Gosched()
	}
}

func TestGateFollowsWhatTheLastRunYielded(t *testing.T) {
	for _, c := range []struct {
		name           string
		last           yield
		admits, denies int // rows
	}{
		{"first run", yield{}, 0, -1},
		{"long run", yield{true, 1e6, 9e5}, 0, -1},
		{"tiny run", yield{true, 100, 100}, 1000, 100},
		{"wasted window", yield{true, 1e6, 100}, 1e6, 1e5},
	} {
		p := pace{rates: rates{perUnit: 5, rowTime: 100}, settings: &settings.Settings{Cores: 2}, unit: source.Bytes}
		held := false
		for range 100 { // A gate may open again before it is asked.
			var g Gate
			p.review(&Loop{Gate: &g}, c.last)
			if held = held || !g.Admits(c.denies); !g.Admits(c.admits) {
				t.Fatalf("after a %s, %d rows are turned away", c.name, c.admits)
			}
		}
		if !held {
			t.Errorf("after a %s, %d rows are admitted", c.name, c.denies)
		}
	}
}
