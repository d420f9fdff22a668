package chunk

import (
	"fmt"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/makeparallel/makeparallel/runtime/internal/heap"
	"github.com/makeparallel/makeparallel/runtime/internal/pool"
	"github.com/makeparallel/makeparallel/runtime/internal/scratch"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/stage"
)

type visit struct {
	user int
	page string
}

type visitCodec struct{}

func (visitCodec) Parts(p *Parts, row *visit) {
	Exact(p, &row.user)
	Exact(p, &row.page)
}

type (
	visitList   = List[visit, visitCodec]
	visitGroups = Groups[int, visit, visitCodec]
)

func visits(n, users int) []visit {
	rows := make([]visit, n)
	for i := range rows {
		rows[i] = visit{i * i % users, fmt.Sprint("/page/", i)}
	}
	return rows
}

func byUser(rows []visit, out *Buckets[int, visit]) {
	for _, v := range rows {
		*out.Add(0, v.user) = v
	}
}

// underEachSetting runs test with budgets that hold all, some and none of its
// rows, and with chunks both shorter and longer than a block.
func underEachSetting(t *testing.T, test func(*testing.T)) {
	for _, memory := range []int64{1 << 30, 600 << 10, 1} {
		for _, c := range []struct{ workers, chunk int }{{1, 4096}, {3, 97}, {4, 40000}} {
			t.Run(fmt.Sprintf("memory=%d,workers=%d,chunk=%d", memory, c.workers, c.chunk), func(t *testing.T) {
				folder := t.TempDir()
				defer settings.Override(func(s *settings.Settings) {
					s.Memory, s.Workers, s.Chunk, s.Scratch = memory+3*heap.Held(), c.workers, c.chunk, folder
					if memory == 1 {
						s.Memory = 1
					}
				})()
				test(t)
			})
		}
	}
}

// runLoop is a generated loop over it, whose body is slow for a declined row and fast for the rest.
func runLoop[T any, C Codec[T]](it *Iterator[T, C], decline func(index int) bool, slow func(T), fast func(*Items[T], *stage.Batch), pieces ...stage.Piece) {
	run := stage.Start(stage.Loop{Name: "test", Cost: 10}, it.Rows, func(rows *Items[T], out *stage.Batch) {
		for rows.Next() {
			fast(rows, out)
			if decline(rows.Index()) {
				out.Decline()
			}
		}
	}, pieces...)
	for {
		if run.Ready() {
			run.Commit()
		}
		if !it.Next() {
			return
		}
		slow(it.Value())
	}
}

func sometimes(index int) bool { return index%1009 == 7 || index%1009 == 8 }

// files is a producer whose blocks are converted side by side.
type files struct {
	parts [][]visit
	reads atomic.Int64
	bad   int // the number of a file with bad data, from 1
}

func (f *files) Read(work Work[visit]) {
	for i := range f.parts {
		f.ReadPart(i, work)
		f.CheckPart(i)
	}
}

func (f *files) Parts() int           { return len(f.parts) }
func (f *files) Name(part int) string { return fmt.Sprint("file", part) }

func (f *files) ReadPart(part int, work Work[visit]) bool {
	f.reads.Add(1)
	for round := range slices.Chunk(f.parts[part], 930) {
		blocks := slices.Collect(slices.Chunk(round, 300))
		commits := make([]func(), len(blocks))
		pool.Each(len(blocks), func(i int) {
			i = len(blocks) - 1 - i // The first block is the last to be ready.
			rows := slices.Clone(blocks[i])
			commits[i] = work(rows)
			clear(rows)
		})
		for _, commit := range commits {
			commit()
		}
	}
	return part+1 != f.bad
}

func (f *files) CheckPart(part int) {
	if part+1 == f.bad {
		scratch.Fail("bad data in %s", f.Name(part))
	}
}

func checkList(t *testing.T, l visitList, want []visit) {
	t.Helper()
	if l.Len() != len(want) || !slices.Equal(l.Collect(), want) {
		t.Fatalf("collected %d rows that differ from the %d wanted", l.Len(), len(want))
	}
	n := 0
	for it := l.Iter(); it.Next(); n++ {
		if it.Index() != n || it.Value() != want[n] {
			t.Fatalf("row %d is %v at %d, want %v", n, it.Value(), it.Index(), want[n])
		}
	}
	if n != len(want) {
		t.Fatalf("passed over %d rows, want %d", n, len(want))
	}
}

func checkGroups(t *testing.T, g *visitGroups, rows []visit) {
	t.Helper()
	want := map[int][]visit{}
	for _, v := range rows {
		want[v.user] = append(want[v.user], v)
	}
	keys := slices.Sorted(g.KeySeq())
	if g.Len() != len(want) || len(slices.Compact(keys)) != len(want) {
		t.Fatalf("%d groups with %d keys, want %d", g.Len(), len(keys), len(want))
	}
	pool.Each(len(keys), func(i int) {
		k := keys[i]
		if got, ok := g.Lookup(k); !ok || g.Count(k) != len(want[k]) || !slices.Equal(got, want[k]) || cap(got) != cap(want[k]) {
			t.Errorf("group %d has %d rows and capacity %d, and differs from the %d rows and capacity %d wanted",
				k, len(got), cap(got), len(want[k]), cap(want[k]))
		}
	})
	if got, ok := g.Lookup(-1); got != nil || ok || g.Has(-1) {
		t.Errorf("a missing key has the group %v", got)
	}
}
