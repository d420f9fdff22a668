package chunk

import "github.com/makeparallel/makeparallel/runtime/internal/pool"

// Collect returns all the rows of p as a real slice, or nil if there are none.
func Collect[T any](p Producer[T]) []T {
	var blocks []*block[T]
	p.Read(func(rows []T) func() {
		b := &block[T]{count: len(rows), rows: append([]T(nil), rows...)}
		return func() {
			if b.count > 0 {
				blocks = append(blocks, b)
			}
		}
	})
	return collect[T, Raw[T]](blocks, nil) // No block is spilled, so the codec is not used.
}

// collect joins blocks, copying them side by side.
func collect[T any, C Codec[T]](blocks []*block[T], tail []T) []T {
	starts := make([]int, len(blocks)+1)
	for i, b := range blocks {
		starts[i+1] = starts[i] + b.count
	}
	end := starts[len(blocks)]
	if end+len(tail) == 0 {
		return nil
	}
	rows := make([]T, end+len(tail))
	if len(blocks) > 0 {
		pool.Each(len(blocks), func(i int) { read[T, C](blocks[i], rows[starts[i]:starts[i+1]]) })
	}
	copy(rows[end:], tail)
	return rows
}
