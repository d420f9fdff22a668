package chunk

import "sync"

// An Iterator is one pass over the rows that a list had when the pass began.
type Iterator[T any, C Codec[T]] struct {
	rows []T // the current block's, if it has been read
	at   int // the current row is rows[at], or would be
	base int // the index of rows[0] in the list

	// Blocks go from waiting, or the feed, to open when the pass or a stage
	// reaches them. They leave open when the pass is beyond them.
	waiting  []*block[T]
	loose    []T // the rows that follow them
	feed     *feed[T]
	open     []*loan[T]
	opened   int // the index that follows the last open block
	count    int // the list's length, or -1 with a feed
	draining bool
}

// A loan is a block that a pass has reached. The pass and the chunks of a stage
// share it, so that a spilled block is read once.
type loan[T any] struct {
	block *block[T]
	base  int
	users int // never changed by a stage's workers
	once  sync.Once
	rows  []T
}

func (n *loan[T]) end() int { return n.base + n.block.count }

func loanRows[T any, C Codec[T]](n *loan[T]) []T {
	n.once.Do(func() { n.rows = borrow[T, C](n.block) })
	return n.rows
}

// Iter begins a pass.
func (l List[T, C]) Iter() *Iterator[T, C] {
	blocks, tail := l.contents()
	return &Iterator[T, C]{at: -1, waiting: blocks, loose: tail, count: l.Len()}
}

// queueLoose makes the loose rows the last block that waits. That copies the list of blocks, which a short search should be spared.
func (it *Iterator[T, C]) queueLoose() {
	if len(it.loose) > 0 {
		it.waiting, it.loose = append(it.waiting, &block[T]{count: len(it.loose), rows: it.loose}), nil
	}
}

// Drain begins the last pass, which frees blocks as it goes. Once it has begun,
// only Len, Loaded and Skip may be used on l, or on any list that shares rows with l.
func (l List[T, C]) Drain() *Iterator[T, C] {
	it := &Iterator[T, C]{at: -1, count: -1}
	if !l.consume(func(z *lazy[T], p Producer[T]) { z.feed = startFeed[T, C](p, waiting); it.feed = z.feed }) {
		it = l.Iter()
		it.queueLoose()
		for _, b := range it.waiting {
			b.uses++
		}
	}
	it.draining = true
	return it
}

// Next moves to the next row, and reports whether there is one.
func (it *Iterator[T, C]) Next() bool {
	it.at++
	return it.at < len(it.rows) || it.turn()
}

// Index returns the position of the current row in the list.
func (it *Iterator[T, C]) Index() int { return it.base + it.at }

// Value returns the current row.
func (it *Iterator[T, C]) Value() T { return it.rows[it.at] }

// turn reads the block that holds the current row.
func (it *Iterator[T, C]) turn() bool {
	index := it.Index()
	it.seek(index)
	if len(it.open) == 0 {
		if n, _ := it.openNext(nil); n == nil {
			return false
		}
	}
	n := it.open[0]
	it.rows, it.base, it.at = loanRows[T, C](n), n.base, index-n.base
	return true
}

// seek makes index the row that Next will move to, and lets go of earlier blocks.
func (it *Iterator[T, C]) seek(index int) {
	it.rows, it.base, it.at = nil, index, -1
	for len(it.open) > 0 && it.open[0].end() <= index {
		it.leave(it.open[0])
		it.open[0] = nil
		it.open = it.open[1:]
	}
}

// openNext opens one more block. It returns nil at the end, or if the block is
// pending and there is a wake function to be told of it.
func (it *Iterator[T, C]) openNext(wake func()) (n *loan[T], pending bool) {
	if len(it.waiting) == 0 {
		it.queueLoose()
	}
	var b *block[T]
	if it.feed != nil {
		b, pending = it.feed.take(wake)
	} else if len(it.waiting) > 0 {
		b, it.waiting = it.waiting[0], it.waiting[1:]
	}
	if b == nil {
		return nil, pending
	}
	n = &loan[T]{block: b, base: it.opened, users: 1}
	it.open, it.opened = append(it.open, n), n.end()
	return n, false
}

// leave ends one use of n.
func (it *Iterator[T, C]) leave(n *loan[T]) {
	if n.users--; n.users > 0 {
		return
	}
	giveBack[T, C](n.block, n.rows)
	n.rows = nil
	if it.draining {
		if n.block.uses--; n.block.uses == 0 {
			discard[T, C](n.block)
		}
	}
}
