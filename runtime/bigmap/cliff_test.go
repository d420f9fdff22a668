package bigmap

import (
	"maps"
	"math"
	"strconv"
	"testing"

	"github.com/makeparallel/makeparallel/runtime/stage"
)

// spilled returns a large map of n keys, nearly all of whose pages are in scratch space.
func spilled(t *testing.T, n int) (map[int]int, *table[int, int]) {
	withBudget(t, 1)
	m := map[int]int{}
	adopt(t, m, hashOf[int])
	for key := range n {
		Of(m).Set(key, key)
	}
	return m, Of(m).table()
}

func TestRangesThatEndEarlyBringTheirPageBack(t *testing.T) {
	m, table := spilled(t, 2000)
	for range 2 * readsOfRecord {
		for range All(m) {
		}
	}
	recalled := &table.parts[0].pages[1].spilled.recalled
	if recalled.Load() != nil {
		t.Fatal("whole ranges bring a page back")
	}
	for range 2 * readsOfRecord {
		for range All(m) {
			break
		}
	}
	if recalled.Load() == nil {
		t.Error("each short range reads a page")
	}
}

func TestAPartThatTheScriptKeepsChangingStopsSpilling(t *testing.T) {
	m, table := spilled(t, 2000)
	for pass, want := range []int64{0, math.MaxInt64} {
		for key := range 2000 {
			Numbers(m).Add(key, 1)
		}
		if got := table.parts[0].spared; got != want {
			t.Errorf("after pass %d, %d bytes are spared", pass, got)
		}
	}
}

func TestAMapThatARangeHasThinnedIsMirrored(t *testing.T) {
	m, table := spilled(t, 4000)
	want := map[int]int{}
	for key := range Keys(m) {
		if key%100 == 0 {
			want[key] = key
		} else {
			Of(m).Delete(key)
		}
	}
	for range 2 {
		if !maps.Equal(maps.Collect(All(m)), want) {
			t.Fatal("the entries differ")
		}
	}
	if table.mirror.Load() == nil {
		t.Fatal("each range goes over the dead")
	}
	turns := 0
	for range All(m) {
		turns++
		for key := range want {
			Of(m).Delete(key)
		}
	}
	if turns != 1 || Of(m).Len() != 0 {
		t.Errorf("a range that deletes all keys has %d turns, and leaves %d", turns, Of(m).Len())
	}
}

func TestTwoLoopsShareTheLogsAndLongLogsEmptyThePartitions(t *testing.T) {
	withBudget(t, 1<<40)
	m, model := map[int]string{}, map[int]string{}
	var f Filler[int, string]
	f.Init(m, hashOf[int])
	adopt(t, m, hashOf[int])
	f.Adopt(4)
	set := Postpone(&f, func(rows []stage.Entry[int, string], c *Cursor[int, string]) {
		for _, row := range rows {
			c.Load(row.Hash, row.Key)
			c.Store(row.Value, true)
		}
	})
	extend := Postpone(&f, func(rows []stage.Entry[int, int], c *Cursor[int, string]) {
		for _, row := range rows {
			old, ok := c.Load(row.Hash, row.Key)
			c.Store(old+strconv.Itoa(row.Value), ok)
		}
	})
	for row := range 20000 {
		if row == 300 {
			withBudget(t, 1)
		}
		key := row * 7 % 5003
		hash, lane := uint32(hashOf(key)), int(hashOf(key)>>56%4)
		if row%3 == 0 {
			model[key] = strconv.Itoa(row)
			set([]stage.Entry[int, string]{{Key: key, Hash: hash, Value: model[key]}}, lane)
			continue
		} else if old, ok := model[key]; ok {
			model[key] = old + strconv.Itoa(row)
		}
		extend([]stage.Entry[int, int]{{Key: key, Hash: hash, Value: row}}, lane)
	}
	for i := range f.table.parts {
		if n := f.table.parts[i].count; n != 0 {
			t.Errorf("partition %d still has %d keys", i, n)
		}
	}
	if !maps.Equal(maps.Collect(All(m)), model) || Of(m).Len() != len(model) {
		t.Error("the entries differ")
	}
}
