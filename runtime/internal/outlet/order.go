package outlet

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"

	"github.com/makeparallel/makeparallel/runtime/internal/pool"
	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/wire"
)

// An order is some text to be written at an offset.
type order struct {
	at      int64
	run     int // how many bytes are written at once: some whole stripes
	extents []extent
	sample  bool // its first bytes are wanted back
}

// leastRun is about the size of a write that repays its call, and stays in the processor's cache.
const leastRun = 512 << 10

// sampleSize is how many bytes show that a rank writes to the same file as rank 0.
const sampleSize = 4 << 10

// order has the first so many bytes of the queue written: by rank 0, or if they are whole stripes, by the rank that has most of them.
func (o *Outlet) order(size int, stripes bool) {
	if size == 0 {
		return
	}
	// Moving the offset claims the range, even if another process shares that.
	end, err := o.file.Seek(int64(size), io.SeekCurrent)
	if err != nil {
		lose(err)
	}
	spans, rank := o.cut(size), 0
	task, share := order{at: end - int64(size)}, map[int]int{}
	for _, s := range spans {
		task.extents = append(task.extents, s.extent())
		if share[s.text.Rank] += s.to - s.from; stripes && share[s.text.Rank] > share[rank] {
			rank = s.text.Rank
		}
	}
	o.at = end
	select {
	case o.places <- struct{}{}:
	default:
		pool.Lend(func() { o.places <- struct{}{} })
	}
	o.orders.Go(func() {
		o.carryOut(task, rank)
		release(spans)
		<-o.places
	})
}

// carryOut has an order written by a rank or, failing that, by rank 0. It returns the one that did.
func (o *Outlet) carryOut(task order, rank int) int {
	task.run = int(max(leastRun/o.stripe, 1) * o.stripe)
	if rank > 0 && o.abroad(task, rank) {
		return rank
	} else if _, err := task.write(o.file); err != nil {
		lose(err)
	}
	return 0
}

// lose ends the job for an error that the script should have been told of, and which reserving space has not foretold.
func lose(err error) {
	fmt.Fprintln(os.Stderr, "makeparallel: the script's output is lost:", err)
	os.Exit(2)
}

// abroad reports whether a rank has written an order to rank 0's file. Another host may have a file of its own
// with the same name, size and time, so a rank is believed only once some of its bytes have been read back.
func (o *Outlet) abroad(task order, rank int) (done bool) {
	task.sample = !o.trusted[rank].Load()
	r := wire.Reader{Data: ranks.Job.Ask(ranks.Ref{Rank: rank, ID: o.id}, func(q *wire.Writer) {
		q.Int(askWrite)
		wire.Put(q, &task)
	})}
	if wire.Get(&r, &done); done && task.sample {
		sample := r.Bytes()
		done = len(bytes.Trim(sample, "\x00")) > 0 && bytes.Equal(sample, readBack(o.file, task.at, len(sample)))
		if done {
			o.trusted[rank].Store(true)
		}
	}
	return done
}

// write returns the sample, if one is wanted.
func (task order) write(f io.WriterAt) (sample []byte, err error) {
	at, gathered := task.at, wire.Buffer(min(task.run, copyRun))
	defer wire.Recycle(gathered)
	put := func(data []byte) {
		if err == nil && len(data) > 0 {
			_, err = f.WriteAt(data, at)
		}
		at += int64(len(data))
	}
	for _, e := range task.extents {
		view(e, func(data []byte) {
			if task.sample {
				sample = append(sample, data[:min(len(data), sampleSize-len(sample))]...)
			}
			if len(gathered) > 0 {
				n := min(len(data), task.run-len(gathered))
				if gathered, data = append(gathered, data[:n]...), data[n:]; len(gathered) < task.run {
					return
				}
				put(gathered)
			}
			whole := len(data) - len(data)%task.run
			put(data[:whole])
			gathered = append(gathered[:0], data[whole:]...)
		})
	}
	put(gathered)
	return sample, err
}

// A desk is where a rank other than 0 takes orders.
type desk struct {
	file   atomic.Pointer[opened] // nil unless the rank could open it
	broken atomic.Bool            // an order has failed, and was left to rank 0
}

// isOpen reports whether the rank should hold its lines. If not, it sends them to rank 0.
func (d *desk) isOpen() bool { return d != nil && d.file.Load() != nil && !d.broken.Load() }

// A File is one that the cluster's library has open for writing.
type File interface {
	io.WriterAt
	Close()
}

// Open returns nil if it cannot open the path. Package mpi sets it, on the ranks other than 0.
var Open func(path string) File

// An opened is a file that has been identified. The library opens it for the first order, since that may take it 20 ms.
type opened struct {
	own     *os.File
	once    sync.Once
	library File // nil if that has failed
}

func (f *opened) get() File {
	// The link leads to this very file, and has no colon, which the library would take for the name of a driver.
	f.once.Do(func() { f.library = Open(ranks.LinkOf(f.own)) })
	return f.library
}

// What a desk is asked.
const (
	askOpen = iota
	askWrite
)

func (d *desk) Answer(question *wire.Reader, answer *wire.Writer) {
	if question.Int() == askOpen {
		var id ranks.FileID
		wire.Get(question, &id)
		var own *os.File
		if wire.Try(func() { own = id.OpenToWrite() }) == nil && own != nil {
			d.file.Store(&opened{own: own})
		}
		return
	}
	var task order
	wire.Get(question, &task)
	var sample []byte
	f, done := d.file.Load(), false
	if f != nil && f.get() != nil {
		var err error
		sample, err = task.write(f.get())
		done = err == nil && publish(f.own)
	}
	if !done {
		d.broken.Store(true)
	}
	wire.Put(answer, &done)
	answer.Bytes(sample)
}

func (d *desk) Release() {
	if f := d.file.Load(); f != nil {
		if f.once.Do(func() {}); f.library != nil {
			f.library.Close()
		}
		f.own.Close()
	}
}
