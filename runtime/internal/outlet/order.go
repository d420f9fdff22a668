package outlet

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"sync/atomic"

	"github.com/makeparallel/makeparallel/runtime/internal/pool"
	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/wire"
)

// An order is some text to be written at an offset.
type order struct {
	at      int64
	extents []extent
	sample  bool // its first bytes are wanted back
}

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
func (task order) write(f *os.File) (sample []byte, err error) {
	at := task.at
	for _, e := range task.extents {
		view(e, func(data []byte) {
			if task.sample {
				sample = append(sample, data[:min(len(data), sampleSize-len(sample))]...)
			}
			if err == nil {
				_, err = f.WriteAt(data, at)
			}
			at += int64(len(data))
		})
	}
	return sample, err
}

// A desk is where a rank other than 0 takes orders.
type desk struct{ file atomic.Pointer[os.File] } // nil unless the rank could open it

// What a desk is asked.
const (
	askOpen = iota
	askWrite
)

func (d *desk) Answer(question *wire.Reader, answer *wire.Writer) {
	if question.Int() == askOpen {
		var id ranks.FileID
		wire.Get(question, &id)
		_ = wire.Try(func() { d.file.Store(id.OpenToWrite()) }) // Without it, the rank sends its lines to rank 0.
		return
	}
	var task order
	wire.Get(question, &task)
	sample, err := task.write(d.file.Load())
	done := err == nil && publish(d.file.Load())
	wire.Put(answer, &done)
	answer.Bytes(sample)
}

func (d *desk) Release() {
	if f := d.file.Load(); f != nil {
		f.Close()
	}
}
