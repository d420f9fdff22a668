package directory

import (
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/stash"
	"github.com/makeparallel/makeparallel/runtime/internal/wire"
)

// A Bale is rank 0's receipt for some rows that another rank keeps. They are freed when it becomes garbage.
type Bale struct {
	ranks.Ref
	Rows int

	fetches int          // guarded by its directory's lock
	mu      sync.RWMutex // A worker may still be reading for a chunk that has been given up.
	dropped bool
}

// leastRows is the number of rows that are worth keeping track of.
const leastRows = 16

// Stow keeps rows on this rank, and reports whether it could. They count among the results that w holds, so they may share no
// memory with those. In either case it writes what [Receipt] reads.
func Stow[T any](w *wire.Writer, rows []T) bool {
	var data []byte
	if len(rows) >= leastRows {
		data = w.Aside(func(aside *wire.Writer) { wire.PutRows(aside, rows) })
	}
	if data == nil {
		w.Int(0)
		return false
	}
	pieces := []stash.Piece{{Size: len(data)}}
	stash.Keep(data, pieces)
	wire.Recycle(data)
	ref := ranks.Self.Keep(kept[T]{pieces[0]})
	w.Int(len(rows))
	wire.Put(w, &ref)
	return true
}

// Receipt returns the bale that [Stow] made, or nil.
func Receipt(r *wire.Reader) *Bale {
	b := &Bale{Rows: r.Int()}
	if b.Rows == 0 {
		return nil
	}
	wire.Get(r, &b.Ref)
	runtime.AddCleanup(b, ranks.Self.Drop, b.Ref)
	return b
}

func (b *Bale) drop() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.dropped = true
	ranks.Self.Drop(b.Ref)
}

// Fetch returns a copy of some of a bale's rows.
func Fetch[T any](b *Bale, from, to int) []T {
	b.mu.RLock()
	defer b.mu.RUnlock()
	if b.dropped {
		return make([]T, to-from)
	}
	return ask[T](b.Ref, from, to)
}

func ask[T any](ref ranks.Ref, from, to int) []T {
	answer := ranks.Self.Ask(ref, func(question *wire.Writer) {
		question.Int(from)
		question.Int(to)
	})
	defer wire.Recycle(answer)
	return wire.GetRows[T](&wire.Reader{Data: answer}, nil)
}

// kept is a bale's rows, on their own rank.
type kept[T any] struct{ piece stash.Piece }

// view returns the first rows, which refer to the stored bytes, and adds the memory of both to some spans.
func (k kept[T]) view(to int, memory *wire.Spans) []T {
	data := k.piece.Read(new([]byte))
	rows := wire.ViewFirst[T](data, to)
	memory.Add(unsafe.Pointer(unsafe.SliceData(data)), uintptr(len(data)), -1)
	memory.Add(unsafe.Pointer(unsafe.SliceData(rows)), uintptr(len(rows))*unsafe.Sizeof(rows[0]), -1)
	memory.Sort()
	return rows
}

func (k kept[T]) Answer(question *wire.Reader, answer *wire.Writer) {
	from, to := question.Int(), question.Int()
	wire.PutExact(answer, k.view(to, new(wire.Spans))[from:])
}

func (k kept[T]) Release() { k.piece.Stash.Free() }

// Receive returns the rows that [Directory.Send] named, for a task to read.
func Receive[T any](t *ranks.Task) (rows []T) {
	count := t.In.Int()
	for range t.In.Int() {
		var part []T
		at, n, skip := t.In.Int(), t.In.Int(), t.In.Int()
		if skip < 0 {
			part = wire.GetRows(t.In, part)
		} else {
			var ref ranks.Ref
			wire.Get(t.In, &ref)
			if k, here := ranks.Self.Local(ref).(kept[T]); here {
				part = k.view(skip+n, &t.Out.Unchanging)[skip:]
			} else {
				part = ask[T](ref, skip, skip+n)
			}
		}
		if n == count {
			return part
		}
		rows = slices.Grow(rows, count-len(rows))[:count]
		copy(rows[at:], part)
	}
	return slices.Grow(rows, count-len(rows))[:count]
}
