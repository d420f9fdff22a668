package records

import (
	"bytes"
	"encoding/binary"
	"iter"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
	"github.com/makeparallel/makeparallel/runtime/scan"
	"github.com/makeparallel/makeparallel/runtime/sorts"
)

// Sort sorts t[from:] by keys, as an unstable sort of the library would. If the keys fail, as package sorts explains, it
// gives a real slice of all t to the script's own statement instead.
func (t Table) Sort(from int, keys func(*sorts.Keys[[]string]), statement func([][]string)) {
	t.sort(from, keys, statement, false)
}

// SortStable is Sort for a stable sort.
func (t Table) SortStable(from int, keys func(*sorts.Keys[[]string]), statement func([][]string)) {
	t.sort(from, keys, statement, true)
}

func (t Table) sort(from int, keys func(*sorts.Keys[[]string]), statement func([][]string), stable bool) {
	if imitate.Allowed && from < t.count && t.count <= math.MaxInt32 {
		if pieces, ok := t.From(from).sorted(keys, stable); ok {
			t.From(from).replace(pieces)
			return
		}
	}
	all := t.collect()
	defer func() { // The script may recover from a panic, and look at what the sort had done.
		var g gatherer
		var line []byte
		for _, record := range all {
			line = t.all.appendLine(line[:0], record)
			g.add(line)
		}
		t.replace(g.flush())
	}()
	statement(all)
}

// replace puts other lines in the place of t's, and frees what held only those.
func (t Table) replace(pieces []piece) {
	if t.count == 0 {
		return
	}
	s, needed := t.all, map[*stash]bool{}
	old := s.pieces
	s.pieces = slices.Concat(s.span(0, t.from), pieces, s.span(t.from+t.count, math.MaxInt))
	s.heads.Clear()
	for _, p := range s.pieces {
		needed[p.stash] = true
	}
	for _, p := range old {
		if !needed[p.stash] {
			p.stash.free()
		}
	}
}

// sorted returns t's lines in order, or false if a key fails.
func (t Table) sorted(keys func(*sorts.Keys[[]string]), stable bool) ([]piece, bool) {
	var failed, told atomic.Bool
	byKeys := func() speller {
		normalise := sorts.Normaliser(keys)
		return func(key []byte, record []string, _ int) []byte { return normalise(key, record) }
	}
	// Most sorts end here: they are stable, or have no ties but between equal lines.
	pieces := distribute(t.inputs(byKeys, true, &failed), func(entries iter.Seq[entry]) []piece {
		var g gatherer
		var key, line []byte
		for e := range entries {
			if !stable && (told.Load() || bytes.Equal(e.key(), key) && !bytes.Equal(e.line(), line)) {
				told.Store(true)
				break
			} else if !stable {
				key, line = append(key[:0], e.key()...), append(line[:0], e.line()...)
			}
			g.add(e.line())
		}
		return g.flush()
	})
	if !failed.Load() && !told.Load() {
		return pieces, true
	}
	for _, p := range pieces {
		p.stash.free()
	}
	if failed.Load() {
		return nil, false
	}

	// The library's order of ties is found from every row's rank, and is then itself the key.
	places := sorts.Places(distribute(t.inputs(byKeys, false, &failed), func(entries iter.Seq[entry]) (ranked []sorts.Ranked) {
		var key []byte
		for e := range entries {
			ranked, key = append(ranked, sorts.Rank(e.row(), bytes.Equal(e.key(), key))), append(key[:0], e.key()...)
		}
		return ranked
	}))
	byPlace := func() speller {
		return func(key []byte, _ []string, row int) []byte {
			return append(binary.BigEndian.AppendUint32(key, uint32(places[row])), 1)
		}
	}
	return distribute(t.inputs(byPlace, true, &failed), func(entries iter.Seq[entry]) []piece {
		var g gatherer
		for e := range entries {
			g.add(e.line())
		}
		return g.flush()
	}), true
}

// A speller appends the key of a record, which is the given row of its table. It may panic.
type speller func(key []byte, record []string, row int) []byte

var cursors = sync.Pool{New: func() any { return new(scan.Records) }}

// inputs returns t's records as entries, with their lines or without. Once a key has panicked, they are empty.
func (t Table) inputs(newSpeller func() speller, withLines bool, failed *atomic.Bool) (inputs []source) {
	next := 0
	for _, p := range t.all.span(t.from, t.from+t.count) {
		first := next
		next += p.count
		inputs = append(inputs, source{p.size + 3*headerBytes*p.count, func(entries []byte, buffer *[]byte) (extended []byte) {
			if failed.Load() {
				return entries
			}
			rows, row := cursors.Get().(*scan.Records), first
			defer func() {
				if recover() != nil || row != first+p.count {
					failed.Store(true)
					extended = nil
				}
				rows.Over(nil, ',', -1)
				cursors.Put(rows)
			}()
			spell := newSpeller()
			for rows.Over(p.read(buffer), rune(t.all.comma), t.all.fields); rows.Next(); row++ {
				start := len(entries)
				entries = spell(append(entries, make([]byte, headerBytes)...), rows.View(), row)
				keyEnd := len(entries)
				if withLines {
					entries = append(entries, rows.Text()...)
				}
				entry(entries[start:]).seal(keyEnd-start, row)
			}
			return entries
		}})
	}
	return inputs
}
