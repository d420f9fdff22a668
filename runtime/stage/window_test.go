package stage

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/makeparallel/makeparallel/runtime/internal/heap"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/source"
)

func TestWindowKeepsToTheBudget(t *testing.T) {
	with(t, func(s *settings.Settings) { s.Workers, s.Chunk, s.Memory = 64, 10, 16<<20 })
	input := &tape{records: randomRecords(rand.New(rand.NewPCG(4, 4)), 5000, 0), memory: 1 << 20}
	s := newScript(input, false, -1).start(Loop{Name: freshName()})
	s.loop(func() {})
	s.check(t)
	if input.peak < 2 || input.peak > 4 {
		t.Errorf("%d chunks of 1 MiB were held at once in a budget of 16 MiB, want 2 to 4", input.peak)
	}
}

// A scale weighs what the chunks of a source hold, from Hold until their release.
type scale struct {
	shapedSource
	held, peak atomic.Int64
}

type weighedSpan struct {
	*Span
	chunk *weighedChunk
}

type weighedChunk struct {
	source.Chunk[Span]
	scale *scale
	held  int64
}

func (s *scale) Claim(size int, wake func()) (source.Chunk[weighedSpan], source.Status) {
	c, status := s.shapedSource.Claim(size, wake)
	if c == nil {
		return nil, status
	}
	return &weighedChunk{Chunk: c, scale: s}, status
}

func (c *weighedChunk) Load(d *source.Declines) *weighedSpan {
	c.Release()
	return &weighedSpan{c.Chunk.Load(d), c}
}

func (c *weighedChunk) Rest(row int) source.Chunk[weighedSpan] {
	return &weighedChunk{Chunk: c.Chunk.Rest(row), scale: c.scale}
}

func (c *weighedChunk) Release() { c.add(-c.held) }

func (c *weighedChunk) add(bytes int64) {
	c.held += bytes
	held := c.scale.held.Add(bytes)
	for peak := c.scale.peak.Load(); held > peak && !c.scale.peak.CompareAndSwap(peak, held); {
		peak = c.scale.peak.Load()
	}
}

func TestHeldBytesCountAgainstTheLookahead(t *testing.T) {
	const rows = 3000
	for _, load := range []struct {
		name    string
		largest int
		holds   func(row int) int
	}{
		{"1 MiB", 1 << 20, func(int) int { return 1 << 20 }},
		{"64 MiB", 64 << 20, func(int) int { return 64 << 20 }},
		{"late", 1 << 20, func(row int) int { return row / (rows / 2) << 20 }},
		{"rare", 20 << 20, func(row int) int { return row % 97 / 96 * 20 << 20 }},
	} {
		for _, shape := range shapes {
			for _, chunk := range []int{0, 4000} {
				t.Run(fmt.Sprint(load.name, "/", shape.name, "/", chunk), func(t *testing.T) {
					with(t, func(s *settings.Settings) { s.Workers, s.Chunk, s.Memory = 32, chunk, 64<<30 })
					input := &scale{shapedSource: shapedSource{Range(0, rows), shape}}
					if shape.unit == source.Weight {
						input.Weigh(func(i int) int { return i % 7 })
					}
					loop := Loop{Name: freshName()}
					// A stopped clock never yields, and a probe is on record.
					h := historyOf(loop.Name)
					h.now, h.trial.probed = stoppedClock, true
					var indexes Ordered[int]
					run := Start(loop, func() Source[weighedSpan] { return input }, func(rows *weighedSpan, out *Batch) {
						for rows.Next() {
							bytes := load.holds(rows.Index())
							out.Hold(bytes, 1)
							rows.chunk.add(int64(bytes))
							*indexes.In(out).Add(rows.Row()) = rows.Index()
							runtime.Gosched()
						}
					}, &indexes)
					next, slow := 0, 0
					for ; next < rows; next, slow = next+1, slow+1 {
						if input.Seek(next); run.Ready() {
							for i := indexes.Next(); i != nil; i, next = indexes.Next(), next+1 {
								if *i != next {
									t.Fatalf("row %d came in place of %d", *i, next)
								}
							}
						}
					}
					// Beyond the look-ahead: the chunk that grew last, and the awaited one.
					lookahead, chunk := heap.Lookahead(heap.Live()), int64(4*chunkMemory+load.largest)
					most := lookahead*5/4 + min(chunk, lookahead) + chunk
					if peak := input.peak.Load(); peak > most || slow > rows/2 {
						t.Errorf("%d MiB were held at once, want at most %d; the script ran %d rows", peak>>20, most>>20, slow)
					}
				})
			}
		}
	}
}

func TestAffordDeclinesWhatIsTooLarge(t *testing.T) {
	for _, c := range []struct {
		budget     int64
		count      int
		affordable bool
	}{{64 << 30, 1 << 20, true}, {64 << 30, 5 << 20, false}, {64 << 30, -1, false}, {64 << 30, 1 << 62, false}, {32 << 20, 1 << 20, false}} {
		with(t, func(s *settings.Settings) { s.Workers, s.Chunk, s.Memory = 2, 80, c.budget })
		indexes := Range(0, 10)
		Start(Loop{Name: freshName()}, func() Source[Span] { return indexes }, func(rows *Span, out *Batch) {
			for rows.Next() {
				if rows.Index() == 6 {
					func() {
						defer func() { _ = recover() }() // as a helper of the script might
						out.Afford(c.count, 8)
					}()
				}
			}
		}).Commit()
		if want := map[bool]int{true: 10, false: 6}[c.affordable]; indexes.At() != want {
			t.Errorf("%d elements under a budget of %d: %d rows were committed, want %d", c.count, c.budget, indexes.At(), want)
		}
	}
}
