package table

import (
	"fmt"
	"slices"
	"sync/atomic"
)

// A Reader is a source that the script's own functions read. Naming them in a
// description is a promise that different parts can be read side by side.
type Reader[Part, T any] struct {
	Variable string
	Files    []string // patterns, as for a [Source]; there may be none
	Parts    func(paths []string) ([]Part, error)
	Read     func(Part) ([]T, error)
}

// Load reads the parts on all workers, and joins their rows in order. The
// first part to fail or panic, in that order, decides the outcome.
func (r *Reader[Part, T]) Load() ([]T, error) {
	parts, err := r.divide()
	if err != nil {
		return nil, err
	}
	type result struct {
		err   error
		panic any
	}
	blocks, results := make([][]T, len(parts)), make([]result, len(parts))
	var failed atomic.Int64 // a part that has failed, plus one
	r.each(parts, blocks, func(i int) {
		if at := failed.Load(); at > 0 && int64(i) >= at {
			return
		}
		defer func() {
			if results[i].panic = recover(); results[i].panic != nil || results[i].err != nil {
				failed.Store(int64(i) + 1)
			}
		}()
		blocks[i], results[i].err = r.Read(parts[i])
	})
	for i, result := range results {
		if result.panic != nil {
			// Reading the part again here gives the panic its own stack.
			_, _ = r.Read(parts[i])
			panic(result.panic)
		}
		if result.err != nil {
			return nil, r.failure(i, len(parts), result.err)
		}
	}
	// The script may still hold a lone block, so the rows are never that block.
	return concat(append(blocks, nil)), nil
}

// LoadPlainly is Load on one thread.
func (r *Reader[Part, T]) LoadPlainly() ([]T, error) {
	parts, err := r.divide()
	if err != nil {
		return nil, err
	}
	var rows []T
	for i, part := range parts {
		more, err := r.Read(part)
		if err != nil {
			return nil, r.failure(i, len(parts), err)
		}
		rows = append(rows, more...)
	}
	return slices.Clip(rows), nil
}

func (r *Reader[Part, T]) divide() ([]Part, error) {
	paths, err := Expand(r.Variable, r.Files)
	if err != nil {
		return nil, err
	}
	parts, err := r.Parts(paths)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", r.Variable, err)
	}
	return parts, nil
}

func (r *Reader[Part, T]) failure(part, parts int, err error) error {
	return fmt.Errorf("%s: part %d of %d: %w", r.Variable, part+1, parts, err)
}
