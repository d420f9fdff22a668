package stage

import (
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/makeparallel/makeparallel/runtime/internal/settings"
)

// sumOf adds f(lo) to f(hi-1) in order, in the shape of a generated counted
// loop. It also returns how many rows the script's own loop ran.
func sumOf(loop Loop, lo, hi int, weigh func(int) int, f func(int) float64) (sum float64, slow int) {
	var terms Ordered[float64]
	indexes := Range(lo, hi)
	if weigh != nil {
		indexes.Weigh(weigh)
	}
	run := Start(loop, func() Source[Span] { return indexes }, func(rows *Span, out *Batch) {
		terms := terms.In(out)
		for rows.Next() {
			*terms.Add(rows.Row()) = f(rows.Index())
		}
	}, &terms)
	for at := lo; ; at++ {
		if run.Ready() {
			indexes.Seek(at)
			for term := terms.Next(); term != nil; term = terms.Next() {
				sum += *term
			}
			at = indexes.At()
		}
		if at >= hi {
			return sum, slow
		}
		sum += f(at)
		slow++
	}
}

func serialSum(lo, hi int, f func(int) float64) (sum float64) {
	for i := lo; i < hi; i++ {
		sum += f(i)
	}
	return sum
}

func term(i int) float64 { return 1 / float64(i%1000+1001) }

func TestRanges(t *testing.T) {
	weights := []func(int) int{nil, func(i int) int { return i % 17 }, func(i int) int { return []int{1}[i&1] }}
	for _, chunk := range []int{0, 1, 100} {
		for _, r := range [][2]int{{0, 0}, {5, 2}, {0, 1}, {-700, 5000}, {math.MaxInt - 50, math.MaxInt}, {math.MinInt, math.MinInt + 50}} {
			for i, weigh := range weights {
				with(t, func(s *settings.Settings) { s.Workers, s.Chunk, s.Static = 3, chunk, i == 1 })
				got, slow := sumOf(Loop{Name: freshName()}, r[0], r[1], weigh, term)
				if want := serialSum(r[0], r[1], term); got != want || chunk != 0 && slow != 0 {
					t.Errorf("chunk %d, range %v, weights %d: sum %v with %d slow rows, want %v", chunk, r, i, got, slow, want)
				}
			}
		}
	}
}

func TestStagesNest(t *testing.T) {
	for _, workers := range []int{1, 2, 5} {
		with(t, func(s *settings.Settings) { s.Workers, s.Chunk, s.DeclineRate = workers, 24, 0.05 })
		var nest func(depth int) func(int) float64
		nest = func(depth int) func(int) float64 {
			if depth == 0 {
				return term
			}
			return func(i int) float64 {
				sum, _ := sumOf(Loop{Name: "nested", Unbounded: i%2 == 0}, i, i+10, nil, nest(depth-1))
				return sum
			}
		}
		want := serialSum(0, 10, func(i int) float64 {
			return serialSum(i, i+10, func(j int) float64 { return serialSum(j, j+10, term) })
		})
		if got := nest(3)(0); got != want {
			t.Errorf("%d workers: sum %v, want %v", workers, got, want)
		}
	}
}

func TestLargestRowsStartFirst(t *testing.T) {
	with(t, func(s *settings.Settings) { s.Workers, s.Chunk = 1, 1 })
	sizes := []int{3, 90, 1, 40, 7}
	var order []int
	sumOf(Loop{Name: freshName()}, 0, len(sizes), func(i int) int { return sizes[i] }, func(i int) float64 {
		order = append(order, sizes[i])
		return 0
	})
	if want := []int{90, 40, 7, 3, 1}; !slices.Equal(order, want) {
		t.Errorf("rows ran in the order %v, want %v", order, want)
	}
}

// Each row waits for all the others, so this ends only if all run at once.
func TestEveryWorkerTakesPart(t *testing.T) {
	for _, mode := range []struct{ static, unbounded bool }{{}, {static: true}, {unbounded: true}} {
		const workers = 4
		with(t, func(s *settings.Settings) { s.Workers, s.Chunk, s.Static = workers, 1, mode.static })
		var all sync.WaitGroup
		all.Add(workers)
		sum, _ := sumOf(Loop{Name: freshName(), Unbounded: mode.unbounded}, 0, workers, nil, func(int) float64 {
			all.Done()
			all.Wait()
			return 1
		})
		if sum != workers {
			t.Errorf("%+v: sum %v", mode, sum)
		}
	}
}

func TestBulkyRowsRunAlone(t *testing.T) {
	with(t, func(s *settings.Settings) { s.Workers, s.Chunk, s.Memory = 8, 1, 4<<20 })
	indexes := Range(0, 200)
	indexes.Weigh(func(int) int { return 1000 })
	indexes.Hold(600)
	var running, crowded atomic.Int32
	Start(Loop{Name: freshName()}, func() Source[Span] { return indexes }, func(rows *Span, _ *Batch) {
		for rows.Next() {
			crowded.Add(running.Add(1) - 1)
			runtime.Gosched()
			running.Add(-1)
		}
	}).Commit()
	if indexes.At() != 200 || crowded.Load() != 0 {
		t.Errorf("%d rows committed, with %d overlaps", indexes.At(), crowded.Load())
	}
}

func TestFailedGuardMakesTheRunInert(t *testing.T) {
	with(t, func(s *settings.Settings) { s.Chunk = 1 })
	for _, open := range []func() Source[Span]{func() Source[Span] { return nil }, func() Source[Span] { panic("guard") }} {
		run := Start(Loop{}, open, func(*Span, *Batch) { t.Error("prepare ran") })
		if run.Ready() {
			t.Error("the run is ready")
		}
		run.Commit()
		run.Leave()
	}
}

func TestPanicBeforeAnyRow(t *testing.T) {
	with(t, func(s *settings.Settings) { s.Workers, s.Chunk = 2, 80 })
	indexes := Range(0, 30)
	run := Start(Loop{Name: freshName()}, func() Source[Span] { return indexes }, func(*Span, *Batch) { panic("setup") })
	for at := range 30 {
		indexes.Seek(at)
		if run.Commit(); indexes.At() != at {
			t.Fatalf("rows %d to %d were committed unprepared", at, indexes.At())
		}
	}
}

func BenchmarkShortRounds(b *testing.B) {
	for _, size := range []struct {
		name string
		rows int
	}{{"500", 500}, {"20000", 20_000}, {"1000000", 1_000_000}} {
		for _, body := range []struct {
			name string
			f    func(int) float64
		}{{"light", term}, {"heavy", func(i int) float64 { return math.Gamma(math.Exp(math.Sin(float64(i)))) }}} {
			b.Run(size.name+"/"+body.name+"/serial", func(b *testing.B) {
				for b.Loop() {
					serialSum(0, size.rows, body.f)
				}
			})
			b.Run(size.name+"/"+body.name+"/stage", func(b *testing.B) {
				loop := Loop{Name: freshName(), Cost: 50}
				for b.Loop() {
					sumOf(loop, 0, size.rows, nil, body.f)
				}
			})
		}
	}
}
