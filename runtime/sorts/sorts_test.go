package sorts

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sort"
	"strings"
	"testing"
	"time"

	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
)

type row struct {
	id    int
	name  string
	count int64
	score float64
	at    time.Time
}

// randomRows returns rows with about so many values of each key, which are near each other or far apart.
func randomRows(r *rand.Rand, n, values int) []row {
	names, counts := make([]string, values), make([]int64, values)
	stem, shift := strings.Repeat("ab\x00", r.IntN(6)), r.IntN(64)
	for i := range names {
		names[i] = stem[:r.IntN(len(stem)+1)] + fmt.Sprintf("%x", r.Uint64()>>r.IntN(64)) + "\xff"[:r.IntN(2)]
		counts[i] = int64(r.Uint64())>>shift>>(r.IntN(2)*r.IntN(64)) + int64(r.IntN(3))
	}
	names[0] = ""
	rows := make([]row, n)
	for i := range rows {
		rows[i] = row{
			i, names[r.IntN(values)], counts[r.IntN(values)], math.Copysign(float64(r.IntN(values))/3, r.NormFloat64()),
			time.Unix(counts[r.IntN(values)], int64(r.IntN(3))),
		}
	}
	return rows
}

var orders = []struct {
	compare func(a, b row) int
	keys    func(*Keys[row])
}{
	{func(a, b row) int { return strings.Compare(a.name, b.name) }, func(by *Keys[row]) { by.String(Up, func(e *row) string { return e.name }) }},
	{func(a, b row) int { return b.at.Compare(a.at) }, func(by *Keys[row]) { by.Time(Down, func(e *row) time.Time { return e.at }) }},
	{
		func(a, b row) int { return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(b.name, a.name)) },
		func(by *Keys[row]) {
			by.Float(Down|Kept, func(e *row) float64 { return e.score })
			by.String(Down|Kept, func(e *row) string { return e.name })
		},
	},
	{
		func(a, b row) int { return cmp.Or(cmp.Compare(a.count, b.count), b.id-a.id) },
		func(by *Keys[row]) {
			by.Int(Up, func(e *row) int64 { return e.count })
			by.Int(Down|Subtracted, func(e *row) int64 { return int64(e.id) })
		},
	},
}

// ordered sorts by current.
type ordered []row

var current func(a, b row) int

func (x ordered) Len() int           { return len(x) }
func (x ordered) Less(i, j int) bool { return current(x[i], x[j]) < 0 }
func (x ordered) Swap(i, j int)      { x[i], x[j] = x[j], x[i] }

// forms has each sort of the library, and ours for it.
var forms = []struct {
	library func(x ordered)
	ours    func(x ordered, keys func(*Keys[row]))
}{
	{func(x ordered) { sort.Slice(x, x.Less) }, func(x ordered, k func(*Keys[row])) { Slice(x, x.Less, k) }},
	{func(x ordered) { sort.SliceStable(x, x.Less) }, func(x ordered, k func(*Keys[row])) { SliceStable(x, x.Less, k) }},
	{func(x ordered) { slices.SortFunc(x, current) }, func(x ordered, k func(*Keys[row])) { copy(x, SortedFunc(slices.Values(x), current, k)) }},
	{func(x ordered) { slices.SortStableFunc(x, current) }, func(x ordered, k func(*Keys[row])) { copy(x, SortedStableFunc(slices.Values(x), current, k)) }},
	{func(x ordered) { sort.Sort(x) }, func(x ordered, k func(*Keys[row])) { Interface(x, Up, k) }},
	{func(x ordered) { sort.Sort(sort.Reverse(x)) }, func(x ordered, k func(*Keys[row])) { Interface(x, Down, k) }},
	{func(x ordered) { sort.Stable(sort.Reverse(x)) }, func(x ordered, k func(*Keys[row])) { Stable(x, Down, k) }},
}

func sameOrder(a, b []row) bool {
	return slices.EqualFunc(a, b, func(a, b row) bool { return a.id == b.id })
}

func TestOrderIsTheLibrarys(t *testing.T) {
	defer settings.Override(func(s *settings.Settings) { s.Chunk, s.Workers = 1, 3 })()
	r := rand.New(rand.NewPCG(1, 2))
	for trial := range 600 {
		n := 2 + r.IntN(1<<r.IntN(11))
		if trial < 4 {
			n = 50_000
		}
		want := randomRows(r, n, 1+r.IntN(1<<r.IntN(12)))
		got, order, form := slices.Clone(want), orders[trial%len(orders)], forms[trial%len(forms)]
		current = order.compare
		form.library(want)
		calls := 0
		current = func(a, b row) int { calls++; return order.compare(a, b) }
		if form.ours(got, order.keys); !sameOrder(got, want) {
			t.Fatalf("trial %d, of %d rows, differs from the library", trial, n)
		}
		if imitate.Allowed && trial < 4 && calls > 0 {
			t.Errorf("trial %d was left to the library", trial)
		}
	}
}

// shapes give the rank of row i of n, in the patterns that the library looks for.
var shapes = []func(r *rand.Rand, i, n int) int{
	func(r *rand.Rand, _, n int) int { return r.IntN(n) },
	func(_ *rand.Rand, i, _ int) int { return i },
	func(_ *rand.Rand, i, n int) int { return n - i },
	func(_ *rand.Rand, i, n int) int { return min(i, n-i) },
	func(_ *rand.Rand, i, n int) int { return i % (n/5 + 1) },
	func(r *rand.Rand, i, _ int) int { return i + r.IntN(8) },
	func(r *rand.Rand, _, n int) int { return r.IntN(n) >> r.IntN(12) },
}

func checkReplay(t *testing.T, ranks []int) {
	type pair struct{ rank, id int }
	want := make([]pair, len(ranks))
	for i, rank := range ranks {
		want[i] = pair{rank, i}
	}
	got, indexed := slices.Clone(want), slices.Clone(want)
	compare := func(a, b pair) int { return a.rank - b.rank }
	slices.SortFunc(want, compare)
	sort.Slice(indexed, func(i, j int) bool { return indexed[i].rank < indexed[j].rank })
	SortFunc(got, compare, func(by *Keys[pair]) { by.Int(Up, func(e *pair) int64 { return int64(e.rank) }) })
	if !slices.Equal(got, want) || imitate.Allowed && !slices.Equal(got, indexed) {
		t.Fatalf("the ties of %d rows are not in the library's order: %v", len(ranks), ranks[:min(len(ranks), 200)])
	}
}

func TestReplay(t *testing.T) {
	defer settings.Override(func(s *settings.Settings) { s.Chunk, s.Workers = 1, 3 })()
	r := rand.New(rand.NewPCG(9, 10))
	for trial := range 6000 {
		n := 2 + r.IntN(1<<r.IntN(11))
		if trial < 2*len(shapes) {
			n = 5 * partRows
		}
		ranks, shared := make([]int, n), 1+r.IntN(1<<r.IntN(7))
		for i := range ranks {
			ranks[i] = shapes[trial%len(shapes)](r, i, n) / shared
		}
		for range r.IntN(8) {
			ranks[r.IntN(n)] = ranks[r.IntN(n)]
		}
		checkReplay(t, ranks)
	}
}

// TestReplayOfTheWorstCase uses McIlroy's adversary, which fixes each rank as late as it can, to drive the library to heapsort.
func TestReplayOfTheWorstCase(t *testing.T) {
	defer settings.Override(func(s *settings.Settings) { s.Chunk = 1 })()
	const n = 2000
	ranks, ids, next, candidate := slices.Repeat([]int{n}, n), make([]int, n), 0, 0
	for i := range ids {
		ids[i] = i
	}
	ranks[n/2] = -1 // or they would seem sorted
	slices.SortFunc(ids, func(a, b int) int {
		if ranks[a] == n && ranks[b] == n && next < n/2 {
			if a != candidate {
				candidate = b
			}
			ranks[candidate], next = next, next+1
		}
		if ranks[a] == n {
			candidate = a
		} else if ranks[b] == n {
			candidate = b
		}
		return ranks[a] - ranks[b]
	})
	checkReplay(t, ranks)
}

func TestNoOrderIsLeftToTheLibrary(t *testing.T) {
	name := func(e *row) string { return e.name }
	for what, c := range map[string]struct {
		spoil func(e *row)
		keys  func(by *Keys[row], rows []row)
	}{
		"NaN":             {func(e *row) { e.score = math.NaN() }, func(by *Keys[row], _ []row) { by.Float(Up, func(e *row) float64 { return e.score }) }},
		"overflow":        {func(e *row) { e.id = math.MinInt }, func(by *Keys[row], _ []row) { by.Int(Subtracted, func(e *row) int64 { return int64(e.id) }) }},
		"monotonic clock": {func(e *row) { e.at = time.Now() }, func(by *Keys[row], _ []row) { by.Time(Up, func(e *row) time.Time { return e.at }) }},
		"final zero":      {func(e *row) { e.name += "\x00" }, func(by *Keys[row], _ []row) { by.String(Up, name) }},
		"panic":           {func(e *row) { e.id = -1 }, func(by *Keys[row], rows []row) { by.String(Up, func(e *row) string { return rows[e.id].name }) }},
		"another slice":   {func(*row) {}, func(by *Keys[row], rows []row) { by.Over(slices.Clone(rows)); by.String(Up, name) }},
		"its own rows":    {func(*row) {}, func(by *Keys[row], rows []row) { by.Beside(rows[len(rows)-1:]); by.String(Up, name) }},
	} {
		rows := randomRows(rand.New(rand.NewPCG(3, 4)), 2*partRows, 100)
		c.spoil(&rows[len(rows)-1])
		before := slices.Clone(rows)
		if arrange(rows, func(int, int) bool { return true }, func(by *Keys[row]) { c.keys(by, rows) }, stable) || !sameOrder(rows, before) {
			t.Errorf("%s: the rows were moved", what)
		}
	}
}

func TestKeysKeepToTheBudget(t *testing.T) {
	defer settings.Override(func(s *settings.Settings) { s.Memory = 64 << 20 })()
	if plain := []key{{}}; !hasRoom(1<<21, 8, plain) || hasRoom(1<<22, 8, plain) || hasRoom(1<<21, 8, []key{{manner: Kept}}) {
		t.Error("the keys may take more or less than half of the budget")
	}
}

func checkBasic[E cmp.Ordered](t *testing.T, rows []row, of func(row) E) {
	want := make([]E, len(rows))
	for i, r := range rows {
		want[i] = of(r)
	}
	got := Sorted(slices.Values(want))
	if slices.Sort(want); fmt.Sprint(got) != fmt.Sprint(want) { // Printing tells the zeros apart.
		t.Errorf("%T differs from the library", want)
	}
}

func TestBasicTypes(t *testing.T) {
	type label string
	rows := randomRows(rand.New(rand.NewPCG(5, 6)), 3000, 1000)
	checkBasic(t, rows, func(r row) label { return label(r.name) })
	checkBasic(t, rows, func(r row) float64 { return r.score })
	checkBasic(t, rows, func(r row) int { return int(r.count) })
	checkBasic(t, rows, func(r row) time.Duration { return time.Duration(r.count) })
	checkBasic(t, rows, func(r row) uint64 { return uint64(r.count) })
	checkBasic(t, rows, func(r row) int32 { return int32(r.count) })
	checkBasic(t, rows, func(r row) uint32 { return uint32(r.count) })
	checkBasic(t, rows, func(r row) int8 { return int8(r.count) })
}

func BenchmarkSortFunc(b *testing.B) {
	for _, n := range []int{leastRows, 1 << 20} {
		for _, values := range []int{8, n} {
			rows := randomRows(rand.New(rand.NewPCG(7, 8)), n, values)
			work := slices.Clone(rows)
			for i, order := range orders {
				for _, name := range []string{"slices", "sorts"} {
					b.Run(fmt.Sprintf("rows=%d/values=%d/order=%d/%s", n, values, i, name), func(b *testing.B) {
						for b.Loop() {
							if copy(work, rows); name == "slices" {
								slices.SortFunc(work, order.compare)
							} else {
								SortFunc(work, order.compare, order.keys)
							}
						}
					})
				}
			}
		}
	}
}
