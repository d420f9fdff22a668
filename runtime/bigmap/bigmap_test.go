package bigmap

import (
	"fmt"
	"hash/maphash"
	"maps"
	"math/rand/v2"
	"reflect"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/makeparallel/makeparallel/runtime/internal/heap"
	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/stage"
)

var seed = maphash.MakeSeed()

func hashOf[K comparable](key K) uint64 { return maphash.Comparable(seed, key) }

func withBudget(t *testing.T, memory int64) {
	folder := t.TempDir()
	t.Cleanup(settings.Override(func(s *settings.Settings) { s.Memory, s.Scratch = memory, folder }))
}

func adopt[K comparable, V any](t *testing.T, m map[K]V, hash func(K) uint64) bool {
	if !imitate.Allowed {
		t.Skip("no map is adopted on this version of Go")
	}
	var f Filler[K, V]
	f.Init(m, hash)
	return f.Adopt(4)
}

// A trial does the same to a large map and to an ordinary one.
type trial[K comparable, V any] struct {
	*testing.T
	*rand.Rand
	m, model map[K]V
	key      func(n int) K
	value    func(n int) V
	hash     func(K) uint64
	commit   func([]stage.Entry[K, V], int) // nil unless rows are postponed
	deleted  []map[K]bool                   // during each range that is under way
}

func (x *trial[K, V]) check(key K, got V, present bool) {
	if want, ok := x.model[key]; ok != present || !reflect.DeepEqual(got, want) {
		x.Fatalf("key %v has %v, %v; want %v, %v", key, got, present, want, ok)
	}
}

func (x *trial[K, V]) step() {
	key := x.key(x.IntN(600))
	switch n := x.IntN(4000); {
	case n < 2000:
		value := x.value(x.IntN(50))
		Of(x.m).Set(key, value)
		x.model[key] = value
	case n < 2600:
		Of(x.m).Delete(key)
		x.forget(key)
	case n < 2608 && len(x.deleted) < 2:
		x.rangeAndChange()
	case n == 2608 && len(x.deleted) > 0:
		for _, deleted := range x.deleted {
			for key := range x.model {
				deleted[key] = true
			}
		}
		Of(x.m).Clear()
		clear(x.model)
		adopt(x.T, x.m, x.hash)
	case n < 2700 && x.commit != nil:
		x.fill(20)
	default:
		got, ok := Of(x.m).Lookup(key)
		x.check(key, got, ok)
	}
	x.checkLen()
}

func (x *trial[K, V]) checkLen() {
	if got := Of(x.m).Len(); got != len(x.model) {
		x.Fatalf("%d keys, want %d", got, len(x.model))
	}
}

// fill commits rows as a stage would. A row sets its key's value, or deletes the key if it has that value already.
func (x *trial[K, V]) fill(rows int) {
	var lanes [4][]stage.Entry[K, V]
	for range rows {
		key, value := x.key(x.IntN(600)), x.value(x.IntN(3))
		if old, ok := x.model[key]; ok && reflect.DeepEqual(old, value) {
			x.forget(key)
		} else {
			x.model[key] = value
		}
		lane := x.hash(key) >> 56 % 4
		lanes[lane] = append(lanes[lane], stage.Entry[K, V]{Key: key, Value: value, Hash: uint32(x.hash(key))})
	}
	for lane, rows := range lanes {
		x.commit(rows, lane)
	}
}

func (x *trial[K, V]) forget(key K) {
	delete(x.model, key)
	for _, deleted := range x.deleted {
		deleted[key] = true
	}
}

func postponing[K comparable, V any](t *testing.T, seed uint64, key func(int) K, value func(int) V) *trial[K, V] {
	withBudget(t, 1)
	x := &trial[K, V]{T: t, Rand: rand.New(rand.NewPCG(seed, 2)), m: map[K]V{}, model: map[K]V{}, key: key, value: value, hash: hashOf[K]}
	adopt(t, x.m, x.hash)
	var f Filler[K, V]
	f.Init(x.m, x.hash)
	commit := Postpone(&f, func(rows []stage.Entry[K, V], c *Cursor[K, V]) {
		for _, row := range rows {
			old, ok := c.Load(row.Hash, row.Key)
			c.Store(row.Value, !ok || !reflect.DeepEqual(old, row.Value))
		}
	})
	x.commit = func(rows []stage.Entry[K, V], lane int) {
		if f.Adopt(4) {
			commit(rows, lane)
			return
		}
		for _, row := range rows { // The map has been cleared during a range over it.
			if old, ok := x.m[row.Key]; ok && reflect.DeepEqual(old, row.Value) {
				delete(x.m, row.Key)
			} else {
				x.m[row.Key] = row.Value
			}
		}
	}
	return x
}

func TestPostponedRowsAreAsGoodAsCommitted(t *testing.T) {
	for seed := range uint64(6) {
		x := postponing(t, seed, strconv.Itoa, func(n int) string { return strings.Repeat("value", n*n*40) })
		for range seed + 1 {
			x.fill(500)
			x.checkLen()
		}
		x.rangeAndChange()
		x.fill(500)
		if !maps.Equal(Whole(x.m), x.model) {
			t.Fatalf("seed %d: the collected map differs", seed)
		}
	}
}

func TestPostponedRowsTakeNoMemoryUntilAKeyIsChanged(t *testing.T) {
	x := postponing(t, 0, func(n int) int { return n }, func(n int) int { return n })
	x.fill(5000)
	opened := func() (n int) {
		for i := range 4 {
			for j := range Of(x.m).table().cursors[i].overflow.groups {
				if Of(x.m).table().cursors[i].overflow.groups[j].open.Load() != nil {
					n++
				}
			}
		}
		return n
	}
	if x.checkLen(); !maps.Equal(maps.Collect(All(x.m)), x.model) || opened() != 0 || Of(x.m).table().held() > 1<<10 {
		t.Fatalf("after a range, %d groups are open and %d bytes are held", opened(), Of(x.m).table().held())
	}
	for key := range 600 {
		if got, ok := Of(x.m).table().lookup(&key, nil, 0); opened() != 0 {
			t.Fatal("a look-up opens a group")
		} else {
			x.check(key, got, ok)
		}
	}
	if Of(x.m).Set(7, 7); opened() != 1 {
		t.Errorf("one change opens %d groups", opened())
	}
}

// rangeAndChange holds a range to the language's rule: each entry that is never deleted comes once, with its value of the moment.
func (x *trial[K, V]) rangeAndChange() {
	before, seen, deleted := maps.Clone(x.model), map[K]bool{}, map[K]bool{}
	x.deleted = append(x.deleted, deleted)
	for key, value := range All(x.m) {
		if x.check(key, value, true); seen[key] && !deleted[key] {
			x.Fatalf("key %v comes twice", key)
		}
		seen[key] = true
		x.step()
	}
	x.deleted = x.deleted[:len(x.deleted)-1]
	for key := range before {
		if !seen[key] && !deleted[key] {
			x.Fatalf("key %v does not come", key)
		}
	}
}

func agree[K comparable, V any](t *testing.T, key func(int) K, value func(int) V) {
	colliding := func(key K) uint64 { return hashOf(key) & 0x03000000_fc000000 }
	for i, memory := range []int64{1 << 40, 1, 1} {
		t.Run(fmt.Sprintf("%T/%d", map[K]V{}, i), func(t *testing.T) {
			withBudget(t, memory)
			x := &trial[K, V]{T: t, Rand: rand.New(rand.NewPCG(uint64(i), 1)), m: map[K]V{key(1): value(1)}, key: key, value: value, hash: hashOf[K]}
			if x.model = maps.Clone(x.m); i == 2 {
				x.hash = colliding
			}
			if !adopt(t, x.m, x.hash) || len(x.m) != 0 {
				t.Fatal("the map is not adopted")
			}
			for range 4000 {
				x.step()
			}
			for key := range Keys(x.m) {
				Whole(x.m)
				x.check(key, x.m[key], true)
			}
			if !reflect.DeepEqual(x.m, x.model) || adopt(t, x.m, x.hash) {
				t.Fatal("the collected map differs, or is adopted again")
			}
		})
	}
}

type padded struct {
	flag bool
	n    int64
	name string
	_    int
	tags [2]string
}

func TestALargeMapIsLikeAnOrdinaryOne(t *testing.T) {
	text := func(n int) string { return strings.Repeat(strconv.Itoa(n), n%7*(n%11)) + strconv.Itoa(n)[1:] }
	record := func(n int) padded {
		return padded{flag: n%2 == 0, n: int64(n / 9), name: text(n % 5), tags: [2]string{text(n), ""}}
	}
	shared := strings.Repeat("shared", 20)
	agree(t, text, func(n int) float64 { return float64(n) })
	agree(t, func(n int) int32 { return int32(n) }, func(int) struct{} { return struct{}{} })
	agree(t, record, record)
	agree(t, func(n int) [2]uint8 { return [2]uint8{uint8(n), uint8(n >> 8)} }, func(n int) []int { return make([]int, n) })
	agree(t, func(n int) string { return strconv.Itoa(n) + strings.Repeat("k", n/599*70000) }, func(n int) string { return []string{text(n), shared}[n%2] })
}

func TestArithmetic(t *testing.T) {
	for _, large := range []bool{false, true} {
		m := map[string]uint8{"a": 250}
		if large {
			adopt(t, m, hashOf[string])
		}
		Numbers(m).Add("a", 10)
		Numbers(m).Subtract("b", 1)
		e := Of(m).Entry("a")
		e.Value <<= 2
		if e.Store(); !maps.Equal(Whole(m), map[string]uint8{"a": 16, "b": 255}) {
			t.Errorf("large is %v: got %v", large, m)
		}
	}
}

func TestAMapIsNotAdoptedDuringARangeOverIt(t *testing.T) {
	m := map[int]int{1: 1, 2: 2}
	for range Values(m) {
		if adopt(t, m, hashOf[int]) {
			t.Fatal("the rest of the range would be lost")
		}
	}
	if !adopt(t, m, hashOf[int]) {
		t.Fatal("it is not adopted afterwards")
	}
}

func TestALookUpAllocatesNothing(t *testing.T) {
	m, key := map[string]string{"key": "value"}, []byte("key")
	for range 2 {
		if n := testing.AllocsPerRun(10, func() { Of(m).Get(string(key)) }); n != 0 {
			t.Errorf("%v allocations", n)
		}
		adopt(t, m, hashOf[string])
	}
}

func (t *table[K, V]) held() (bytes int64) {
	for i := range t.parts {
		bytes += t.parts[i].held.Load()
	}
	return bytes
}

func TestDeadRecordsAreGivenUp(t *testing.T) {
	m := map[int]string{}
	adopt(t, m, hashOf[int])
	for i := range 100_000 {
		Of(m).Set(i%100, strconv.Itoa(i))
		Of(m).Set(1000+i, "")
		Of(m).Delete(1000 + i - 50)
		Of(m).table().uses.Store(0) // or it would become a Go map again
	}
	if held := Of(m).table().held(); held > 64<<10 {
		t.Errorf("150 entries take %d bytes", held)
	}
}

func TestASharedStringIsNotCopiedForEachEntry(t *testing.T) {
	m, path := map[int]string{}, strings.Repeat("folder/", 50)
	adopt(t, m, hashOf[int])
	for i := range 10_000 {
		Of(m).Set(i, path)
	}
	if held := Of(m).table().held(); held > 1<<20 {
		t.Errorf("10,000 entries take %d bytes", held)
	}
}

func TestPagesSpillAndHotOnesComeBack(t *testing.T) {
	withBudget(t, 1)
	const keys = 5000
	m, padding := map[string]int{}, strings.Repeat("x", 200)
	adopt(t, m, hashOf[string])
	for i := range keys {
		Of(m).Set(padding+strconv.Itoa(i), i)
	}
	probe := func(passes int) int64 {
		var readers sync.WaitGroup
		for range passes {
			readers.Go(func() {
				p := NewProbe(nil, m, new(int))
				for i := range keys {
					if got := p.Get(padding + strconv.Itoa(i)); got != i {
						t.Errorf("key %d has %d", i, got)
					}
				}
			})
		}
		readers.Wait()
		return Of(m).table().held()
	}
	if held := probe(2); held > keys*100 {
		t.Errorf("%d bytes are held after two passes", held)
	}
	if held := probe(readsOfRecord); held < keys*200 {
		t.Errorf("only %d bytes are held after many passes", held)
	}
}

func TestAMapThatIsGarbageTakesItsTableWithIt(t *testing.T) {
	m := map[int]int{}
	adopt(t, m, hashOf[int])
	for i := range 100_000 {
		Of(m).Set(i, i)
	}
	address, want := Of(m).address(), heap.Held()-Of(m).table().held()
	for tries := 0; nameOf(address) != nil || heap.Held() > want; tries++ {
		if runtime.GC(); tries == 1000 {
			t.Fatal("it is still held")
		}
		time.Sleep(time.Millisecond)
	}
}

func TestTakingOutAnyKeyDoesNotGoOverTheDeadAgain(t *testing.T) {
	m := map[int]int{}
	for i := range 5000 {
		m[i] = i
	}
	adopt(t, m, hashOf)
	table, taken := Of(m).table(), map[int]bool{}
	for round := 0; Of(m).Len() > 0; round++ {
		for key := range Keys(m) {
			p := &table.parts[table.lane(hashOf(key))]
			if i, _, _ := p.find(tagOf(uint32(hashOf(key))), bytesOf(&key), 1); place(p.first.Load()) != p.index[i].place() {
				t.Fatalf("the next range would not begin at key %d", key)
			}
			Of(m).Delete(key)
			taken[key] = true
			break
		}
		if round%3 == 0 && round < 6000 { // These reuse pages that ranges have left behind.
			Of(m).Set(-1-round, 0)
		} else if round > 7000 {
			t.Fatal("a range missed an entry")
		}
	}
	if len(taken) != 7000 {
		t.Errorf("took %d keys, want 7000", len(taken))
	}
}

func TestAScriptThatGoesOnUsingAMapGetsAGoMapIfThereIsRoom(t *testing.T) {
	for _, roomy := range []bool{true, false} {
		withBudget(t, map[bool]int64{true: 1 << 30, false: 1}[roomy])
		x := &trial[string, string]{T: t, m: map[string]string{}, model: map[string]string{}}
		var f Filler[string, string]
		f.Init(x.m, hashOf[string])
		keys := make([]string, 50)
		set := func(key, value string) { Of(x.m).Set(key, value); x.model[key] = value }
		read := func() {
			for i := range 2 * leastUses {
				got, ok := Of(x.m).Lookup(keys[i%len(keys)])
				if i < len(keys) || i >= 2*leastUses-len(keys) {
					x.check(keys[i%len(keys)], got, ok)
				}
			}
		}
		adopt(t, x.m, hashOf[string])
		for i := range keys {
			if keys[i] = strconv.Itoa(i); i > 0 {
				set(keys[i], "first")
			}
		}
		if read(); (Of(x.m).table().mirror.Load() != nil) != roomy {
			t.Errorf("room is %v, but not so a mirror", roomy)
		}
		f.Adopt(4) // A stage's write must show.
		c, _, _ := f.table.seek("1")
		c.Store("from a stage", true)
		x.model["1"] = "from a stage"
		read()
		turns := 0
		for key := range Keys(x.m) { // The first write hands the entries back, in the middle of the range.
			set(key, "second")
			turns++
		}
		if read(); turns != len(x.model) || (len(x.m) > 0) != roomy {
			t.Errorf("room is %v: %d turns, and the script's map has %d entries", roomy, turns, len(x.m))
		}
		f.Adopt(4)
		for i := range 2 * leastUses {
			set("1", keys[i%len(keys)])
		}
		if read(); (len(x.m) > 0) != roomy {
			t.Errorf("room is %v: after many writes the script's map has %d entries", roomy, len(x.m))
		}
	}
}

func TestAFillerWarnsItsStageBeforeRowsAreLogged(t *testing.T) {
	for _, c := range []struct {
		budget          int64
		postponed, want bool
	}{{1 << 40, true, false}, {1, false, false}, {1, true, true}} {
		withBudget(t, c.budget)
		m := map[int]int{1: 1}
		var f Filler[int, int]
		adopt(t, m, hashOf[int])
		f.Init(m, hashOf[int])
		if f.Adopt(4); c.postponed {
			Postpone(&f, func([]stage.Entry[int, int], *Cursor[int, int]) {})
		}
		if f.Postpones() != c.want {
			t.Errorf("%+v: got the opposite", c)
		}
	}
}
