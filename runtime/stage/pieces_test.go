package stage

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/source"
)

func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

func TestHashIgnoresWhereAStringLies(t *testing.T) {
	memory := bytes.Repeat([]byte{0xff}, 2*4096+100)
	seen := map[uint64]bool{}
	for n := range 50 {
		text := strings.Repeat("\x00", n)
		want := HashString(7, text)
		if seen[want] || want == HashString(8, text) {
			t.Errorf("%d zero bytes: the hash ignores the length or the chain", n)
		}
		seen[want] = true
		text = strings.Repeat("abcdefg", 8)[:n]
		want = HashString(7, text)
		for at := range 2 * 4096 {
			copy(memory[at:], text)
			if HashString(7, view(memory[at:at+n])) != want {
				t.Fatalf("%q hashes differently at offset %d", text, at)
			}
		}
	}
}

func TestHashesSpread(t *testing.T) {
	for name, hash := range map[string]func(int) uint64{
		"int":     func(i int) uint64 { return HashInt(0, uint64(i)) },
		"shifted": func(i int) uint64 { return HashInt(0, uint64(i)<<40) },
		"pair":    func(i int) uint64 { return HashInt(HashInt(0, uint64(i/256)), uint64(i%256)) },
		"short":   func(i int) uint64 { return HashString(0, strconv.Itoa(i)) },
		"long":    func(i int) uint64 { return HashString(0, "/a/long/common/"+strconv.Itoa(i)+"/and/a/common/tail") },
		"any":     func(i int) uint64 { return HashOf(0, [2]int{i, 1}) },
	} {
		var lanes, cells [256]int
		for i := range 1 << 16 {
			lanes[hash(i)>>56]++
			cells[uint8(hash(i))]++
		}
		if most := max(slices.Max(lanes[:]), slices.Max(cells[:])); most > 400 {
			t.Errorf("%s: %d keys in one bucket, where the mean is 256", name, most)
		}
	}
	if HashOf(0, 0.0) != HashOf(0, math.Copysign(0, -1)) {
		t.Error("equal floats hash differently")
	}
}

func TestSlots(t *testing.T) {
	var slots Slots[int, int]
	for _, round := range []struct{ keys, hashes int }{{100_000, 1 << 30}, {3, 1}, {5000, 1 << 30}, {300, 7}, {5000, 1 << 30}} {
		for pass := range 2 {
			for key := range round.keys {
				slot, fresh := slots.ready().Find(uint32(HashInt(0, uint64(key%round.hashes))), key)
				if fresh != (pass == 0) {
					t.Fatalf("%v: key %d is fresh=%v in pass %d", round, key, fresh, pass)
				}
				*slot += key
			}
		}
		stored := 0
		slots.flush(func(key int, slot *int) {
			if *slot == 2*key {
				stored++
			}
		})
		if stored != round.keys {
			t.Errorf("%v: %d slots stored rightly", round, stored)
		}
	}
}

// With one hash for all, only the comparison of keys tells them apart.
func TestStringKeysAreComparedWhole(t *testing.T) {
	var slots Slots[string, int]
	slots.clone = strings.Clone
	for pass := range 2 {
		for n := range 20 {
			for differs := range n + 1 {
				memory := bytes.Repeat([]byte{byte(pass)}, 40) // the bytes after the key vary
				copy(memory, strings.Repeat("a", n))
				memory[differs]++
				if _, fresh := slots.ready().Find(5, view(memory[:n])); fresh != (pass == 0) {
					t.Fatalf("%q is fresh=%v in pass %d", memory[:n], fresh, pass)
				}
			}
		}
	}
}

func TestManyKeys(t *testing.T) {
	with(t, func(s *settings.Settings) { s.Workers, s.Chunk = 2, 1000 })
	records := make([]record, 60_000)
	for i := range records {
		records[i] = record{key: strconv.Itoa(i * 7 % 25_000), value: float64(i), items: 1}
	}
	s := newScript(&tape{records: records}, false, -1).start(Loop{Name: freshName()})
	s.loop(func() {})
	s.check(t)
}

func TestExtendGrowsLikeAppend(t *testing.T) {
	got, want := make([]int16, 0, 40), make([]int16, 0, 40)
	run, growth := new(Run), new(Growth[int16])
	for n := range 300 {
		more := slices.Repeat([]int16{int16(n)}, n*n%101)
		older := got[:cap(got)]
		if n%7 == 0 {
			run.commits++
		}
		got = growth.Extend(run, got, more)
		if n%7 == 0 && len(got) > len(older) && &got[0] == &older[0] {
			t.Fatalf("step %d: the slice outgrew its array, but still shares it with a copy from before the commit", n)
		}
		for range more {
			want = append(want, int16(n))
		}
		if cap(got) != cap(want) || !slices.Equal(got, want) {
			t.Fatalf("step %d: length %d and capacity %d, want %d and %d", n, len(got), cap(got), len(want), cap(want))
		}
	}
}

// A generous owner grants whatever is asked.
type generous struct{ source.Owner }

func (generous) Reserve(held, _ int) int { return held }

func TestListsAndTextsStayApart(t *testing.T) {
	var (
		arena Arena[int]
		out   Batch
		part  source.Part
	)
	committer := arena.Attach(source.Setup{})
	for range 2 { // the second round reuses the memory
		part = committer.Part(part)
		source.Open(&out, generous{}, []source.Part{part})
		var got, want [3][]int
		var texts [][]byte
		for i := range 1000 {
			list := i * i / 7 % 3
			item := Push(&out, &arena, &got[list])
			*item += i
			want[list] = append(want[list], i)
			texts = append(texts, out.Keep(append(out.Buffer(), strings.Repeat(strconv.Itoa(i), i)...)))
		}
		for list := range got {
			if !slices.Equal(got[list], want[list]) {
				t.Fatalf("list %d is %v, want %v", list, got[list], want[list])
			}
		}
		for i, text := range texts {
			if string(text) != strings.Repeat(strconv.Itoa(i), i) {
				t.Fatalf("text %d is %q", i, text)
			}
		}
	}
}
