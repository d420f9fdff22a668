package chunk

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/makeparallel/makeparallel/runtime/stage"
)

// Lists are values: whatever is done to one, every other keeps its rows.
func TestListsActAsValues(t *testing.T) {
	rows := visits(3000, 50)
	underEachSetting(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 2))
		lists, want := make([]visitList, 4), make([][]visit, 4)
		for range 150 {
			i, j, some := rng.IntN(4), rng.IntN(4), rows[:rng.IntN(1<<rng.IntN(11))]
			switch op := rng.IntN(4); {
			case len(want[i]) > 8000:
				lists[i], want[i] = visitList{}, nil
			case op == 0:
				lists[i], want[i] = lists[j], want[j]
			case op == 1:
				lists[i], want[i] = lists[i].Concat(lists[j]), slices.Concat(want[i], want[j])
			case op == 2:
				lists[i], want[i] = lists[i].AppendSlice(some), slices.Concat(want[i], some)
			default:
				for _, v := range some {
					lists[i] = lists[i].Append(v)
				}
				want[i] = slices.Concat(want[i], some)
			}
			checkList(t, lists[j], want[j])
		}
	})
}

func TestPassIgnoresLaterAppends(t *testing.T) {
	rows := visits(5000, 50)
	underEachSetting(t, func(t *testing.T) {
		l := visitList{}.AppendSlice(rows)
		for it := l.Iter(); it.Next(); {
			l = l.Append(it.Value())
		}
		checkList(t, l, slices.Concat(rows, rows))
	})
}

func copyInStage(it *Iterator[visit, visitCodec]) (l visitList) {
	var piece Appender[visit, visitCodec]
	piece.Init(&l)
	runLoop(it, sometimes, func(v visit) { l = l.Append(v) }, func(rows *Items[visit], out *stage.Batch) {
		*piece.In(out).Add(rows.Row()) = rows.Value()
	}, &piece)
	return l
}

func TestStageOverList(t *testing.T) {
	rows := visits(20000, 50)
	underEachSetting(t, func(t *testing.T) {
		l := copyInStage(visitList{}.AppendSlice(rows).Iter())
		checkList(t, l, rows)
		// The draining pass meets each block twice.
		checkList(t, copyInStage(l.Concat(l).Drain()), slices.Concat(rows, rows))
	})
}

func TestDrainFreesBlocks(t *testing.T) {
	l := visitList{}.AppendSlice(visits(100000, 50))
	blocks := l.log.blocks
	for it := l.Drain(); it.Next(); {
		if it.Index() == 2*blocks[0].count && (blocks[0].rows != nil || blocks[0].holding.bytes != 0) {
			t.Fatal("the first block is still held when the pass is far beyond it")
		}
	}
	if l.Len() != 100000 {
		t.Errorf("length is %d after the pass", l.Len())
	}
}

func TestGarbageLeavesTheBudget(t *testing.T) {
	h := visitList{}.AppendSlice(visits(100000, 50)).log.blocks[0].holding
	for range 1000 {
		runtime.GC()
		h.mu.Lock()
		bytes := h.bytes
		h.mu.Unlock()
		if bytes == 0 {
			return
		}
		time.Sleep(time.Millisecond)
	}
	t.Error("an unreachable block is still charged")
}

func TestLazyList(t *testing.T) {
	rows := visits(12000, 50)
	lazy := func() visitList {
		return Lazy[visit, visitCodec](&files{parts: [][]visit{rows[:5000], nil, rows[5000:]}})
	}
	underEachSetting(t, func(t *testing.T) {
		l := lazy()
		checkList(t, l.Append(rows[0]), append(slices.Clone(rows), rows[0]))
		checkList(t, l, rows)

		l = lazy()
		checkList(t, copyInStage(l.Drain()), rows)
		if l.Len() != len(rows) {
			t.Errorf("length is %d after streaming", l.Len())
		}

		for _, started := range []bool{false, true} {
			if l = lazy(); started {
				l.Drain().Next()
			}
			if l.Skip(); l.Len() != len(rows) || len(l.log.lazy.loaded.blocks) > 0 {
				t.Errorf("length is %d after skipping", l.Len())
			}
		}

		// Asking for the length in the middle of a pass loads the rest.
		l = lazy()
		var got []visit
		for it := l.Drain(); it.Next(); {
			if got = append(got, it.Value()); it.Index() == 400 && l.Len() != len(rows) {
				t.Errorf("length is %d while streaming", l.Len())
			}
		}
		if !slices.Equal(got, rows) {
			t.Error("streamed rows differ")
		}
	})
	if n := cap(lazy().Collect()); n != len(rows) {
		t.Errorf("capacity is %d, want the length", n)
	}
}

func TestCollectKeepsCapacityAndNilness(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	rows := visits(1<<13, 5)
	for round := range 200 {
		var l visitList
		want := map[int][]visit{}
		if n := rng.IntN(1 << rng.IntN(14)); round%2 == 0 {
			l, want[0] = Make[visit, visitCodec](n), make([]visit, 0, n)
		}
		for range rng.IntN(5) {
			switch some := rows[:rng.IntN(1<<rng.IntN(14))]; rng.IntN(3) {
			case 0:
				l, want[0] = l.AppendSlice(some), append(want[0], some...)
			case 1:
				l, want[0] = l.Concat(visitList{}.AppendSlice(some)), append(want[0], some...)
			default:
				for _, v := range some {
					l, want[0] = l.Append(v), append(want[0], v)
				}
			}
		}
		if got := l.Collect(); cap(got) != cap(want[0]) || (got == nil) != (want[0] == nil) {
			t.Fatalf("%d rows have capacity %d (nil: %v), want %d", len(got), cap(got), got == nil, cap(want[0]))
		}
	}
}

func TestWholeCodec(t *testing.T) {
	type row struct {
		flag  bool
		pair  [2]visit
		small [3]int16
		_     struct{}
	}
	withBudget(t, 1)
	var rows []row
	for i, v := range visits(3000, 50) {
		rows = append(rows, row{flag: i%3 == 0, pair: [2]visit{v, {i, ""}}, small: [3]int16{1, 2, int16(i)}})
	}
	if !slices.Equal(List[row, Whole[row]]{}.AppendSlice(rows).Collect(), rows) {
		t.Error("rows differ")
	}
}

type optionalCodec struct{}

func (optionalCodec) Parts(p *Parts, row **int) { Copied(p, row) }

func TestOptionalValues(t *testing.T) {
	withBudget(t, 1)
	var l List[*int, optionalCodec]
	for i := range 3000 {
		l = l.Append(&i).Append(nil)
	}
	for it := l.Iter(); it.Next(); {
		if i, p := it.Index(), it.Value(); (p == nil) != (i%2 == 1) || p != nil && *p != i/2 {
			t.Fatalf("row %d is wrong", i)
		}
	}
}

type event struct {
	at    time.Time
	count *int
	note  any
}

type eventCodec struct{}

func (eventCodec) Parts(p *Parts, row *event) {
	Exact(p, &row.at)
	Exact(p, &row.count)
	Exact(p, &row.note)
}

func TestTimesAndPointersSurvive(t *testing.T) {
	zone := time.FixedZone("west", -7*3600)
	some := []event{{}, {time.Now(), new(int), "x"}, {time.Unix(1e9, 5).In(zone), nil, zone}, {time.Unix(-1e11, 0), nil, 1}, {at: time.Unix(7, 0).UTC()}}
	rows := slices.Repeat(some, 2000)
	underEachSetting(t, func(t *testing.T) {
		if !slices.Equal(List[event, eventCodec]{}.AppendSlice(rows).Collect(), rows) {
			t.Error("a list's rows differ")
		}
		if !slices.Equal(List[event, Whole[event]]{}.AppendSlice(rows).Collect(), rows) {
			t.Error("rows coded whole differ")
		}
		g := NewGroups[bool, event, eventCodec]()
		for _, e := range rows {
			g.Append(true, e)
		}
		if !slices.Equal(g.Get(true), rows) {
			t.Error("a group's rows differ")
		}
	})
}

// A worker may begin to read its chunk after the script has left that pass, and made the last.
func TestDrainSparesWhatAnAbandonedStageHasClaimed(t *testing.T) {
	rows := visits(5000, 50)
	underEachSetting(t, func(t *testing.T) {
		l := visitList{}.AppendSlice(rows)
		chunk, _ := l.Iter().Rows().Claim(1000, nil)
		for it := l.Drain(); it.Next(); {
		}
		var got []visit
		for items := chunk.Load(nil); items.Next(); {
			got = append(got, items.Value())
		}
		if len(got) == 0 || !slices.Equal(got, rows[:len(got)]) {
			t.Errorf("the chunk has %d rows, which are not the list's first", len(got))
		}
	})
}
