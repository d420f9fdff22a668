package sorts

import (
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/heap"
	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
	"github.com/makeparallel/makeparallel/runtime/internal/pool"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
)

// leastRows is the length below which the library is as quick.
const leastRows = 512

func worthwhile(n int) bool {
	return imitate.Allowed && n <= math.MaxInt32 && (n >= leastRows || n > 1 && settings.Get().Chunk != 0)
}

// arrange sorts rows by their keys, or reports false and leaves them as they were.
func arrange[E any](rows []E, less func(i, j int) bool, keys func(*Keys[E]), m Manner) bool {
	by, size := &Keys[E]{rows: rows}, unsafe.Sizeof(rows[0])
	if size == 0 || !succeeds(func() { keys(by) }) || !hasRoom(len(rows), size, by.keys) {
		return false
	}
	bytesOf := func(i int) string { return unsafe.String((*byte)(unsafe.Pointer(&rows[i])), size) }
	alike := func(i, j int) bool {
		return bytesOf(i) == bytesOf(j) || by.alike != nil && by.alike(&rows[i], &rows[j])
	}
	if arrangeFirst(by, m, alike) {
		return true
	}
	easy := false
	if !succeeds(func() { easy = isEasy(len(rows), less, by.keys, m) }) || easy {
		return false
	}
	o := newOrder(len(rows), by.keys, m, alike)
	if o == nil {
		return false
	}
	permute(rows, o.destinations())
	return true
}

// succeeds runs f, which has no effect that the script can see, and reports whether it did not panic.
func succeeds(f func()) (ok bool) {
	defer func() { _ = recover() }()
	f()
	return true
}

// isEasy reports whether, by a sample, the library would take about linear time. It does if the rows are in order, and
// in an unstable sort also if they have few different keys. It is quick with a few thousand numbers too.
func isEasy(n int, less func(i, j int) bool, keys []key, m Manner) bool {
	if settings.Get().Chunk != 0 || slices.ContainsFunc(keys, func(k key) bool { return k.manner&Kept != 0 }) {
		return false
	}
	samples := min(n/16, 256)
	step, falls, ties := n/samples, 0, 0
	for i := step; i < n; i += step {
		if less(i, i-step) || falls == 0 && less(i, i-1) {
			falls++
		} else if !less(i-step, i) {
			ties++
		}
	}
	return falls == 0 || m&(stable|identical) != stable && (ties > samples/64 || n < 4*leastRows && keys[0].text == nil)
}

// hasRoom reports whether the keys of n rows of a size fit the budget, and are in proportion to what the script holds.
func hasRoom(n int, size uintptr, keys []key) bool {
	const small, slack = 4 << 20, 64 << 20
	each := int64(16)
	for _, k := range keys {
		if k.manner&Kept != 0 && k.text != nil {
			each += 32 // The string may be a new one.
		} else if k.manner&Kept != 0 {
			each += 8
		}
	}
	need := each * int64(n)
	return need <= small || need <= settings.Get().Memory/2 && need <= slack+max(heap.Live(), int64(n)*int64(size))
}

// permute moves each row to its destination, and uses those up. It takes two steps, so that it needs no copy of the rows and
// waits little for memory: first each row goes to the right block, and then each block is put in order.
func permute[E any](rows []E, to []uint64) {
	shift := max(bits.Len(uint(len(rows)))-8, 13)
	end := func(block int) int { return min((block+1)<<shift, len(rows)) }
	next := make([]int, (len(rows)-1)>>shift+1) // the first row of each block that may not belong there
	for block := range next {
		next[block] = block << shift
	}
	for block := range len(next) - 1 {
		// A sweep sends each row home, and leaves what it displaces for the next. So no step waits for the one before.
		for last := end(block); next[block] < last; {
			for i := next[block]; i < last; i++ {
				home := &next[to[i]>>shift]
				j := *home
				*home++
				rows[i], rows[j] = rows[j], rows[i]
				to[i], to[j] = to[j], to[i]
			}
		}
	}
	workers := min(settings.Get().Workers, (len(next)+7)/8+1, len(next))
	pool.Each(workers, func(worker int) {
		spare := make([]E, end(0))
		for block := worker; block < len(next); block += workers {
			first := block << shift
			for i := range spare[:copy(spare, rows[first:end(block)])] {
				rows[to[first+i]] = spare[i]
			}
		}
	})
}
