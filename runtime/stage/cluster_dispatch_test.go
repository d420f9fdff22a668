package stage

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
)

// An unsendable is a stage whose sessions fail to open, so that it needs no other rank.
type unsendable struct{ tries int }

func (u *unsendable) Fixed() (string, []any) {
	u.tries++
	return "unsendable", []any{&[]func(){func() {}}}
}

// Opening a session waits for the lanes, which may be all that kept the last chunk from being retired and the next from being claimed.
func TestOpeningASessionLosesNoWakeUp(t *testing.T) {
	with(t, func(s *settings.Settings) { s.Workers, s.Chunk, s.Memory = 1, 10, 4<<20 })
	ranks.Job = ranks.NewWorld(0, []ranks.Rank{{Workers: 1, Memory: 4 << 20}, {Workers: 1, Memory: 4 << 20}}, func(ranks.Message) {}, nil)
	defer func() { ranks.Job = nil }()
	input := &tape{records: randomRecords(rand.New(rand.NewPCG(1, 1)), 200, 0), memory: 1 << 20} // There is room for one chunk.
	s, stage, done := newScript(input, false, -1).start(Loop{Name: freshName()}), new(unsendable), make(chan struct{})
	s.run.Travel(stage)
	go func() {
		defer close(done)
		for s.run.step() {
			s.run.engine.dispatcher.nextTry = leastTrip
		}
		s.loop(func() {})
	}()
	select {
	case <-done:
	case <-time.After(time.Minute): // This only turns a hang into a failure.
		t.Fatal("the script sleeps with no chunk under way")
	}
	if s.check(t); stage.tries < 10 {
		t.Errorf("a session was tried only %d times", stage.tries)
	}
}
