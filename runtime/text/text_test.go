package text

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// cells is shared between checks, so that anything left by one row would show in the next.
var cells Cells

func checkCells(t *testing.T, s string, need int, want []string) {
	t.Helper()
	if cells.Len() != len(want) {
		t.Fatalf("%q, need %d: %d cells, want %d", s, need, cells.Len(), len(want))
	}
	for i, cell := range want {
		if got := cells.At(i); got != cell {
			t.Fatalf("%q, need %d: cell %d is %q, want %q", s, need, i, got, cell)
		}
	}
	if got := cells.View(); !slices.Equal(got, want) {
		t.Fatalf("%q, need %d: view is %q, want %q", s, need, got, want)
	}
	for _, i := range []int{-1, len(want)} {
		func() {
			defer func() { _ = recover() }()
			t.Errorf("%q: cell %d is %q, want a panic", s, i, cells.At(i))
		}()
	}
}

func check(t *testing.T, s, sep string, need int) {
	t.Helper()
	cells.Split(s, sep, need)
	checkCells(t, s, need, strings.Split(s, sep))
	cells.Fields(s)
	checkCells(t, s, need, strings.Fields(s))

	before, after, found := Cut(s, sep)
	if b, a, f := strings.Cut(s, sep); before != b || after != a || found != f {
		t.Fatalf("Cut(%q, %q) = %q, %q, %v", s, sep, before, after, found)
	}
	if got := TrimSpace(s); got != strings.TrimSpace(s) {
		t.Fatalf("TrimSpace(%q) = %q", s, got)
	}
	if got := ToLower(s); got != strings.ToLower(s) {
		t.Fatalf("ToLower(%q) = %q", s, got)
	}
	if c, ok := CutsetOf(sep); ok && (c.Trim(s, sep) != strings.Trim(s, sep) || c.TrimLeft(s, sep) != strings.TrimLeft(s, sep) || c.TrimRight(s, sep) != strings.TrimRight(s, sep)) {
		t.Fatalf("Trim(%q, %q) = %q", s, sep, c.Trim(s, sep))
	}
	for at := range len(s) {
		if got, want := matches(s, at, ','), portableMatches(s, at, ','); got != want {
			t.Fatalf("matches(%q, %d) = %b, portably %b", s, at, got, want)
		}
		letters, wide := nonSpaces(s, at)
		if l, w := portableNonSpaces(s, at); letters != l || wide != w {
			t.Fatalf("nonSpaces(%q, %d) = %b, %b, portably %b, %b", s, at, letters, wide, l, w)
		}
	}
}

func FuzzText(f *testing.F) {
	f.Add("", ",", -1)
	f.Add("a,b,,c", ",", 2)
	f.Add("héllo\u00a0Wide\u0085world ", "", 0)
	f.Add(strings.Repeat("x", 64)+" "+strings.Repeat("y", 127), "xx", 1)
	f.Fuzz(func(t *testing.T, s, sep string, need int) {
		check(t, (s + sep + "A ")[:len(s)], sep, need)
	})
}

func TestRandomRows(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	alphabets := []string{"a,", "ab ,\t\r\b\x0e", strings.Repeat("a", 60) + ", ", "@AZ[az`{,", "a ,\xc2\x85\x89\x00"}
	for range 10000 {
		alphabet := alphabets[rng.IntN(len(alphabets))]
		b := make([]byte, 220)
		for i := range b {
			b[i] = alphabet[rng.IntN(len(alphabet))]
		}
		n := []int{rng.IntN(20), rng.IntN(200), 64, 128}[rng.IntN(4)]
		check(t, string(b)[:n], []string{",", ",", " ", "a,"}[rng.IntN(4)], rng.IntN(22)-1)
	}
}

func TestEveryPairOfBytes(t *testing.T) {
	for i := range 1 << 16 {
		pair := string([]byte{byte(i >> 8), byte(i)})
		for _, s := range []string{pair, "É" + pair + "z"} {
			if got := ToLower(s); got != strings.ToLower(s) {
				t.Fatalf("ToLower(%q) = %q", s, got)
			}
		}
		cutset := "." + pair[:1]
		if c, ok := CutsetOf(cutset); ok != (i < 0x8000) || ok && c.Trim(pair[1:], cutset) != strings.Trim(pair[1:], cutset) {
			t.Fatalf("Trim(%q, %q) = %q, %v", pair[1:], cutset, c.Trim(pair[1:], cutset), ok)
		}
	}
}

func TestNoAllocation(t *testing.T) {
	row := strings.Repeat("one two,", 30)
	if n := testing.AllocsPerRun(10, func() {
		cells.Split(row, ",", 3)
		cells.View()
		cells.Fields(row)
	}); n != 0 {
		t.Errorf("%v allocations per row", n)
	}
}

func BenchmarkSplit(b *testing.B) {
	const row = "08/01/2016 00:00:09,400007,3,.0106,65,4,.0344,71,0,0,,,,,,,,,,,,,,,,"
	b.Run("cells", func(b *testing.B) {
		for b.Loop() {
			cells.Split(row, ",", 7)
		}
	})
	b.Run("strings", func(b *testing.B) {
		for b.Loop() {
			strings.Split(row, ",")
		}
	})
}
