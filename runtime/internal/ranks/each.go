package ranks

import (
	"fmt"

	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/stats"
	"github.com/makeparallel/makeparallel/runtime/internal/wire"
)

// A Batch is numbered units of work, for any rank, whose results count in order.
// All its functions but Commit are called side by side.
type Batch struct {
	Name   string // for statistics
	Units  int
	Credit int             // how many units a rank has for each worker
	Place  func(i int) int // the rank that must do a unit; nil if any may

	Here    func(i int) // does a unit on rank 0, also after another rank has refused it
	Request func(i int, w *wire.Writer)
	Reply   func(i int, r *wire.Reader)
	Commit  func(i, rank int) (more bool) // on the caller's goroutine
}

// Run does the batch, and closes the session.
func (s *Session) Run(b Batch) {
	all := s.world.Ranks
	window := 0
	for _, r := range all {
		window += 4 * b.Credit * r.Workers
	}
	type result struct{ unit, sent, done int }
	results := make(chan result, window)
	workers := make(chan struct{}, all[0].Workers)
	out, given, finished := make([]int, len(all)), make([]int, len(all)), map[int]int{}
	place := func(i int) int {
		if b.Place != nil {
			return b.Place(i)
		}
		load, best := out, s.world.first
		if settings.Get().Static {
			load = given
		}
		for rank := best; rank < len(all); rank++ {
			if load[rank]*all[best].Workers < load[best]*all[rank].Workers {
				best = rank
			}
		}
		return best
	}

	next, committed, running, more := 0, 0, 0, true
	for more && committed < b.Units {
		for ; next < min(b.Units, committed+window); next++ {
			unit, rank := next, place(next)
			if out[rank] >= b.Credit*all[rank].Workers {
				break
			}
			out[rank], given[rank], running = out[rank]+1, given[rank]+1, running+1
			go func() {
				done := rank
				if rank == 0 || !s.abroad(&b, unit, rank) {
					workers <- struct{}{}
					b.Here(unit)
					<-workers
					done = 0
				}
				results <- result{unit, rank, done}
			}()
		}
		r := <-results
		out[r.sent], finished[r.unit], running = out[r.sent]-1, r.done, running-1
		for rank, ok := finished[committed]; ok && more; rank, ok = finished[committed] {
			delete(finished, committed)
			more = b.Commit(committed, rank)
			committed++
		}
	}
	for range running {
		<-results
	}
	s.Close()
}

// abroad reports whether a rank has done a unit.
func (s *Session) abroad(b *Batch, unit, rank int) bool {
	start, away := stats.Now(), stats.Away{}
	err := wire.Try(func() {
		var out wire.Writer
		b.Request(unit, &out)
		away.Received = int64(len(out.Data))
		reply, err := s.Call(rank, out.Data).Wait()
		if err != nil {
			panic(err)
		}
		b.Reply(unit, &wire.Reader{Data: reply, Originals: s.Originals})
		away.Sent, away.Busy = int64(len(reply)), stats.Now()-start
		wire.Recycle(reply)
	})
	if file := stats.Report.Load(); file != nil && err == nil {
		file.AddAway(rank, b.Name, away)
	} else if file != nil {
		file.Keep(b.Name, fmt.Sprintf("on rank %d, %v", rank, err))
	}
	return err == nil
}
