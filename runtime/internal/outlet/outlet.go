// Package outlet lets the ranks of a cluster write a stage's output straight into a regular file. It takes the text of
// each chunk on the rank that prepared it, and leaves the file, its offset and the script's buffer as the script's writes would.
//
// A rank holds its text, and tells rank 0 only the length. Rank 0, which alone knows whether and in what order chunks count,
// reserves the space, cuts the stream at the file system's stripes, and has each piece written by the rank that has most of it.
// Only rank 0 writes a part of a stripe, at the start and end of a commit, so no two ranks share one. It uses the script's own
// descriptor, and the others use MPI-IO.
//
// The script never learns of an error late. Text for which space cannot be reserved is fetched, for the script's own writes to fail on.
package outlet

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
	"github.com/makeparallel/makeparallel/runtime/internal/pool"
	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/wire"
)

// A Sink says where a stage's lines now go: each starts with mark, and the rest is written to w. W may be nil.
type Sink = func() (w io.Writer, mark string)

// An Outlet is one run's way to its file. It is a source.Envoy, and on rank 0 belongs to the script's goroutine.
type Outlet struct {
	Sink Sink // nil on the other ranks

	id   int // of each rank's desk; 0 if there are none
	mark string
	desk *desk

	// The rest is for rank 0.
	file    *os.File
	stripe  int64
	trusted []atomic.Bool // by rank: what it writes has been seen in rank 0's file
	places  chan struct{} // a token for each order that is out
	orders  sync.WaitGroup

	// These describe the stream, from the first Add until Drain.
	streaming bool
	buffer    *bufio.Writer // may be nil
	at        int64         // the file's offset, which is past all that has been ordered
	spans     []span        // what has not been
	queued    int           // its bytes
	whole     int           // and those of the whole stream
}

// A span is a part of a text.
type span struct {
	text     *Text
	from, to int
}

type writerFields struct {
	err error
	buf []byte
	n   int
	wr  io.Writer
}

var fieldsOf = imitate.Mirror[writerFields, bufio.Writer]()

// target returns the file that lines now reach, or nil, and any buffer on the way.
func (o *Outlet) target() (file *os.File, buffer *bufio.Writer, mark string) {
	w, mark := o.Sink()
	if buffer, _ = w.(*bufio.Writer); buffer != nil {
		if fields := fieldsOf(buffer); fields != nil && fields.err == nil {
			w = fields.wr
		}
	}
	file, _ = w.(*os.File)
	return file, buffer, mark
}

// Offer tells the ranks of the outlet, if its file is of a kind that they can write.
func (o *Outlet) Offer(w *wire.Writer) {
	if o.id == 0 {
		if file, _, mark := o.target(); file != nil {
			if _, stripe, ok := atEnd(file); ok {
				o.id, o.file, o.mark, o.stripe = ranks.Job.NewID(), file, mark, cmp.Or(settings.Get().Stripe, stripe)
			}
		}
	}
	w.Int(o.id)
	w.Bytes([]byte(o.mark))
}

// Accept gives another rank its desk.
func (o *Outlet) Accept(r *wire.Reader) {
	if o.id, o.mark = r.Int(), string(r.Bytes()); o.id != 0 {
		ranks.Self.KeepAs(o.id, func() ranks.Kept { return new(desk) })
		o.desk, _ = ranks.Self.Local(ranks.Ref{Rank: ranks.Self.Rank, ID: o.id}).(*desk)
	}
}

// Depart has the ranks open the file. It waits for them, since the script's next write would make that look like another.
func (o *Outlet) Depart() {
	if o.id == 0 || o.places != nil {
		return
	}
	job := ranks.Job
	o.trusted, o.places = make([]atomic.Bool, len(job.Ranks)), make(chan struct{}, 2*len(job.Ranks))
	runtime.AddCleanup(o, job.Drop, ranks.Ref{Rank: ranks.Everyone, ID: o.id})
	// Rank 0 may have to put a stripe together in memory, for each order that is out.
	if file, ok := ranks.IdentifyWritten(o.file); ok && o.stripe*int64(cap(o.places)) <= settings.Get().Memory/4 {
		job.AskOthers(o.id, func(q *wire.Writer) {
			q.Int(askOpen)
			wire.Put(q, &file)
		}, nil)
	}
}

// Add takes over a text as the next that the script writes. If it reports false, the stream is drained, and the script must write that itself.
func (o *Outlet) Add(t *Text) bool {
	if !o.streaming && !o.begin() || o.buffer != nil && t.Longest > o.buffer.Size() || !reserve(o.file, o.at+int64(o.queued), int64(t.Size)) {
		o.Drain()
		return false
	}
	o.queue(t)
	// A buffer passes on only whole multiples of its size, and so keeps up to that much of the end.
	end := o.at + int64(o.queued)
	if o.buffer != nil {
		end -= int64(o.buffer.Size())
	}
	if end -= end % o.stripe; end > o.at {
		size, head := end-o.at, (o.stripe-o.at%o.stripe)%o.stripe // An order may find that another process has moved the offset.
		o.order(int(head), false)
		o.order(int(size-head), true)
	}
	return true
}

// AddLines is Add for lines that are on rank 0. It takes them only if that saves draining the stream.
func (o *Outlet) AddLines(n int, line func(i int) []byte) bool {
	if !o.streaming {
		return false
	}
	t := o.keep(n, line, nil)
	if t == nil {
		o.Drain()
		return false
	} else if !o.Add(t) {
		t.Drop()
		return false
	}
	return true
}

// begin starts the stream with what the script's buffer holds.
func (o *Outlet) begin() bool {
	file, buffer, mark := o.target()
	if file != o.file || mark != o.mark {
		return false
	}
	at, _, ok := atEnd(file)
	if o.streaming, o.buffer, o.at = ok, buffer, at; ok && buffer != nil && buffer.Buffered() > 0 {
		fields := fieldsOf(buffer)
		if o.streaming = reserve(file, at, int64(fields.n)); o.streaming {
			o.queue(&Text{Ref: ranks.Job.Keep(&held{data: bytes.Clone(fields.buf[:fields.n])}), Size: fields.n})
			fields.n = 0
		}
	}
	o.whole = o.queued
	return o.streaming
}

func (o *Outlet) queue(t *Text) {
	t.unwritten.Store(int64(t.Size))
	o.spans, o.queued, o.whole = append(o.spans, span{t, 0, t.Size}), o.queued+t.Size, o.whole+t.Size
}

// cut removes the first so many bytes from the queue.
func (o *Outlet) cut(size int) (spans []span) {
	for o.queued -= size; size > 0; {
		first := &o.spans[0]
		n := min(size, first.to-first.from)
		spans, size = append(spans, span{first.text, first.from, first.from + n}), size-n
		if first.from += n; first.from == first.to {
			o.spans = slices.Delete(o.spans, 0, 1)
		}
	}
	return spans
}

// Drain ends the stream, and returns when the file and the buffer are as the script would have left them.
func (o *Outlet) Drain() {
	if !o.streaming {
		return
	}
	buffered := 0
	if o.buffer != nil && o.whole > 0 {
		// No line is longer than the buffer, so it is flushed just when it is full and another byte comes.
		buffered = (o.whole-1)%o.buffer.Size() + 1
	}
	o.order(o.queued-buffered, false)
	tail := o.cut(buffered)
	for _, s := range tail {
		view(s.extent(), func(data []byte) { _, _ = o.buffer.Write(data) }) // It has room.
	}
	release(tail)
	pool.Lend(o.orders.Wait)
	o.streaming = false
}
