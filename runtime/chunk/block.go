package chunk

import (
	"runtime"
	"sync/atomic"

	"github.com/makeparallel/makeparallel/runtime/internal/heap"
	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/scratch"
	"github.com/makeparallel/makeparallel/runtime/internal/wire"
)

// A block is a run of rows that never change, in memory or spilled. Lists share blocks.
type block[T any] struct {
	count   int
	outside int // bytes that the rows refer to
	rows    []T // nil if spilled
	spilled record
	pins    []any
	holding *holding
	away    *ranks.Ref // the bale that has the rows instead, or nil

	// A block of a list that is split early may have no rows, but one of these. See [sorter] and [shuffler].
	span   *span
	send   func()        // puts the rows, already split, next in the sorter's order
	parcel *ranks.Parcel // the rows, already split, on any rank

	// uses is how many more times a draining pass will meet the block.
	uses int
	// claims counts the chunks of stages that have it. A pass that was left early may have some that workers are still reading.
	claims atomic.Int32
}

func (b *block[T]) isSplit() bool { return b.send != nil || b.parcel != nil }

// newBlock holds a copy of rows, or rows itself if it is owned.
func newBlock[T any, C Codec[T]](rows []T, owned bool) *block[T] {
	heap.Throttle()
	b := emptyBlock[T, C](rows)
	if !overBudget(int64(len(rows)*rowSize[T]() + b.outside)) {
		if !owned {
			rows = append([]T(nil), rows...)
		}
		return b.hold(rows)
	}
	return spill[T, C](b, rows)
}

// spilledBlock is newBlock for rows that must go to scratch space.
func spilledBlock[T any, C Codec[T]](rows []T) *block[T] {
	return spill[T, C](emptyBlock[T, C](rows), rows)
}

func spill[T any, C Codec[T]](b *block[T], rows []T) *block[T] {
	w := newSpill(&b.pins)
	defer endSpill(w)
	wire.Spill(w, rowOf[T, C](), rows)
	b.spilled = record{Extent: b.holding.spill(w.Data), sum: scratch.Checksum(w.Data)}
	return b
}

// emptyBlock returns a block that is measured for rows, but does not have them yet.
func emptyBlock[T any, C Codec[T]](rows []T) *block[T] {
	outside, pointers := measure[T, C](rows)
	b := &block[T]{count: len(rows), outside: outside}
	b.holding = newHolding(b, pointers)
	return b
}

func (b *block[T]) hold(rows []T) *block[T] {
	b.rows = rows
	b.holding.charge(int64(cap(rows)*rowSize[T]() + b.outside))
	return b
}

// read puts the block's rows in rows, which has that length.
func read[T any, C Codec[T]](b *block[T], rows []T) {
	if b.rows != nil {
		copy(rows, b.rows)
		return
	}
	if b.away != nil {
		unstow(*b.away, rows[:0])
	} else {
		decode[T, C](b.spilled, b.pins, rows, nil, true)
	}
	runtime.KeepAlive(b) // Its scratch space is freed with it.
}

// borrow returns the block's rows, which last until giveBack.
func borrow[T any, C Codec[T]](b *block[T]) []T {
	if b.rows != nil {
		return b.rows
	}
	rows := stockOf[T]().take(b.count, b.count+b.count/8)[:b.count]
	read[T, C](b, rows)
	return rows
}

// glance is borrow for rows whose strings are soon garbage, and so can share their memory.
func glance[T any, C Codec[T]](b *block[T]) []T {
	if b.rows != nil || b.away != nil {
		return borrow[T, C](b)
	}
	rows := stockOf[T]().take(b.count, b.count+b.count/8)[:b.count]
	decode[T, C](b.spilled, b.pins, rows, nil, false)
	runtime.KeepAlive(b)
	return rows
}

func giveBack[T any, C Codec[T]](b *block[T], rows []T) {
	if b.rows == nil {
		recycle[T, C](rows)
	}
}

// discard frees a block that the script will never read again. If a stage still may, that is left to the collector.
func discard[T any, C Codec[T]](b *block[T]) {
	if b.claims.Load() > 0 {
		return
	}
	if b.holding != nil {
		b.holding.release()
		recycle[T, C](b.rows)
	}
	if b.away != nil {
		ranks.Self.Drop(*b.away)
	}
	if b.parcel != nil {
		ranks.Self.Drop(b.parcel.Ref)
	}
	b.rows, b.pins = nil, nil
}
