package chunk

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/makeparallel/makeparallel/runtime/internal/grow"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/stage"
)

func TestEveryWayToSplit(t *testing.T) {
	rows := visits(20000, 701)
	lazy := func() visitList {
		return Lazy[visit, visitCodec](&files{parts: [][]visit{rows[:9000], rows[9000:]}})
	}
	for name, split := range map[string]func(*visitGroups){
		"append": func(g *visitGroups) {
			for _, v := range rows {
				g.Append(v.user, v)
			}
		},
		"stage": func(g *visitGroups) {
			var piece Splitter[int, visit, visitCodec]
			piece.Init(g, nil)
			runLoop(lazy().Loaded().Drain(), sometimes, func(v visit) { g.Append(v.user, v) }, func(rows *Items[visit], out *stage.Batch) {
				*piece.In(out).Add(rows.Row(), rows.Value().user) = rows.Value()
			}, &piece)
		},
		"fused":  func(g *visitGroups) { Split(g, lazy(), Last, byUser) },
		"loaded": func(g *visitGroups) { Split(g, lazy().Loaded(), Last, byUser) },
		"kept": func(g *visitGroups) {
			l := lazy()
			Split(g, l, Keep, byUser)
			checkList(t, l, rows)
		},
		// Keys that are in both files cost time, but must not lose rows.
		"parts": func(g *visitGroups) { SplitParts(g, lazy(), byUser) },
	} {
		t.Run(name, func(t *testing.T) {
			underEachSetting(t, func(t *testing.T) {
				g := NewGroups[int, visit, visitCodec]()
				split(g)
				more := []visit{{1, "again"}, {5000, "new"}}
				for _, v := range more {
					g.Append(v.user, v)
				}
				checkGroups(t, g, slices.Concat(rows, more))
			})
		})
	}
}

func TestKeysBeyondTheirShareAreSurplus(t *testing.T) {
	withBudget(t, 1)
	rows := visits(6000, 701)
	g := NewGroups[int, visit, visitCodec]()
	if g.allowSurplus(); g.surplus == nil {
		t.Skip("no map is adopted on this version of Go")
	}
	Split(g, Lazy[visit, visitCodec](&files{parts: [][]visit{rows[:3000]}}), Last, byUser)
	for _, v := range rows[3000:] {
		g.Append(v.user, v)
	}
	if n := g.surplus.len(); n < g.Len()/2 {
		t.Errorf("%d of %d keys are surplus", n, g.Len())
	}
	checkGroups(t, g, rows)

	for i := range 4000 {
		g.Count(rows[i].user)
	}
	if g.surplus.lengths.Load() == nil {
		t.Error("the lengths are still read from the lists")
	}
	checkGroups(t, g, rows)
	for _, v := range rows[:1000] {
		g.Append(v.user, v)
	}
	checkGroups(t, g, append(rows, rows[:1000]...))
}

func TestNilGroups(t *testing.T) {
	var g *visitGroups
	checkGroups(t, g, nil)
	defer func() {
		if err, ok := recover().(runtime.Error); !ok || err.Error() != "assignment to entry in nil map" {
			t.Errorf("Append panicked with %v", err)
		}
	}()
	Split(g, visitList{}, Last, byUser)
	Split(g, visitList{}.Append(visit{}), Last, byUser)
}

func withBudget(t *testing.T, memory int64) {
	folder := t.TempDir()
	t.Cleanup(settings.Override(func(s *settings.Settings) { s.Memory, s.Scratch, s.Workers = memory, folder, 2 }))
}

func TestOneHugeGroup(t *testing.T) {
	withBudget(t, 1<<20)
	g := NewGroups[string, int, Whole[int]]()
	for i := range 1_000_000 {
		g.Append("all", i)
	}
	rows := g.Get("all")
	for i := range 1_000_000 {
		if rows[i] != i {
			t.Fatalf("row %d is %d", i, rows[i])
		}
	}
	for _, s := range g.shards {
		if s.bytes > 1<<20 {
			t.Errorf("a shard holds %d bytes", s.bytes)
		}
	}
}

// A partition is never read back whole, so one that is too large needs no second split.
func TestOneHugePartition(t *testing.T) {
	withBudget(t, 1<<20)
	g := NewGroups[int, int, Whole[int]]()
	var keys []int
	for key := 0; len(keys) < 200; key++ {
		if g.hasher.hash(key)>>g.shift == 0 {
			keys = append(keys, key)
		}
	}
	for i := range 1_000_000 {
		g.Append(keys[i%200], i)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	rows := g.Get(keys[7])
	runtime.ReadMemStats(&after)
	if took := after.TotalAlloc - before.TotalAlloc; took > 1<<20 || g.shards[0].bytes > 1<<20 {
		t.Errorf("of 8 MB, the shard holds %d bytes, and reading one group took %d", g.shards[0].bytes, took)
	}
	if len(rows) != 5000 || !slices.IsSorted(rows) || rows[4999] != 999_807 {
		t.Errorf("the group has %d rows, or the wrong ones", len(rows))
	}
}

func TestKeysDoNotKeepTheirLines(t *testing.T) {
	heap := func() int64 {
		var m runtime.MemStats
		for range 6 { // Pools let go of their items in cleanups, a few collections on.
			cleaned := make(chan struct{})
			runtime.AddCleanup(new(*int), func(c chan struct{}) { close(c) }, cleaned)
			runtime.GC()
			<-cleaned
		}
		runtime.ReadMemStats(&m)
		return int64(m.HeapAlloc)
	}
	defer settings.Override(func(s *settings.Settings) { s.Chunk = 64 })()
	g := NewGroups[string, int, Whole[int]]()
	var piece Splitter[string, int, Whole[int]]
	piece.Init(g, strings.Clone)
	it := List[int, Whole[int]]{}.AppendSlice(make([]int, 1000)).Iter()
	runLoop(it, func(int) bool { return false }, func(int) { t.Error("a row took the slow path") }, func(rows *Items[int], out *stage.Batch) {
		line := fmt.Sprintf("%04d", rows.Index()) + strings.Repeat(" ", 100<<10)
		*piece.In(out).Add(rows.Row(), line[:4]) = 1
	}, &piece)
	with := heap()
	if g.Len() != 1000 {
		t.Fatalf("%d groups", g.Len())
	}
	*g = Groups[string, int, Whole[int]]{}
	if kept := with - heap(); kept > 10<<20 {
		t.Errorf("1000 short keys keep %d MiB", kept>>20)
	}
}

func TestPartsAreReadAgainInsteadOfSpilled(t *testing.T) {
	withBudget(t, 1)
	f := &files{parts: make([][]visit, 10)}
	for i := range 30000 {
		f.parts[i/3000] = append(f.parts[i/3000], visit{i/3000*10 + i%10, fmt.Sprint(i)})
	}
	g := NewGroups[int, visit, visitCodec]()
	SplitParts(g, Lazy[visit, visitCodec](f), byUser)
	for user := range 100 {
		if rows := g.Get(user); len(rows) != 300 || rows[299] != f.parts[user/10][2990+user%10] {
			t.Fatalf("group %d is wrong", user)
		}
		if s := g.parted.parts[user/10].shard; len(s.holding.extents) > 0 {
			t.Fatal("a file was spilled")
		}
	}
	if n := f.reads.Load(); n != 20 {
		t.Errorf("10 files were read %d times, want twice each", n)
	}

	// Moving from file to file must not cost a reading for each key.
	for i := range 100 {
		g.Get(i%10*10 + i/10)
	}
	if n := f.reads.Load(); n > 10*(2+maxRereads) {
		t.Errorf("10 files were read %d times", n)
	}
	checkGroups(t, g, slices.Concat(f.parts...))
}

func checkCapacities[T any](t *testing.T, rows int) {
	m := map[int][]T{}
	var zero T
	for n := 1; n <= rows; n++ {
		m[0] = append(m[0], zero)
		if got := grow.Stepwise[T](0, n); got != cap(m[0]) {
			t.Fatalf("%d appends of %T give capacity %d, not %d", n, zero, cap(m[0]), got)
		}
	}
}

func TestCapacityIsThatOfAppend(t *testing.T) {
	checkCapacities[byte](t, 500000)
	checkCapacities[float64](t, 200000)
	checkCapacities[visit](t, 100000)
	checkCapacities[[125]*int](t, 2000)
	checkCapacities[struct{}](t, 10)
}

func BenchmarkSplitAndGet(b *testing.B) {
	type row struct {
		key  int
		x, y float64
	}
	for _, rows := range []int{4e6, 40e6} {
		for _, memory := range []int64{16 << 30, 128 << 20} {
			b.Run(fmt.Sprintf("rows=%d/memory=%dMiB", rows, memory>>20), func(b *testing.B) {
				defer settings.Override(func(s *settings.Settings) { s.Memory = memory })()
				block := make([]row, 16000)
				for i := range block {
					block[i] = row{i % 1600, 1, 2}
				}
				for b.Loop() {
					var l List[row, Whole[row]]
					for l.Len() < rows {
						l = l.AppendSlice(block)
					}
					g := NewGroups[int, row, Whole[row]]()
					Split(g, l, Last, func(rows []row, out *Buckets[int, row]) {
						for _, r := range rows {
							*out.Add(0, r.key) = r
						}
					})
					for _, key := range g.Keys() {
						g.Get(key)
					}
					for _, s := range g.shards {
						s.discard()
					}
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows), "ns/row")
			})
		}
	}
}
