// Package spillsort takes rows as bytes, each with a key that is ordered as bytes, and gives them in the order of the library's
// sort, within the memory budget. Only an unstable sort with ties between different rows holds more: 16 bytes for each row.
package spillsort

import (
	"bytes"
	"encoding/binary"
	"iter"
	"math"
	"sync/atomic"

	"github.com/makeparallel/makeparallel/runtime/sorts"
)

// An Input is Count rows, of about Size bytes in all. Rows adds each with its key, which is from sorts.Normaliser, and may use the
// buffer. It is called more than once, but never twice at a time. It panics if a key fails.
type Input struct {
	Size, Count int
	Rows        func(buffer *[]byte, add func(key, row []byte))
}

// Sort gives finish the sorted rows, a run at a time and on any goroutine, and joins the results. It reports false if a key fails.
// Results that it does not return are left to the collector.
func Sort[R any](inputs []Input, stable bool, finish func(rows iter.Seq[[]byte]) []R) ([]R, bool) {
	var failed, told atomic.Bool
	sources := func(spell func(entry, key, row []byte, number int) (extended []byte, keyEnd int)) (sources []source) {
		next := 0
		for _, in := range inputs {
			sources, next = append(sources, sourceOf(in, next, spell, &failed)), next+in.Count
		}
		return sources
	}
	// Ties are in the order of the input. That is the answer unless the script can tell it from the library's.
	untold := func(entries iter.Seq[entry]) iter.Seq[[]byte] {
		return func(yield func([]byte) bool) {
			var key, row []byte
			for e := range entries {
				if !stable && (told.Load() || bytes.Equal(e.key(), key) && !bytes.Equal(e.value(), row)) {
					told.Store(true)
					return
				} else if !stable {
					key, row = append(key[:0], e.key()...), append(row[:0], e.value()...)
				}
				if !yield(e.value()) {
					return
				}
			}
		}
	}
	rows := func(entries iter.Seq[entry]) []R { return finish(untold(entries)) }
	whole := sources(func(entry, key, row []byte, _ int) ([]byte, int) {
		return append(append(entry, key...), row...), len(entry) + len(key)
	})
	if !stable { // If it can, the first rows are likely to show that, and save a pass.
		distribute(whole[:len(whole)/32], func(entries iter.Seq[entry]) []R {
			for range untold(entries) {
			}
			return nil
		})
	}
	if !told.Load() {
		if results := distribute(whole, rows); failed.Load() || !told.Load() {
			return results, !failed.Load()
		}
	}

	// The library's order is found from every row's rank, and is then itself the key.
	places := sorts.Places(distribute(sources(func(entry, key, _ []byte, _ int) ([]byte, int) {
		return append(entry, key...), len(entry) + len(key)
	}), ranked))
	stable = true
	results := distribute(sources(func(entry, _, row []byte, number int) ([]byte, int) {
		entry = append(binary.BigEndian.AppendUint32(entry, uint32(places[number])), 1)
		return append(entry, row...), len(entry)
	}), rows)
	return results, !failed.Load()
}

func ranked(entries iter.Seq[entry]) (rows []sorts.Ranked) {
	var key []byte
	for e := range entries {
		rows, key = append(rows, sorts.Rank(e.row(), bytes.Equal(e.key(), key))), append(key[:0], e.key()...)
	}
	return rows
}

// sourceOf returns the entries that spell makes of an input, whose first row has the given number. Once a key has failed, there are none.
func sourceOf(in Input, first int, spell func(entry, key, row []byte, number int) ([]byte, int), failed *atomic.Bool) source {
	return source{in.Size + 3*headerBytes*in.Count, func(entries []byte, buffer *[]byte) (extended []byte) {
		if failed.Load() {
			return nil
		}
		number := first
		defer func() {
			if recover() != nil || number != first+in.Count {
				failed.Store(true)
				extended = nil
			}
		}()
		in.Rows(buffer, func(key, row []byte) {
			start, keyEnd := len(entries), 0
			entries, keyEnd = spell(append(entries, make([]byte, headerBytes)...), key, row, number)
			if len(entries) > math.MaxInt32 {
				panic("the rows are too large for a batch")
			}
			entry(entries[start:]).seal(keyEnd-start, number)
			number++
		})
		return entries
	}}
}
