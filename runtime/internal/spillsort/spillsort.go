// Package spillsort takes rows as bytes, each with a key that is ordered as bytes, and gives them in the order of the library's
// sort, within the memory budget. Only an unstable sort with ties between different rows holds more: 16 bytes for each row.
package spillsort

import (
	"bytes"
	"encoding/binary"
	"iter"
	"math"
	"slices"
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
	results, told, ok := Try(inputs, stable, finish)
	if !told || !ok {
		return results, ok
	}
	// The library's order is found from every row's rank, and is then itself the key.
	order, spare, ok := Rank(inputs, func(row int) int { return row })
	if !ok {
		return nil, false
	}
	places := sorts.Places(order, spare)
	return Place(inputs, func(row int) uint32 { return uint32(places[row]) }, finish)
}

// Try is Sort with ties in the order of the input. That is the answer unless the script could tell it from the library's, as it reports.
func Try[R any](inputs []Input, stable bool, finish func(rows iter.Seq[[]byte]) []R) (results []R, couldTell, ok bool) {
	var failed, told atomic.Bool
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
	whole := sourcesOf(inputs, &failed, func(entry, key, row []byte, _ int) ([]byte, int) {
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
		results = distribute(whole, func(entries iter.Seq[entry]) []R { return finish(untold(entries)) })
	}
	return results, told.Load(), !failed.Load()
}

// Rank returns the rows in their stable order, each under the number that it is given. They are first listed run by run in one
// array, which is then spare. A caller that uses it again holds no garbage.
func Rank(inputs []Input, number func(row int) int) (order, spare []sorts.Ranked, ok bool) {
	count := 0
	for _, in := range inputs {
		count += in.Count
	}
	spare = make([]sorts.Ranked, count)
	var failed atomic.Bool
	var used atomic.Int64
	runs := distribute(sourcesOf(inputs, &failed, func(entry, key, _ []byte, _ int) ([]byte, int) {
		return append(entry, key...), len(entry) + len(key)
	}), func(entries iter.Seq[entry]) (runs [][]sorts.Ranked) {
		var key []byte
		rows := make([]sorts.Ranked, 0, 1024)
		flush := func() {
			run := spare[int(used.Add(int64(len(rows))))-len(rows):][:len(rows)]
			copy(run, rows)
			runs, rows = append(runs, run), rows[:0]
		}
		for e := range entries {
			if len(rows) == cap(rows) {
				flush()
			}
			rows, key = append(rows, sorts.Rank(number(e.row()), bytes.Equal(e.key(), key))), append(key[:0], e.key()...)
		}
		flush()
		return runs
	})
	return slices.Concat(runs...), spare, !failed.Load()
}

// Place is Sort by the place that each row is given.
func Place[R any](inputs []Input, place func(row int) uint32, finish func(rows iter.Seq[[]byte]) []R) ([]R, bool) {
	var failed atomic.Bool
	results := distribute(sourcesOf(inputs, &failed, func(entry, _, row []byte, number int) ([]byte, int) {
		entry = append(binary.BigEndian.AppendUint32(entry, place(number)), 1)
		return append(entry, row...), len(entry)
	}), func(entries iter.Seq[entry]) []R {
		return finish(func(yield func([]byte) bool) {
			for e := range entries {
				if !yield(e.value()) {
					return
				}
			}
		})
	})
	return results, !failed.Load()
}

func sourcesOf(inputs []Input, failed *atomic.Bool, spell func(entry, key, row []byte, number int) (extended []byte, keyEnd int)) (sources []source) {
	next := 0
	for _, in := range inputs {
		sources, next = append(sources, sourceOf(in, next, spell, failed)), next+in.Count
	}
	return sources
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
