package stage

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/source"
)

func stoppedClock() time.Duration { return 0 }

func TestEndlessRowsBeyondTheExit(t *testing.T) {
	for _, workers := range []int{1, 2, 8} {
		for _, chunk := range []int{1, 40} {
			with(t, func(s *settings.Settings) { s.Workers, s.Chunk = workers, chunk })
			records := randomRecords(rand.New(rand.NewPCG(2, 2)), 200, 0)
			for i := 51; i < len(records); i++ {
				records[i].kind = endless
			}
			s := newScript(&tape{records: records}, true, 50).start(Loop{Name: freshName(), Unbounded: true})
			s.loop(func() {})
			s.check(t)
			if s.slow != 0 || s.preparing.Load() != 0 {
				t.Errorf("the script ran %d rows, and %d workers still prepare", s.slow, s.preparing.Load())
			}
		}
	}
}

// A row that the script skips can be the first of a chunk.
func TestEndlessRowThatTheScriptSkips(t *testing.T) {
	with(t, func(s *settings.Settings) { s.Workers, s.Chunk = 2, 4 })
	records := randomRecords(rand.New(rand.NewPCG(3, 3)), 20, 0)
	records[3].kind, records[3].items, records[4].kind = greedy, 1, endless
	s := newScript(&tape{records: records}, true, -1).start(Loop{Name: freshName(), Unbounded: true})
	s.loop(func() {})
	s.check(t)
}

// spinning returns a loop whose clock moves by step with each turn of spin.
func spinning(step time.Duration) (loop Loop, now func() time.Duration, spin func(out *Batch, turns int)) {
	var clock atomic.Int64
	loop, now = Loop{Name: freshName(), Unbounded: true}, func() time.Duration { return time.Duration(clock.Load()) }
	historyOf(loop.Name).now = now
	return loop, now, func(out *Batch, turns int) {
		for range turns {
			clock.Add(int64(step))
			out.Poll()
		}
	}
}

func TestTheExitIsTakenSoon(t *testing.T) {
	const exit, forever = 20, 1 << 62
	for _, c := range []struct {
		step  time.Duration
		turns int // of each row past the exit
	}{{10, forever}, {100 * time.Microsecond, forever}, {time.Microsecond, 500}} {
		for _, declined := range []bool{false, true} {
			with(t, func(s *settings.Settings) { s.Workers, s.Chunk = 1, 1<<20 })
			loop, now, spin := spinning(c.step)
			indexes := Range(0, 10_000)
			var rows Ordered[int]
			run := Start(loop, func() Source[Span] { return indexes }, func(span *Span, out *Batch) {
				for span.Next() {
					if *rows.In(out).Add(span.Row()) = span.Index(); span.Index() > exit {
						spin(out, c.turns)
					} else if span.Index() == exit && declined {
						out.Decline()
					}
				}
			}, &rows)
			for row := rows.Next(); row != nil && *row < exit; row = rows.Next() {
			}
			if run.Leave(); now() > 3*time.Millisecond || indexes.At() < exit {
				t.Errorf("%+v: the script left at row %d after %v", c, indexes.At(), now())
			}
		}
	}
}

func TestSlowRowsAreCutOnceAndStayInTheStage(t *testing.T) {
	for _, slow := range []time.Duration{3 * time.Millisecond, 100 * time.Millisecond} {
		with(t, func(s *settings.Settings) { s.Workers, s.Chunk = 1, 8*25 })
		loop, now, spin := spinning(10 * time.Microsecond)
		indexes := Range(0, 2000)
		Start(loop, func() Source[Span] { return indexes }, func(span *Span, out *Batch) {
			for span.Next() {
				if span.Index()%10 == 7 {
					spin(out, int(slow/(10*time.Microsecond)))
				}
			}
		}).Commit()
		if needed := 200 * slow; indexes.At() != 2000 || now() > needed+needed/5 {
			t.Errorf("%d rows were committed in %v, of which they needed %v", indexes.At(), now(), needed)
		}
	}
}

// The first row waits until the second, which the script never reaches, has been stopped.
func TestARowPastTheExitCannotFillTheHeap(t *testing.T) {
	with(t, func(s *settings.Settings) { s.Workers, s.Chunk, s.Memory = 2, 1, 48<<20 })
	loop, _, spin := spinning(100 * time.Microsecond)
	stopped, blocks := make(chan struct{}), 0
	Start(loop, func() Source[Span] { return Range(0, 2) }, func(span *Span, out *Batch) {
		if span.Next(); span.Index() == 0 {
			<-stopped
			out.Decline()
			return
		}
		defer close(stopped)
		var list [][]byte
		for ; blocks < 500; blocks++ {
			list = append(list, make([]byte, 1<<20))
			runtime.GC()
			spin(out, 20)
		}
		runtime.KeepAlive(list)
	}).Commit()
	if blocks > 100 {
		t.Errorf("the row came to hold %d MiB", blocks)
	}
}

// Row 0 leaves, and every later row blocks, without polling, until the test is over.
func TestAnIsolatedStageIsNotWaitedFor(t *testing.T) {
	for _, workers := range []int{1, 2, 4} {
		t.Run(fmt.Sprint(workers), func(t *testing.T) {
			with(t, func(s *settings.Settings) { s.Workers, s.Chunk = workers, 1 })
			over, begun := make(chan struct{}), make(chan struct{}, 100)
			defer close(over)
			var rows Ordered[int]
			run := Start(Loop{Name: freshName(), Isolated: true}, func() Source[Span] { return Range(0, 100) }, func(span *Span, out *Batch) {
				if span.Next(); span.Index() > 0 {
					begun <- struct{}{}
					<-over
				} else if workers > 1 {
					<-begun
				}
				rows.In(out).Add(span.Row())
			}, &rows)
			run.pace.rowTime = 1e9 // as a probe would have found
			if rows.Next() == nil {
				t.Fatal("no first row")
			}
			run.Leave()
		})
	}
}

func TestFirstChunksOfHeavyRowsAreShort(t *testing.T) {
	for _, shape := range shapes {
		if shape.unit == source.Weight {
			continue // These start with the largest rows.
		}
		s := &simulation{shape: shape, rows: 50_000, script: each(10 * time.Millisecond)}
		prepared, first := 0, 0
		s.prepare = func(int) time.Duration {
			if prepared++; s.staged == 0 {
				first = prepared
			}
			return time.Millisecond
		}
		if s.play(t); first > 8 {
			t.Errorf("%s: %d rows were prepared before the first was committed", shape.name, first)
		}
	}
}

func TestReleasedBatchesArePoisoned(t *testing.T) {
	with(t, func(s *settings.Settings) { s.Workers, s.Chunk = 1, 1<<20 })
	type entry struct {
		text  []byte
		items []int
	}
	var (
		entries Ordered[entry]
		arena   Arena[int]
		kept    []entry
	)
	Start(Loop{Name: freshName()}, func() Source[Span] { return Range(0, 2000) }, func(span *Span, out *Batch) {
		for span.Next() {
			e := entries.In(out).Add(span.Row())
			e.text = out.Keep(append(out.Buffer(), "some text"...))
			*Push(out, &arena, &e.items) = 1
		}
	}, &entries, &arena)
	for e := entries.Next(); e != nil; e = entries.Next() {
		kept = append(kept, *e)
	}
	for i, e := range kept {
		if string(e.text) == "some text" || e.items[0] == 1 {
			t.Fatalf("row %d of %d can still be read: %q, %v", i, len(kept), e.text, e.items)
		}
	}
	if len(kept) != 2000 {
		t.Errorf("%d rows were committed", len(kept))
	}
}
