package sorts

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"strings"
	"unsafe"
)

// This file serves sorts whose rows are not all in memory.

// Normaliser returns a function that appends a row's keys as bytes, which are ordered as the rows are. No such bytes begin with
// others, or end in zero. Either function panics if a key fails, and the second is for one goroutine.
func Normaliser[E any](keys func(*Keys[E])) func(dst []byte, row E) []byte {
	by := &Keys[E]{rows: make([]E, 1)}
	keys(by)
	return func(dst []byte, row E) []byte {
		by.rows[0] = row
		for i := range by.keys {
			k, start := &by.keys[i], len(dst)
			if k.text == nil {
				dst = binary.BigEndian.AppendUint64(dst, k.number(0))
			} else if s := k.text(0); strings.IndexByte(s, 0) < 0 {
				dst = append(append(dst, s...), 0)
			} else {
				panic(errNoOrder)
			}
			if k.manner&Down != 0 {
				for i := start; i < len(dst); i++ {
					dst[i] = ^dst[i]
				}
			}
		}
		return append(dst, 1)
	}
}

// InOrder yields the numbers of n rows in the stable order of their keys, none of which ends in zero.
func InOrder(n int, text func(i int) string) iter.Seq[int] {
	return func(yield func(int) bool) {
		if n == 0 {
			return
		}
		o := newOrder(n, []key{{text: text}}, stable, nil)
		for _, entry := range o.entries {
			if !yield(int(entry & (1<<o.width - 1))) {
				return
			}
		}
	}
}

// A Ranked is a row in a stable order.
type Ranked uint64

// Rank returns the row with that number, whose keys may equal those of the one before it.
func Rank(row int, ties bool) Ranked {
	if ties {
		return Ranked(row) | tied
	}
	return Ranked(row)
}

// Places returns the place that an unstable sort of the library gives each row. It uses up the rows, and as much room.
func Places(rows, room []Ranked) []uint64 {
	words := func(s []Ranked) []uint64 { return unsafe.Slice((*uint64)(unsafe.SliceData(s)), len(s)) }
	o := &order{entries: words(rows), words: words(room[:len(rows)]), width: bits.Len(uint(len(rows) - 1))}
	o.replay()
	return o.destinations()
}
