package compress

import (
	"compress/flate"
	"os"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
	"github.com/makeparallel/makeparallel/runtime/internal/pool"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/stats"
)

const (
	batchSize = 64 << 10
	// backlog is the most that may wait for each worker, and checkEvery how much is queued between two looks at a file's room.
	backlog, checkEvery = 1 << 20, 1 << 20
)

// A queue holds what one writer has been given and its compressor has not.
type queue struct {
	fields     *writerFields
	compressor *flate.Writer
	standIn    *standIn // is in the compressor's place
	file       *os.File
	filling    *batch
	unchecked  int // bytes since the last look at the file's room
	failed     atomic.Bool

	// These are guarded by work.mu.
	batches []*batch
	taken   bool // some goroutine is compressing
}

// A batch is some writes. Their lengths are kept, because where a compressor finds matches may depend on them.
type batch struct {
	data    []byte
	lengths []int32
}

var spareBatches = sync.Pool{New: func() any { return new(batch) }}

// A standIn is a flate.Writer whose Write only passes the bytes to a queue. The library's calls two functions that are
// fields: one to take in bytes, and one to work on them.
type standIn struct {
	flate.Writer
	queue *queue
}

var (
	fillOf  = funcField("fill", reflect.TypeFor[func(*byte, []byte) int]())
	stepOf  = funcField("step", reflect.TypeFor[func(*byte)]())
	errorOf = imitate.Field[error, flate.Writer]("d", "err")

	spareStandIns []*standIn
)

// funcField returns the offset of a function in a flate.Writer, or -1 unless it has the type like, but for what its
// first parameter points to.
func funcField(name string, like reflect.Type) int {
	d, ok := reflect.TypeFor[flate.Writer]().FieldByName("d")
	if !imitate.Allowed || !ok || d.Type.Kind() != reflect.Struct {
		return -1
	}
	f, ok := d.Type.FieldByName(name)
	ins := append([]reflect.Type{reflect.PointerTo(d.Type)}, slices.Collect(like.Ins())[1:]...)
	if !ok || f.Type.Kind() != reflect.Func || !slices.Equal(slices.Collect(f.Type.Ins()), ins) || !slices.Equal(slices.Collect(f.Type.Outs()), slices.Collect(like.Outs())) {
		return -1
	}
	return int(d.Offset + f.Offset)
}

// newQueue puts a stand-in in a writer, or returns nil.
func newQueue(fields *writerFields, file *os.File) *queue {
	if fillOf < 0 || stepOf < 0 || errorOf(fields.compressor) == nil || *errorOf(fields.compressor) != nil {
		return nil
	}
	var s *standIn
	if n := len(spareStandIns); n > 0 {
		s, spareStandIns = spareStandIns[n-1], spareStandIns[:n-1]
		*errorOf(&s.Writer) = nil
	} else {
		s = new(standIn)
		*(*func(unsafe.Pointer))(unsafe.Add(unsafe.Pointer(&s.Writer), stepOf)) = func(unsafe.Pointer) {}
		*(*func(unsafe.Pointer, []byte) int)(unsafe.Add(unsafe.Pointer(&s.Writer), fillOf)) = func(_ unsafe.Pointer, p []byte) int {
			*errorOf(&s.Writer) = s.queue.write(p)
			return len(p)
		}
	}
	s.queue = &queue{fields: fields, compressor: fields.compressor, standIn: s, file: file}
	fields.compressor = &s.Writer
	return s.queue
}

// release gives a writer its compressor back. If that has met an error after all, it returns it to the next call.
func (q *queue) release() {
	q.fields.compressor, q.standIn.queue = q.compressor, nil
	spareStandIns = append(spareStandIns, q.standIn)
}

func (q *queue) hasFailed() bool { return q.failed.Load() }

func (q *queue) write(p []byte) error {
	if q.unchecked += len(p); q.unchecked > checkEvery {
		if q.unchecked = len(p); len(p) > checkEvery || !hasRoom(q.file) {
			Settle()
			_, err := q.compressor.Write(p)
			return err
		}
	}
	if q.filling == nil {
		q.filling = spareBatches.Get().(*batch)
	}
	b := q.filling
	if b.data, b.lengths = append(b.data, p...), append(b.lengths, int32(len(p))); len(b.data) >= batchSize {
		q.submit()
	}
	return nil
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
	bytes  int      // submitted and not yet compressed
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

// step compresses one batch, and lets go of the lock meanwhile. The longest queue decides when all is done, so a worker takes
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
	size, data := len(b.data), b.data
	for _, n := range b.lengths {
		if _, err := q.compressor.Write(data[:n]); err != nil {
			q.failed.Store(true)
		}
		data = data[n:]
	}
	b.data, b.lengths = b.data[:0], b.lengths[:0]
	spareBatches.Put(b)
	w.mu.Lock()
	if w.bytes, q.taken = w.bytes-size, false; len(q.batches) > 0 && shortest {
		w.offer(q)
	} else if len(q.batches) > 0 {
		w.ready = append(w.ready, q)
	}
	w.shrank.Signal()
}

// reduceTo compresses, or waits for the workers, until so many bytes at most are left.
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
