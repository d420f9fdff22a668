package outlet

import (
	"io"
	"os"
	"sync"
	"sync/atomic"

	"github.com/makeparallel/makeparallel/runtime/internal/pool"
	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/stash"
	"github.com/makeparallel/makeparallel/runtime/internal/wire"
)

// copyRun is about how many bytes a rank is told to write at once.
const copyRun = 4 << 20

// Copy writes bytes that the ranks have stashed to a file, all ranks at once. It returns how many each has written, or nil if it has written none.
// The guest's errands must be done by [Attend].
func Copy(file *os.File, guest string, parts []stash.Address) (written []int64) {
	o, job, size := &Outlet{Sink: func() (io.Writer, string) { return file, "" }}, ranks.Job, int64(0)
	for _, p := range parts {
		size += int64(p.Size)
	}
	var offer wire.Writer
	o.Offer(&offer)
	if at, _, ok := atEnd(file); !ok || o.id == 0 || !reserve(file, at, size) {
		return nil
	}
	defer job.Drop(ranks.Ref{Rank: ranks.Everyone, ID: o.id})
	eachRank(func(rank int) {
		if rank > 0 {
			_, _ = job.Errand(rank, guest, func(w *wire.Writer) { w.Bytes(offer.Data) }) // Attend refuses nothing.
		}
	})
	o.Depart()
	end, err := file.Seek(size, io.SeekCurrent)
	if err != nil {
		lose(err)
	}
	orders, written := o.divide(parts, end-size, end), make([]int64, len(job.Ranks))
	eachRank(func(rank int) {
		for _, task := range orders[rank] {
			writer := o.carryOut(task, rank)
			for _, e := range task.extents {
				atomic.AddInt64(&written[writer], int64(e.bounds[1]-e.bounds[0]))
			}
		}
	})
	return written
}

// Attend gives another rank its desk for a Copy.
func Attend(request *wire.Reader, _ *wire.Writer) {
	new(Outlet).Accept(&wire.Reader{Data: request.Bytes()})
}

func eachRank(do func(rank int)) {
	var all sync.WaitGroup
	for rank := range ranks.Job.Ranks {
		all.Go(func() { do(rank) })
	}
	pool.Lend(all.Wait)
}

// divide returns each rank's orders for parts that fill a range of the file. As in a stream, only rank 0 writes a part of a stripe.
func (o *Outlet) divide(parts []stash.Address, at, end int64) [][]order {
	orders, used := make([][]order, len(ranks.Job.Ranks)), 0
	for at < end {
		size := min(end-at, max(copyRun, o.stripe))
		whole := at%o.stripe == 0 && size >= o.stripe
		if whole {
			size -= size % o.stripe
		} else {
			size = min(size, o.stripe-at%o.stripe)
		}
		task, share, rank := order{at: at}, map[int]int{}, 0
		for left := int(size); left > 0; {
			p := parts[0]
			n := min(left, p.Size-used)
			task.extents = append(task.extents, extent{p.Ref, [2]int{p.From + used, p.From + used + n}})
			if share[p.Rank] += n; whole && share[p.Rank] > share[rank] {
				rank = p.Rank
			}
			if left, used = left-n, used+n; used == p.Size {
				parts, used = parts[1:], 0
			}
		}
		orders[rank], at = append(orders[rank], task), at+size
	}
	return orders
}
