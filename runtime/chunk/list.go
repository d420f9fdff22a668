package chunk

import (
	"slices"

	"github.com/makeparallel/makeparallel/runtime/internal/grow"
	"github.com/makeparallel/makeparallel/runtime/internal/pool"
)

// A List is the chunked form of a []T. Like a slice it is a small value, and a
// copy keeps its length when the original grows. The zero List is empty.
//
// Any number of goroutines may read a list, but none while it, or a copy of it,
// is being appended to.
type List[T any, C Codec[T]] struct {
	log   *log[T]
	count int
}

// A log is the rows of a list and of its earlier copies, which are prefixes of it.
type log[T any] struct {
	blocks []*block[T]
	tail   []T // rows after the blocks
	count  int
	lazy   *lazy[T] // if not nil, the rows are there and the other fields are unused

	// The slice had this capacity after its last append of several rows.
	capacity int
	made     bool // the slice is not nil, even if it is empty

	// These are for a list that is split early.
	span    *block[T] // the last of the blocks that is a span, or nil
	gathers bool      // other lists have been joined to it
}

// Make is make([]T, 0, capacity).
func Make[T any, C Codec[T]](capacity int) List[T, C] {
	// No machine has this much memory, so make fails just as it does in the script.
	if capacity < 0 || int64(capacity) > 1<<46/int64(rowSize[T]()) {
		capacity = cap(make([]T, 0, capacity))
	}
	return List[T, C]{log: &log[T]{capacity: capacity, made: true}}
}

// leastBlockRows is the number of rows below which copying them is better than
// keeping track of a block.
const leastBlockRows = 64

// Append is append(l, row).
func (l List[T, C]) Append(row T) List[T, C] {
	g := l.log
	if g == nil || g.count != l.count || len(g.tail) == cap(g.tail) {
		l = l.extensible()
		g = l.log
		l.makeRoom()
	}
	g.tail = append(g.tail, row)
	g.count++
	return List[T, C]{g, g.count}
}

// AppendSlice is append(l, rows...).
func (l List[T, C]) AppendSlice(rows []T) List[T, C] { return l.reserve(len(rows)).extend(rows) }

// reserve notes that n rows are about to be added by one append.
func (l List[T, C]) reserve(n int) List[T, C] {
	if n > 0 {
		l = l.extensible()
		g := l.log
		if g.capacity = grow.Stepwise[T](g.capacity, g.count); g.count+n > g.capacity {
			g.capacity = grow.Once[T](g.capacity, g.count+n)
		}
	}
	return l
}

// extend appends rows as if one at a time.
func (l List[T, C]) extend(rows []T) List[T, C] {
	for len(rows) > 0 {
		l = l.extensible()
		g := l.log
		if len(g.tail) == cap(g.tail) {
			l.makeRoom()
		}
		n := min(len(rows), cap(g.tail)-len(g.tail))
		g.tail, rows = append(g.tail, rows[:n]...), rows[n:]
		g.count += n
		l.count += n
	}
	return l
}

// Concat is append(l, other...). The two lists then share blocks.
func (l List[T, C]) Concat(other List[T, C]) List[T, C] {
	blocks, tail := other.contents()
	l = l.reserve(other.Len())
	if other.Len() > 0 {
		l.log.gathers = true
	}
	for _, b := range blocks {
		l = l.adopt(b)
	}
	if l = l.extend(tail); other.Len() > 0 && l.welcome() {
		// Loose rows would come between this list's span and that of the next.
		l.closeTail()
		l.forward()
	}
	return l
}

// Len is len(l).
func (l List[T, C]) Len() int { return l.Loaded().count }

// Collect returns the rows as a new slice. Unless a copy of l has been appended
// to, it has the capacity, and the nil-ness, of the slice that l stands for.
func (l List[T, C]) Collect() []T {
	if l = l.Loaded(); l.log == nil || l.count == 0 && !l.log.made {
		return nil
	}
	blocks, tail := l.contents()
	return collect[T, C](blocks, tail, grow.Stepwise[T](l.log.capacity, l.count))
}

// contents returns the list's rows, as whole blocks and then loose rows.
func (l List[T, C]) contents() (blocks []*block[T], tail []T) {
	l = l.Loaded()
	if l.log == nil {
		return nil, nil
	}
	blocks, left := slices.Clip(l.log.blocks), l.count
	if left == l.log.count {
		return blocks, slices.Clip(l.log.tail)
	}
	for i, b := range blocks {
		if left == 0 {
			return blocks[:i:i], nil
		}
		if left < b.count {
			// The rows were loose when this copy of the list was made.
			tail = make([]T, b.count)
			read[T, C](b, tail)
			return blocks[:i:i], tail[:left]
		}
		left -= b.count
	}
	return blocks, l.log.tail[:left:left]
}

// extensible returns an equal list that ends where its log does.
func (l List[T, C]) extensible() List[T, C] {
	if l.log != nil && l.log.lazy == nil && l.log.count == l.count {
		return l
	}
	blocks, tail := l.contents()
	g := &log[T]{blocks: blocks, tail: slices.Clone(tail), count: l.Len()}
	if old := l.Loaded().log; old != nil {
		g.capacity, g.made = old.capacity, old.made
	}
	return List[T, C]{g, g.count}
}

// makeRoom gives a full tail space for another row. The list is extensible.
func (l List[T, C]) makeRoom() {
	g, full := l.log, blockRows[T]()
	n := len(g.tail)
	// Long strings can fill a block with few rows.
	if outside, _ := measure[T, C](g.tail); n >= full || outside >= full*rowSize[T]() {
		l.closeTail()
		l.forward()
		g.tail = make([]T, 0, min(n, full))
		return
	}
	g.tail = append(make([]T, 0, min(max(2*n, 4), full)), g.tail...)
}

// closeTail turns the loose rows into a block. It never reuses their array,
// which a pass may still be reading.
func (l List[T, C]) closeTail() {
	switch g := l.log; {
	case len(g.tail) == 0:
	case l.welcome():
		g.blocks, g.tail = append(g.blocks, emptyBlock[T, C](g.tail).hold(g.tail)), nil
	default:
		g.blocks, g.tail = append(g.blocks, newBlock[T, C](g.tail, len(g.tail) == cap(g.tail))), nil
	}
}

// welcome reports whether the list's next block is likely to be split at once, and so is not worth spilling.
func (l List[T, C]) welcome() bool {
	r := routeOf[T, C]()
	return r != nil && r.welcomes(l.log)
}

// forward splits the blocks of a list that is split early, if it can.
func (l List[T, C]) forward() {
	if r := routeOf[T, C](); r != nil {
		r.take(l.log, nil)
	}
}

// adopt appends the rows of b without copying them.
func (l List[T, C]) adopt(b *block[T]) List[T, C] {
	l = l.extensible()
	l.closeTail()
	g := l.log
	g.count += b.count
	l.count += b.count
	if b.span == nil {
		g.blocks = append(g.blocks, b)
		l.forward()
	} else if !routeOf[T, C]().join(g, b) {
		g.blocks, g.span = append(g.blocks, b), b
	}
	return l
}

// collect joins blocks, copying them side by side.
func collect[T any, C Codec[T]](blocks []*block[T], tail []T, capacity int) []T {
	starts := make([]int, len(blocks)+1)
	for i, b := range blocks {
		starts[i+1] = starts[i] + b.count
	}
	end := starts[len(blocks)]
	rows := grow.Make[T](end+len(tail), capacity)
	if len(blocks) > 0 {
		pool.Each(len(blocks), func(i int) { read[T, C](blocks[i], rows[starts[i]:starts[i+1]]) })
	}
	copy(rows[end:], tail)
	return rows
}
