package records

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"sort"
	"sync"

	"github.com/makeparallel/makeparallel/runtime/internal/heap"
	"github.com/makeparallel/makeparallel/runtime/internal/pool"
	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/spillsort"
	"github.com/makeparallel/makeparallel/runtime/internal/stash"
	"github.com/makeparallel/makeparallel/runtime/internal/wire"
	"github.com/makeparallel/makeparallel/runtime/sorts"
	"github.com/makeparallel/makeparallel/runtime/stage"
)

// HostSort returns the guest by which the other ranks take part in [Table.SortAbroad]. The values point to what the keys read.
func HostSort(name string, values []any, keys func(*sorts.Keys[[]string])) *stage.Guest {
	return &stage.Guest{Name: name, Values: values, Open: func(setup *wire.Reader, _ *ranks.Visit) func(*ranks.Task) bool {
		s := &station{keys: keys}
		wire.Get(setup, &s.terms)
		ranks.Self.KeepAs(s.id, func() ranks.Kept { return s })
		heap.Relax()
		return func(t *ranks.Task) bool {
			s.take(t.In, t.Out)
			return true
		}
	}}
}

// A station is one rank's part in a sort across the ranks.
type station struct {
	terms
	keys func(*sorts.Keys[[]string])

	mu    sync.Mutex
	hands []hand
}

// terms are what all the stations of a sort have in common.
type terms struct {
	id     int // under which each is kept
	comma  byte
	fields int
	stable bool
}

// A lot is some lines that a rank holds before the sort.
type lot struct {
	stash.Address
	first   int // the number of its first row
	samples int
}

// A hand is the lines of one lot that a rank has been dealt.
type hand struct {
	lines   piece
	first   int      // of the lot
	numbers []uint32 // of its rows, if the sort is unstable
}

// The steps of a sort.
const (
	stepSample = iota
	stepDeal
	stepSort
	stepRank
	stepPlace
)

// take takes one step. It refuses if a key fails.
func (s *station) take(in *wire.Reader, out *wire.Writer) {
	ok := true
	switch in.Int() {
	case stepSample:
		wire.PutRows(out, s.sample(wire.GetRows[lot](in, nil)))
	case stepDeal:
		ok = s.deal(wire.GetRows[lot](in, nil), wire.GetRows[[]byte](in, nil))
	case stepSort:
		slices.SortFunc(s.hands, func(a, b hand) int { return a.first - b.first })
		var sorted []piece
		var told bool
		if sorted, told, ok = spillsort.Try(s.inputs(), s.stable, gather); told || !ok {
			sorted = nil
		}
		wire.Put(out, &told)
		wire.PutRows(out, stash.Export(sorted))
	case stepRank:
		var told bool
		var numbers []uint32
		var order []sorts.Ranked
		for _, h := range s.hands {
			numbers = append(numbers, h.numbers...)
		}
		order, _, ok = spillsort.Rank(s.inputs(), func(row int) int { return int(numbers[row]) })
		if wire.Get(in, &told); !told {
			numbers = nil
		}
		wire.PutRows(out, order)
		wire.PutRows(out, numbers)
	case stepPlace:
		var sorted []piece
		if places := wire.GetRows[uint32](in, nil); len(places) > 0 {
			sorted, ok = spillsort.Place(s.inputs(), func(row int) uint32 { return places[row] }, gather)
		}
		wire.PutRows(out, stash.Export(sorted))
	}
	if !ok {
		wire.Refuse("the keys of a row do not give the comparator's order")
	}
}

func (s *station) inputs() (inputs []spillsort.Input) {
	for _, h := range s.hands {
		inputs = append(inputs, inputOf(h.lines, s.comma, s.fields, s.keys))
	}
	return inputs
}

// placed returns the key by which a row is dealt. In a stable sort that ends in its number, so that a run of ties can be cut.
func (s *station) placed(key []byte, row int) []byte {
	if s.stable {
		return binary.BigEndian.AppendUint32(key, uint32(row))
	}
	return key
}

// sample returns keys from the start of each lot.
func (s *station) sample(lots []lot) (keys [][]byte) {
	const looked = 32 << 10
	var data []byte
	for _, l := range lots {
		if l.samples == 0 {
			continue
		}
		l.Size = min(l.Size, looked)
		data = l.Append(data[:0])
		data = data[:bytes.LastIndexByte(data, '\n')+1]
		row, at, taken := l.first, 0, 0
		_ = wire.Try(func() { // The deal finds out whether a whole row fails.
			eachLine(data, s.comma, s.fields, s.keys, func(key, line []byte) {
				for ; taken < l.samples && at*l.samples >= taken*len(data); taken++ {
					keys = append(keys, s.placed(slices.Clone(key), row))
				}
				row, at = row+1, at+len(line)
			})
		})
	}
	return keys
}

// deal sends each line to the rank of its range, for several lots at once. It reports false if a key fails.
func (s *station) deal(lots []lot, cuts [][]byte) bool {
	var batches [][]lot
	full := int(min(4<<20, settings.Get().Memory/int64(32*settings.Get().Workers)))
	for size := full; len(lots) > 0; lots = lots[1:] {
		if size >= full {
			batches, size = append(batches, nil), 0
		}
		batches[len(batches)-1], size = append(batches[len(batches)-1], lots[0]), size+lots[0].Size
	}
	failures := make([]error, len(batches))
	pool.Each(len(batches), func(i int) { failures[i] = wire.Try(func() { s.dealBatch(batches[i], cuts) }) })
	return errors.Join(failures...) == nil
}

func (s *station) dealBatch(lots []lot, cuts [][]byte) {
	type dealt struct {
		lines   []byte
		count   int
		numbers []uint32
	}
	first := ranks.Self.FirstWorking()
	hands, out := make([]dealt, len(cuts)+1), make([]wire.Writer, len(ranks.Self.Ranks))
	var data, placed []byte
	for _, l := range lots {
		row := l.first
		data = l.Append(data[:0])
		eachLine(data, s.comma, s.fields, s.keys, func(key, line []byte) {
			placed = s.placed(append(placed[:0], key...), row)
			h := &hands[sort.Search(len(cuts), func(i int) bool { return bytes.Compare(placed, cuts[i]) < 0 })]
			if h.lines, h.count = append(h.lines, line...), h.count+1; !s.stable {
				h.numbers = append(h.numbers, uint32(row))
			}
			row++
		})
		if row != l.first+l.Count {
			wire.Refuse("a line is not a record")
		}
		for i, h := range hands {
			if w := &out[first+i]; h.count > 0 {
				w.Int(l.first)
				w.Int(h.count)
				wire.PutRows(w, h.numbers)
				w.Bytes(h.lines)
			}
			hands[i] = dealt{lines: h.lines[:0], numbers: h.numbers[:0]}
		}
	}
	ranks.Self.AskEach(s.id, func(rank int, q *wire.Writer) bool {
		*q = out[rank]
		return len(q.Data) > 0
	}, func(int, []byte) {})
}

// Answer keeps the hands that a rank has dealt to this one.
func (s *station) Answer(question *wire.Reader, _ *wire.Writer) {
	var hands []hand
	var pieces []piece
	data := question.Data
	for len(question.Data) > 0 {
		first, count, numbers, lines := question.Int(), question.Int(), wire.GetRows[uint32](question, nil), question.Bytes()
		hands = append(hands, hand{first: first, numbers: numbers})
		pieces = append(pieces, piece{From: len(data) - len(question.Data) - len(lines), Size: len(lines), Count: count})
	}
	stash.Keep(data, pieces)
	for i := range hands {
		hands[i].lines = pieces[i]
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hands = append(s.hands, hands...)
}

func (s *station) Release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, h := range s.hands {
		h.lines.Stash.Free()
	}
}
