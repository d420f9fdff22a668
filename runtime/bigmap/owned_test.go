package bigmap

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strconv"
	"testing"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/stage"
)

type history struct {
	name    string
	flag    bool
	numbers []int32
	notes   []note
	none    []struct{}
	latest  *note
}

type note struct {
	text  string
	marks [2]*byte
}

// describe shows all that a script could see of a history.
func describe(h *history) string {
	if h == nil {
		return "nil"
	}
	text := fmt.Sprint(h.name, h.flag, h.numbers == nil, len(h.numbers), h.numbers[:cap(h.numbers)], h.notes == nil, len(h.notes), len(h.none), h.latest == nil)
	for _, n := range h.notes[:cap(h.notes)] {
		if text += " " + n.text; n.marks[1] != nil {
			text += fmt.Sprint(n.marks[0] == nil, *n.marks[1])
		}
	}
	return text
}

// advance returns the history after one row, which may change it in place.
func advance(h *history, row int) *history {
	if h == nil {
		h = &history{name: strconv.Itoa(row)}
	}
	switch row % 11 {
	case 0:
		h.numbers, h.notes = h.numbers[:len(h.numbers)/2], h.notes[:0]
	case 1:
		h.numbers, h.flag = []int32{}, !h.flag
	case 2:
		h.notes, h.none = append(h.notes, note{strconv.Itoa(row), [2]*byte{nil, new(byte(row))}}), append(h.none, struct{}{})
	case 3:
		h.latest, h.name = &note{text: "latest"}, strconv.Itoa(row%100)
	default:
		h.numbers = append(h.numbers, int32(row))
	}
	return h
}

func TestValuesWithTwoReferencesToOnePlaceAreNotPacked(t *testing.T) {
	notes, marks := make([]note, 2), [2]*byte{new(byte), new(byte)}
	for _, c := range []struct {
		history
		want bool
	}{
		{history{notes: notes[:1:1], latest: &notes[1]}, true},
		{history{notes: notes[:1], latest: &notes[1]}, false},
		{history{latest: &note{marks: marks}}, true},
		{history{notes: []note{{marks: marks}}, latest: &note{marks: marks}}, false},
	} {
		if _, ok := new(packer).pack(nil, treeOf(reflect.TypeFor[history]()), unsafe.Pointer(&c.history)); ok != c.want {
			t.Errorf("%+v: packed is %v", c.history, ok)
		}
	}
}

// owning returns a map of histories and a function that commits a row to it.
func owning(t *testing.T, postpones bool) (map[int]*history, func(key, row int)) {
	m := map[int]*history{}
	var f Filler[int, *history]
	f.Init(m, hashOf[int])
	f.Own()
	adopt(t, map[int]int{}, hashOf[int]) // It skips the test where no map is adopted.
	apply := func(rows []stage.Entry[int, *int], c *Cursor[int, *history]) {
		for _, row := range rows {
			h, _ := c.Load(row.Hash, row.Key)
			c.Store(advance(h, *row.Value), *row.Value%97 != 0)
		}
	}
	commit := func(rows []stage.Entry[int, *int], lane int) { apply(rows, f.Lane(lane)) }
	if postpones {
		commit = Postpone(&f, apply)
	}
	return m, func(key, row int) {
		f.Adopt(4)
		commit([]stage.Entry[int, *int]{{Key: key, Value: &row, Hash: uint32(hashOf(key))}}, int(hashOf(key)>>56%4))
	}
}

func TestOwnedValuesAreAsGoodAsTheOriginals(t *testing.T) {
	for i, memory := range []int64{1 << 40, 1, 1, 1 << 19, 1 << 19} {
		withBudget(t, memory)
		m, commit := owning(t, i%2 == 0)
		model, r := map[int]*history{}, rand.New(rand.NewPCG(uint64(i), 3))
		commit(0, 0)
		for range 12000 {
			key, row := r.IntN(1+r.IntN(400)), 1+r.IntN(1<<20)
			if model[key] = advance(model[key], row); r.IntN(300) > 0 {
				if commit(key, row); row%97 == 0 {
					delete(model, key)
				}
			} else if h := Lending(m).Get(key); h != nil { // The script runs the row itself.
				advance(h, row)
			} else {
				h = advance(nil, row)
				Of(m).Set(key, h)
			}
		}
		for key, h := range All(m) {
			if got, want := describe(h), describe(model[key]); got != want {
				t.Fatalf("case %d: a range gives key %d %s, want %s", i, key, got, want)
			}
		}
		for n := range 8000 {
			if got, want := describe(Of(m).Get(n%400)), describe(model[n%400]); got != want {
				t.Fatalf("case %d: key %d has %s, want %s", i, n%400, got, want)
			}
		}
		if Of(m).Len() != len(model) {
			t.Fatalf("case %d: %d keys, want %d", i, Of(m).Len(), len(model))
		}
	}
}

func TestOwnedValuesLeaveMemory(t *testing.T) {
	for _, postpones := range []bool{false, true} {
		withBudget(t, 1<<40)
		m, commit := owning(t, postpones)
		inBoxes := func() (n int) {
			for i := range Of(m).table().cursors {
				c := &Of(m).table().cursors[i]
				n += len(c.boxes) - len(c.vacant)
			}
			return n
		}
		for key := range 500 {
			commit(key, 4)
		}
		before := inBoxes()
		withBudget(t, 1)
		for key := range 1000 {
			commit(key, 4)
		}
		if before != 500 || inBoxes() != 0 {
			t.Errorf("postponing is %v: %d values are boxed while there is room, and %d after", postpones, before, inBoxes())
		}
	}
}
