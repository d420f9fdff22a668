package records

import (
	"math"
	"slices"
	"sync"

	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
	"github.com/makeparallel/makeparallel/runtime/internal/spillsort"
	"github.com/makeparallel/makeparallel/runtime/internal/stash"
	"github.com/makeparallel/makeparallel/runtime/scan"
	"github.com/makeparallel/makeparallel/runtime/sorts"
)

// Sort sorts t[from:] by keys, as an unstable sort of the library would. If the keys fail, as package sorts explains, it
// gives a real slice of all t to the script's own statement instead.
func (t Table) Sort(from int, keys func(*sorts.Keys[[]string]), statement func([][]string)) {
	t.sort(from, keys, statement, false, nil)
}

// SortStable is Sort for a stable sort.
func (t Table) SortStable(from int, keys func(*sorts.Keys[[]string]), statement func([][]string)) {
	t.sort(from, keys, statement, true, nil)
}

func (t Table) sort(from int, keys func(*sorts.Keys[[]string]), statement func([][]string), stable bool, abroad *clusterSort) {
	if imitate.Allowed && from < t.count && t.count <= math.MaxInt32 {
		pieces, ok := abroad.run(t.From(from), keys, stable)
		if !ok {
			pieces, ok = t.From(from).sorted(keys, stable)
		}
		if ok {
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
	s, needed := t.all, map[*stash.Stash]bool{}
	old := s.pieces
	s.pieces = slices.Concat(s.span(0, t.from), pieces, s.span(t.from+t.count, math.MaxInt))
	s.heads.Clear()
	for _, p := range s.pieces {
		needed[p.Stash] = true
	}
	for _, p := range old {
		if !needed[p.Stash] {
			p.Stash.Free()
		}
	}
}

var cursors = sync.Pool{New: func() any { return new(scan.Records) }}

// sorted returns t's lines in order, or false if a key fails.
func (t Table) sorted(keys func(*sorts.Keys[[]string]), stable bool) ([]piece, bool) {
	var inputs []spillsort.Input
	for _, p := range t.all.span(t.from, t.from+t.count) {
		inputs = append(inputs, inputOf(p, t.all.comma, t.all.fields, keys))
	}
	return spillsort.Sort(inputs, stable, gather)
}

func inputOf(p piece, comma byte, fields int, keys func(*sorts.Keys[[]string])) spillsort.Input {
	return spillsort.Input{Size: p.Size, Count: p.Count, Rows: func(buffer *[]byte, add func(key, line []byte)) {
		eachLine(p.Read(buffer), comma, fields, keys, add)
	}}
}

// eachLine yields the lines in data with their keys. It panics if one of those fails.
func eachLine(data []byte, comma byte, fields int, keys func(*sorts.Keys[[]string]), yield func(key, line []byte)) {
	rows, normalise := cursors.Get().(*scan.Records), sorts.Normaliser(keys)
	var key []byte
	for rows.Over(data, rune(comma), fields); rows.Next(); {
		key = normalise(key[:0], rows.View())
		yield(key, rows.Text())
	}
	rows.Over(nil, ',', -1)
	cursors.Put(rows)
}
