package chunk

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/makeparallel/makeparallel/runtime/internal/pool"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/stats"
	"github.com/makeparallel/makeparallel/runtime/stage"
)

type (
	visitFeed struct{ visitCodec }
	feedList  = List[visit, visitFeed]
)

func beginEarly() *sorter[int, visit, visitCodec, visit, visitFeed] {
	SplitEarly[int, visit, visitCodec, visit, visitFeed](byUser)
	return routeOf[visit, visitFeed]().(*sorter[int, visit, visitCodec, visit, visitFeed])
}

// appendInStage appends as a generated loop does.
func appendInStage(l feedList, rows []visit) feedList {
	var piece Appender[visit, visitFeed]
	piece.Init(&l)
	runLoop(visitList{}.AppendSlice(rows).Drain(), sometimes, func(v visit) { l = l.Append(v) }, func(rows *Items[visit], out *stage.Batch) {
		*piece.In(out).Add(rows.Row()) = rows.Value()
	}, &piece)
	return l
}

func TestFilesInTurnAreNeverHeld(t *testing.T) {
	rows := visits(20000, 101)
	for name, fill := range map[string]func(feedList, []visit) feedList{"stage": appendInStage, "loop": feedList.AppendSlice} {
		t.Run(name, func(t *testing.T) {
			underEachSetting(t, func(t *testing.T) {
				s := beginEarly()
				var all feedList
				for file := range slices.Chunk(rows, 6650) {
					l := fill(feedList{}, file)
					if slices.ContainsFunc(l.log.blocks, func(b *block[visit]) bool { return b.span == nil }) {
						t.Errorf("a file of %d rows holds blocks", len(file))
					}
					if all = all.Concat(l); len(all.log.blocks) != 1 || len(all.log.tail) > 0 || len(s.spans) != 1 {
						t.Fatalf("the list has %d blocks and %d loose rows", len(all.log.blocks), len(all.log.tail))
					}
				}
				g, first := NewGroups[int, visit, visitCodec](), s.groups.shards[0]
				if Split(g, all, Last, byUser); g.shards[0] != first || all.Len() != len(rows) {
					t.Errorf("the groups were copied, or the list's length is wrong: %d", all.Len())
				}
				checkGroups(t, g, rows)
			})
		})
	}
}

// A stage may keep every worker busy, so nobody else comes for a block that waits.
func TestWaitingBlockHoldsUpNoBatches(t *testing.T) {
	defer settings.Override(func(s *settings.Settings) { s.Workers, s.Memory = 1, 1<<30 })()
	s, rows := beginEarly(), visits(500, 101)
	s.enqueue(newBlock[visit, visitFeed](rows, false))
	for range 40 {
		s.presplit(rows).send()
	}
	if n := s.backlog.Load(); n > 1 {
		t.Errorf("%d batches are waiting", n)
	}
	Split(NewGroups[int, visit, visitCodec](), feedList{}, Last, byUser)
}

// Lists are filled side by side, dropped, and joined in any order.
func TestEarlyListsActAsValues(t *testing.T) {
	source := visits(12000, 101)
	underEachSetting(t, func(t *testing.T) {
		for seed := range uint64(12) {
			rng := rand.New(rand.NewPCG(seed, uint64(len(t.Name()))))
			some := func() []visit {
				from := rng.IntN(6000)
				return source[from : from+[]int{0, 3, 300, 6000}[rng.IntN(4)]]
			}
			beginEarly()
			var lists [3]feedList
			var want [3][]visit
			for range 8 {
				i, j := rng.IntN(3), rng.IntN(3)
				switch rows := some(); rng.IntN(6) {
				case 0:
					lists[i], want[i] = lists[i].AppendSlice(rows), append(want[i], rows...)
				case 1:
					lists[i], want[i] = appendInStage(lists[i], rows), append(want[i], rows...)
				case 2:
					lists[i], want[i] = lists[i].Concat(appendInStage(feedList{}, rows)), append(want[i], rows...)
				case 3:
					pool.Each(3, func(i int) { lists[i], want[i] = appendInStage(lists[i], rows), append(want[i], rows...) })
				case 4:
					lists[i], want[i] = feedList{}, nil
				case 5:
					if i != j {
						lists[i], want[i], lists[j], want[j] = lists[i].Concat(lists[j]), append(want[i], want[j]...), feedList{}, nil
					}
				}
			}
			g, before := NewGroups[int, visit, visitCodec](), source[:rng.IntN(2)*5]
			for _, v := range before {
				g.Append(v.user, v)
			}
			Split(g, lists[0].Concat(lists[1]), Last, byUser)
			checkGroups(t, g, slices.Concat(before, want[0], want[1]))
		}
	})
}

func TestEarlySplitIntoNil(t *testing.T) {
	withBudget(t, 1<<20)
	beginEarly()
	feedList{}.AppendSlice(visits(5000, 7))
	Split((*visitGroups)(nil), feedList{}, Last, byUser)

	beginEarly()
	defer func() {
		if err, ok := recover().(runtime.Error); !ok || err.Error() != "assignment to entry in nil map" {
			t.Errorf("Split panicked with %v", err)
		}
	}()
	Split((*visitGroups)(nil), feedList{}.Concat(feedList{}.AppendSlice(visits(5000, 7))), Last, byUser)
}

func TestSplitsHaveStatistics(t *testing.T) {
	path := filepath.Join(t.TempDir(), "stats.json")
	file, err := stats.Create(path, 2)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	defer stats.Report.Store(stats.Report.Swap(file))
	beginEarly()
	rows, groups := visits(9000, 7), NewGroups[int, visit, visitCodec]
	_, _, line, _ := runtime.Caller(0)
	Split(groups(), visitList{}.AppendSlice(rows), Keep, byUser)
	Split(groups(), feedList{}.AppendSlice(rows), Last, byUser)
	SplitParts(groups(), Lazy[visit, visitCodec](&files{parts: [][]visit{rows}}), byUser)

	var report struct {
		Stages []struct {
			Name string
			Rows int
		}
	}
	data, _ := os.ReadFile(path)
	if err := json.Unmarshal(data, &report); err != nil {
		t.Fatal(err)
	}
	for i := 1; i <= 3; i++ {
		if got, want := fmt.Sprint(report.Stages), fmt.Sprintf("{early_test.go:%d 9000}", line+i); !strings.Contains(got, want) {
			t.Errorf("the stages are %s, without %s", got, want)
		}
	}
}
