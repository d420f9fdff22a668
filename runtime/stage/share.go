package stage

import (
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/stats"
	"github.com/makeparallel/makeparallel/runtime/internal/wire"
)

// Share stands, among a stage's fixed values, for a slice that prepare reads only through
// [Item]. Nothing that the slice refers to may change once the loop has begun, and it may
// hold no maps. Each rank then fetches just the blocks that it prepares, and keeps them
// for the loop's next run.
func Share[T any](items []T) wire.Custom { return &share[T]{items: items} }

// Item returns &items[index], for the stage's nth shared slice and the current row's index.
func Item[T any](rows *Span, n int, items []T, index int) *T {
	if rows.blocks == nil {
		return &items[index]
	}
	b := rows.blocks[n].(*block[T])
	return &b.rows[index-b.first]
}

// A division deals the blocks of a loop's shared slices to the ranks in turn. It lasts
// while the loop is run on the same slices.
type division struct {
	id     int
	rows   int   // in a block
	owners []int // each rank comes once for each of its workers
	slices []extent
	runs   atomic.Int64
	toll   atomic.Int64 // rank 0's nanoseconds on encoding blocks

	originals sync.Map // from a blockName to the []unsafe.Pointer that its copy stands for
}

// An extent names a slice. Holding it keeps another from getting its address.
type extent struct {
	data unsafe.Pointer
	len  int
}

type blockName struct{ slice, block int }

// A sharer is a share of any type.
type sharer interface {
	carrier
	extent() extent
	divide(d *division, n int)
	// take is for the other ranks. It returns a *block with the rows of a chunk, and their memory.
	take(t *ranks.Task, rows *Span) (block any, made wire.Spans)
}

func sharersAmong(values []any) (found []sharer) {
	for _, v := range values {
		if s, ok := v.(sharer); ok {
			found = append(found, s)
		}
	}
	return found
}

// divisionFor returns the division for a run, or nil if it shares no slices.
// A row is expected to take so many nanoseconds.
func (h *history) divisionFor(shared []sharer, rowTime float64) *division {
	if len(shared) == 0 {
		return nil
	}
	d := &division{}
	for _, s := range shared {
		d.slices = append(d.slices, s.extent())
	}
	for worker, more := 0, true; more; worker++ {
		more = false
		for rank, r := range ranks.Job.Ranks {
			if worker < r.Workers && rank >= firstFor(rowTime) {
				d.owners, more = append(d.owners, rank), true
			}
		}
	}
	d.rows = max(min(int(tripScale*chunkTime/rowTime), d.slices[0].len/(8*len(d.owners))), 1)
	if chunk := settings.Get().Chunk; chunk != 0 {
		d.rows = max(chunk/4, 1)
	}
	// Blocks of another size would have to be sent again, so only a poor guess is put right.
	if old := h.division.Load(); old != nil && slices.Equal(old.slices, d.slices) {
		if old.rows < 4*d.rows && d.rows < 32*old.rows {
			old.runs.Add(1)
			return old
		}
		d.runs.Store(old.runs.Load())
	}
	d.id = ranks.Job.NewID()
	d.runs.Add(1)
	h.division.Store(d)
	return d
}

// place returns the rank that prepares a row, and how many rows of its block begin there.
func (d *division) place(index int) (rank, rows int) {
	if index < 0 {
		return 0, 1
	}
	return d.owners[index/d.rows%len(d.owners)], d.rows - index%d.rows
}

// originalsAt returns what a reply about the block of a row may refer to, for each slice.
func (d *division) originalsAt(index int) [][]unsafe.Pointer {
	if d == nil {
		return nil
	}
	lists := make([][]unsafe.Pointer, len(d.slices))
	for n := range lists {
		found, _ := d.originals.Load(blockName{n, index / d.rows})
		lists[n], _ = found.([]unsafe.Pointer)
	}
	return lists
}

type share[T any] struct {
	// On rank 0.
	items          []T
	division       *division // nil if the rows are carried
	n              int
	changes, spent bool

	// On the others, unless the rows are carried.
	*shelf[T]
}

func (s *share[T]) extent() extent {
	return extent{unsafe.Pointer(unsafe.SliceData(s.items)), len(s.items)}
}

func (s *share[T]) divide(d *division, n int) { s.division, s.n = d, n }

// Pack writes the same bytes for the same division, so that the ranks keep their shelves.
func (s *share[T]) Pack(w *wire.Writer) {
	d := s.division
	if d == nil {
		w.Int(0)
		return
	}
	w.Int(d.id)
	w.Int(d.rows)
	w.Int(len(w.Lent))
	w.Lent = append(w.Lent, func(question *wire.Reader, answer *wire.Writer) {
		start, block := stats.Now(), question.Int()
		lo := min(block*d.rows, len(s.items))
		rows := s.read(lo, min(lo+d.rows, len(s.items)))
		var originals []unsafe.Pointer
		answer.Originals = &originals
		wire.Put(answer, &rows)
		d.originals.Store(blockName{s.n, block}, originals)
		d.toll.Add(int64(stats.Now() - start))
	})
}

func (s *share[T]) Unpack(r *wire.Reader) {
	if r.Int() != 0 {
		s.shelf = &shelf[T]{rows: r.Int(), lender: r.Int(), ask: r.Ask}
	}
}

func (s *share[T]) take(t *ranks.Task, c *Span) (any, wire.Spans) {
	if s.shelf == nil {
		return s.receive(t)
	}
	b := s.fetch(c.lo)
	if c.lo < 0 || c.lo+c.rows > b.first+s.rows {
		wire.Refuse("a chunk does not lie in one block")
	}
	return b, b.made
}

// A shelf is the blocks of a shared slice that one rank has.
type shelf[T any] struct {
	rows   int
	lender int
	ask    func(lender int, question func(*wire.Writer), answer func(*wire.Reader))
	blocks sync.Map // from its number to a *block[T]
}

type block[T any] struct {
	mu      sync.Mutex
	fetched bool
	first   int // the index of rows[0]
	rows    []T
	made    wire.Spans
}

// shelved is the bytes of the blocks on all of this rank's shelves.
var shelved atomic.Int64

func (s *shelf[T]) fetch(index int) *block[T] {
	n := index / s.rows
	found, _ := s.blocks.LoadOrStore(n, &block[T]{first: n * s.rows})
	b := found.(*block[T])
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.fetched {
		var size int64
		s.ask(s.lender, func(question *wire.Writer) { question.Int(n) }, func(answer *wire.Reader) {
			size, answer.Made = int64(len(answer.Data)), &b.made
			wire.Get(answer, &b.rows)
		})
		b.made.Sort()
		// Each slice or pointer in a row has a header and a span, besides what was sent.
		b.fetched, size = true, size+48*int64(len(b.made))
		runtime.AddCleanup(b, func(size int64) { shelved.Add(-size) }, size)
		if shelved.Add(size) > settings.Get().Memory/windowShare {
			s.blocks.Delete(n) // It is fetched again for each chunk.
		}
	}
	return b
}

// borrow gives a chunk, on a rank other than 0, its blocks. It reports false if the session has ended.
func (c *indexChunk) borrow(shared []sharer, t *ranks.Task) (ok bool) {
	defer func() {
		p := recover()
		if err, _ := p.(error); p != nil && !errors.Is(err, ranks.ErrCancelled) {
			panic(p)
		}
	}()
	for _, s := range shared {
		b, made := s.take(t, &c.cursor)
		c.cursor.blocks = append(c.cursor.blocks, b)
		t.Out.Copies, t.Out.Traced = append(t.Out.Copies, made), t.Out.Traced+1
	}
	return true
}
