package chunk

import "runtime"

// A block is a run of rows that never change, in memory or spilled. Lists share blocks.
type block[T any] struct {
	count   int
	outside int // bytes that the rows refer to
	rows    []T // nil if spilled
	spilled record
	pins    []any
	holding *holding

	// uses is how many more times a draining pass will meet the block.
	uses int
}

// newBlock holds a copy of rows, or rows itself if it is owned.
func newBlock[T any, C Codec[T]](rows []T, owned bool) *block[T] {
	outside, _ := measure[T, C](rows)
	if !overBudget(int64(len(rows)*rowSize[T]() + outside)) {
		return residentBlock(rows, outside, owned)
	}
	b := &block[T]{count: len(rows), outside: outside}
	b.holding = newHolding(b)
	var codec C
	c := newCoder(encoding, nil)
	defer c.done()
	codec.Code(c, rows)
	b.spilled = record{extent: b.holding.spill(c.data), sum: checksum(c.data)}
	b.pins = c.pins
	return b
}

func residentBlock[T any](rows []T, outside int, owned bool) *block[T] {
	if !owned {
		rows = append([]T(nil), rows...)
	}
	b := &block[T]{count: len(rows), outside: outside, rows: rows}
	b.holding = newHolding(b)
	b.holding.charge(int64(cap(rows)*rowSize[T]() + outside))
	return b
}

// read puts the block's rows in rows, which has that length.
func read[T any, C Codec[T]](b *block[T], rows []T) {
	if b.rows != nil {
		copy(rows, b.rows)
		return
	}
	decode[T, C](b.spilled, b.pins, rows, nil)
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

func giveBack[T any, C Codec[T]](b *block[T], rows []T) {
	if b.rows == nil {
		recycle[T, C](rows)
	}
}

// discard frees a block that will never be read again.
func discard[T any, C Codec[T]](b *block[T]) {
	if b.holding != nil {
		b.holding.release()
		recycle[T, C](b.rows)
	}
	b.rows, b.pins = nil, nil
}
