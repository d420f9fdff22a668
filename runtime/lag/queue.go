package lag

import (
	"io"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/pool"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/stats"
)

const (
	batchSize = 64 << 10
	// backlog is the most that may wait for each worker, and checkEvery how much is queued between two looks at a file's room.
	backlog, checkEvery = 1 << 20, 1 << 20
)

// A queue holds what has been written for a compressor or a file, and not yet given to it.
type queue struct {
	target    io.Writer
	separate  bool // the target must be given the writes one by one
	file      *os.File
	release   func() // takes the queue out of the script's writer
	filling   *batch
	unchecked int // bytes since the last look at the file's room
	failure   atomic.Pointer[error]

	// These are guarded by work.mu.
	batches []*batch
	busy    time.Duration // in giving batches
	taken   bool          // some goroutine is giving a batch
}

// A batch is some writes. Their lengths are kept, because where a compressor finds matches may depend on them.
type batch struct {
	data    []byte
	lengths []int32
}

var spareBatches = sync.Pool{New: func() any { return new(batch) }}

func (q *queue) Write(p []byte) (int, error) {
	if q.unchecked += len(p); q.unchecked > checkEvery {
		if q.unchecked = len(p); len(p) > checkEvery || !hasRoom(q.file) {
			if Settle(); q.failure.Load() != nil {
				return 0, *q.failure.Load()
			}
			return q.target.Write(p)
		}
	}
	if q.filling == nil {
		q.filling = spareBatches.Get().(*batch)
	}
	b := q.filling
	if b.data, b.lengths = append(b.data, p...), append(b.lengths, int32(len(p))); len(b.data) >= batchSize {
		q.submit()
	}
	return len(p), nil
}

// WriteString is here because a file has it, and a buffer then passes a long string by.
func (q *queue) WriteString(s string) (int, error) {
	return q.Write(unsafe.Slice(unsafe.StringData(s), len(s)))
}

// give passes a batch on to the target, up to the first error.
func (q *queue) give(b *batch) {
	lengths, data := b.lengths, b.data
	if !q.separate {
		lengths = append(lengths[:0], int32(len(data)))
	}
	for _, n := range lengths {
		if q.failure.Load() != nil {
			return
		} else if _, err := q.target.Write(data[:n]); err != nil {
			q.failure.Store(new(err))
		}
		data = data[n:]
	}
}

// submit hands the workers the batch that is being filled.
func (q *queue) submit() {
	b := q.filling
	if b == nil {
		return
	}
	q.filling = nil
	work.mu.Lock()
	work.bytes += len(b.data)
	if q.batches = append(q.batches, b); len(q.batches) == 1 && !q.taken {
		work.offer(q)
	}
	work.mu.Unlock()
	s := settings.Get()
	work.reduceTo(int(min(int64(backlog*s.Workers), s.Memory/16)))
}

// A worklist is the queues that have batches.
type worklist struct {
	request pool.Request

	mu     sync.Mutex
	shrank sync.Cond
	ready  []*queue // and not taken
	bytes  int      // submitted and not yet given
}

var (
	work   worklist
	waited time.Duration
)

func init() {
	work.shrank.L = &work.mu
	work.request.Work = func(int) {
		work.mu.Lock()
		defer work.mu.Unlock()
		for len(work.ready) > 0 {
			work.step(false)
		}
	}
}

func (w *worklist) offer(q *queue) {
	w.ready = append(w.ready, q)
	w.request.Ask(len(w.ready))
}

// step gives one batch, and lets go of the lock meanwhile. The longest queue decides when all is done, so a worker takes
// that. The script's goroutine, which will not stay, takes the shortest.
func (w *worklist) step(shortest bool) {
	at := 0
	for i, q := range w.ready {
		if len(q.batches) > len(w.ready[at].batches) != shortest {
			at = i
		}
	}
	q := w.ready[at]
	b := q.batches[0]
	w.ready, q.batches, q.taken = slices.Delete(w.ready, at, at+1), slices.Delete(q.batches, 0, 1), true
	w.mu.Unlock()
	size, start := len(b.data), stats.Now()
	q.give(b)
	b.data, b.lengths = b.data[:0], b.lengths[:0]
	spareBatches.Put(b)
	w.mu.Lock()
	q.busy += stats.Now() - start
	if w.bytes, q.taken = w.bytes-size, false; len(q.batches) > 0 && shortest {
		w.offer(q)
	} else if len(q.batches) > 0 {
		w.ready = append(w.ready, q)
	}
	w.shrank.Signal()
}

// reduceTo gives batches, or waits for the workers, until so many bytes at most are left.
func (w *worklist) reduceTo(bytes int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.bytes <= bytes {
		return
	}
	start := stats.Now()
	for w.bytes > bytes {
		if len(w.ready) > 0 {
			w.step(true)
		} else {
			pool.Lend(w.shrank.Wait)
		}
	}
	waited += stats.Now() - start
}
