package chunk

import (
	"encoding/binary"
	"iter"
	"math"
	"slices"

	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
	"github.com/makeparallel/makeparallel/runtime/internal/spillsort"
	"github.com/makeparallel/makeparallel/runtime/internal/wire"
	"github.com/makeparallel/makeparallel/runtime/sorts"
)

// Sort returns the list as an unstable sort of the library leaves it. If the rows fit in memory, or the keys fail, the script's own
// statement sorts a real slice. Otherwise they are sorted by their keys, within the budget.
func (l List[T, C]) Sort(keys func(*sorts.Keys[T]), statement func([]T)) List[T, C] {
	return l.sort(keys, statement, false)
}

// SortStable is Sort for a stable sort.
func (l List[T, C]) SortStable(keys func(*sorts.Keys[T]), statement func([]T)) List[T, C] {
	return l.sort(keys, statement, true)
}

func (l List[T, C]) sort(keys func(*sorts.Keys[T]), statement func([]T), stable bool) List[T, C] {
	if l = l.Loaded(); l.count < 2 {
		return l
	}
	blocks, tail := l.contents()
	if len(tail) > 0 {
		blocks = append(blocks, emptyBlock[T, C](tail).hold(tail))
	}
	size := 0
	for _, b := range blocks {
		size += b.count*rowSize[T]() + b.outside
	}
	// A real slice has to fit beside the blocks, and so do its keys.
	g, done := &log[T]{count: l.count, capacity: l.log.capacity, made: l.log.made}, false
	if imitate.Allowed && int64(size) > allowance()/2 && l.count <= math.MaxInt32 {
		g.blocks, done = sortBlocks[T, C](blocks, keys, stable)
	}
	if !done {
		rows := l.Collect()
		statement(rows)
		g.blocks = nil
		for part := range slices.Chunk(rows, blockRows[T]()) {
			g.blocks = append(g.blocks, newBlock[T, C](part, true))
		}
	}
	return List[T, C]{g, g.count}
}

func sortBlocks[T any, C Codec[T]](blocks []*block[T], keys func(*sorts.Keys[T]), stable bool) ([]*block[T], bool) {
	layout := rowOf[T, C]()
	pins := make([][]any, len(blocks)) // A row that needs those of its block starts with that block's number.
	var inputs []spillsort.Input
	for i, b := range blocks {
		inputs = append(inputs, spillsort.Input{Size: b.count*rowSize[T]() + b.outside, Count: b.count, Rows: func(_ *[]byte, add func(key, row []byte)) {
			var pinned []any
			var key []byte
			rows, normalise, w := glance[T, C](b), sorts.Normaliser(keys), newSpill(&pinned)
			for at := range rows {
				w.Data = append(w.Data[:0], 0, 0, 0, 0)
				if wire.Spill(w, layout, rows[at:at+1]); pinned != nil {
					binary.LittleEndian.PutUint32(w.Data, uint32(i))
				}
				key = normalise(key[:0], rows[at])
				add(key, w.Data)
			}
			pins[i] = pinned
			endSpill(w)
			giveBack[T, C](b, rows)
		}})
	}
	return spillsort.Sort(inputs, stable, func(rows iter.Seq[[]byte]) []*block[T] {
		// All the blocks spill, from one array. The sort needs the room, and the unsorted blocks are still counted.
		var run []*block[T]
		full, size, in := blockRows[T](), 0, new(wire.Reader)
		decoded := stockOf[T]().take(full, full)[:0]
		for row := range rows {
			in.Restart(row[4:], pins[binary.LittleEndian.Uint32(row)])
			decoded, size = append(decoded, *new(T)), size+len(row)
			if wire.Unspill(in, layout, decoded[len(decoded)-1:]); len(decoded) == full || size >= 2*full*rowSize[T]() {
				run, decoded, size = append(run, spilledBlock[T, C](decoded)), decoded[:0], 0
			}
		}
		if len(decoded) > 0 {
			run = append(run, spilledBlock[T, C](decoded))
		}
		recycle[T, C](decoded)
		return run
	})
}
