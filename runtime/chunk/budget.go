package chunk

import (
	"runtime"
	"sync"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/grow"
	"github.com/makeparallel/makeparallel/runtime/internal/heap"
	"github.com/makeparallel/makeparallel/runtime/internal/reuse"
	"github.com/makeparallel/makeparallel/runtime/internal/scratch"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
)

// maxBlockBytes is the size of the blocks that this package cuts for itself.
// One fits the processor's cache, and is worth a system call.
const maxBlockBytes = 256 << 10

// allowance is the part of the budget that rows may fill. The rest is for the
// stages' chunks, the script's own values, and garbage between collections.
func allowance() int64 {
	budget := settings.Get().Memory
	return max(budget/3, (budget-256<<20)/2)
}

func overBudget(more int64) bool { return heap.Held()+more > allowance() }

// blockRows returns the number of rows in a full block.
func blockRows[T any]() int {
	bytes := min(max(allowance()/64, 1<<10), maxBlockBytes)
	return max(int(bytes)/rowSize[T](), 1)
}

func rowSize[T any]() int {
	var row T
	return max(int(unsafe.Sizeof(row)), 1)
}

// A holding is the memory and scratch space charged to one block or shard. It
// is a separate object so that it can be given back when its owner becomes garbage.
type holding struct {
	mu      sync.Mutex
	bytes   int64
	plain   bool // the rows have no pointers
	extents []scratch.Extent
}

func newHolding[O any](owner *O, pointers bool) *holding {
	h := &holding{plain: !pointers}
	runtime.AddCleanup(owner, (*holding).release, h)
	return h
}

// charge sets the number of bytes held.
func (h *holding) charge(bytes int64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	heap.Hold(bytes-h.bytes, h.plain)
	h.bytes = bytes
}

// spill writes data to scratch space, which lasts until release.
func (h *holding) spill(data []byte) scratch.Extent {
	e := scratch.Write(data)
	h.mu.Lock()
	defer h.mu.Unlock()
	h.extents = append(h.extents, e)
	return e
}

func (h *holding) release() {
	h.charge(0)
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, e := range h.extents {
		e.Free()
	}
	h.extents = nil
}

// A stock holds arrays of rows that are no longer in use. Their pages are
// already mapped, which makes them much cheaper than new ones.
type stock[T any] struct {
	arrays reuse.Pool
	huge   grow.Slab[T] // for new arrays that are cut from huge pages
}

// hugeBytes is the size of the allocations that a stock asks huge pages for.
const hugeBytes = 16 << 20

// leastStockBytes is the size below which the allocator does as well.
const leastStockBytes = 16 << 10

var stocks sync.Map // from a nil *T to its *stock[T]

func stockOf[T any]() *stock[T] {
	s, ok := stocks.Load((*T)(nil))
	if !ok {
		s, _ = stocks.LoadOrStore((*T)(nil), &stock[T]{huge: grow.Slab[T]{Bytes: hugeBytes}})
	}
	return s.(*stock[T])
}

func (s *stock[T]) put(rows []T) {
	if cap(rows)*rowSize[T]() >= leastStockBytes {
		s.arrays.Put(&rows)
	}
}

// take returns at least least rows, with arbitrary contents. A new array has
// about want rows.
func (s *stock[T]) take(least, want int) []T {
	if want*rowSize[T]() >= leastStockBytes {
		if p, ok := s.arrays.Get().(*[]T); ok && cap(*p) >= least {
			return (*p)[:cap(*p)]
		}
	}
	return make([]T, max(least, want))
}
