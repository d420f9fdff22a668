package number

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"testing"
	"unsafe"
)

var samples = []string{
	"", "-", ".", "-.", "+1", "0", "-0", "0.", "0..", "0.x", "-0.0", ".5", "5.", "-12.3", ".0106", "400007", "1.23456",
	"1.2.3", "--1", "1-", "1e5", "1_0", "0x10", "NaN", "inf", " 1", "1 ", "12345678", "-1234567", "123456789",
	"127", "128", "-128", "-129", "255", "256", "2147483648", "-2147483648", "9007199254740993", "9007199254740992.5",
	"9223372036854775807", "9223372036854775808", "-9223372036854775808", "9999999999999999999",
	"18446744073709551615", "18446744073709551616", "0.1234567890123456789", "0.00000000000000000001",
	"16777217", "1\xff2", "\xba1", "1.\xc6", "/", ":", "000000000000000000000001",
}

func checkParse(t *testing.T, s string) {
	t.Helper()
	same := func(name string, size int, got, want uint64, gotErr, wantErr error) {
		t.Helper()
		if got != want || !reflect.DeepEqual(gotErr, wantErr) {
			t.Fatalf("%s(%q, size %d) = %#x, %v; want %#x, %v", name, s, size, got, gotErr, want, wantErr)
		}
	}
	a, aErr := Atoi(s)
	b, bErr := strconv.Atoi(s)
	same("Atoi", 0, uint64(a), uint64(b), aErr, bErr)
	for _, size := range []int{0, 1, 8, 32, 64, 65} {
		f, fErr := ParseFloat(s, size)
		g, gErr := strconv.ParseFloat(s, size)
		same("ParseFloat", size, math.Float64bits(f), math.Float64bits(g), fErr, gErr)
		for _, base := range []int{0, 10} {
			i, iErr := ParseInt(s, base, size)
			j, jErr := strconv.ParseInt(s, base, size)
			same("ParseInt", size, uint64(i), uint64(j), iErr, jErr)
			u, uErr := ParseUint(s, base, size)
			v, vErr := strconv.ParseUint(s, base, size)
			same("ParseUint", size, u, v, uErr, vErr)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, s := range samples {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		checkParse(t, (s + "7.7")[:len(s)])
	})
}

func TestRandomDecimals(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 30000 {
		b := make([]byte, 1+rng.IntN(22))
		for i := range b {
			b[i] = byte('0' + rng.IntN(10))
		}
		if rng.IntN(4) > 0 {
			b[rng.IntN(len(b))] = '.'
		}
		if rng.IntN(3) == 0 {
			b[0] = "-0"[rng.IntN(2)]
		}
		if rng.IntN(10) == 0 {
			b[rng.IntN(len(b))] = byte(rng.IntN(256))
		}
		checkParse(t, string(b))
	}
}

// Ties between two floats are where a wrong remainder would show.
func TestHalfwayCases(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		n := 1<<52 + rng.Uint64N(1<<52)
		for _, s := range []string{fmt.Sprint(n, ".5"), fmt.Sprint(n, ".501"), fmt.Sprint(n, ".499"), fmt.Sprint(2*n + 1)} {
			checkParse(t, s)
		}
	}
}

func TestAcrossPageEnds(t *testing.T) {
	buffer := slices.Repeat([]byte{'7'}, 3*4096)
	end := 2*4096 - int(uintptr(unsafe.Pointer(&buffer[0]))%4096)
	for _, s := range samples {
		for start := end - 24; start <= end; start++ {
			copy(buffer[start:], s)
			checkParse(t, unsafe.String(&buffer[start], len(s)))
		}
	}
}

func checkSort(t *testing.T, keys []uint64) {
	t.Helper()
	floats, ints := make([]float64, len(keys)), make([]int64, len(keys))
	for i, k := range keys {
		floats[i], ints[i] = math.Float64frombits(k), int64(k)
	}
	wantFloats, wantInts := slices.Clone(floats), slices.Clone(ints)
	slices.Sort(wantFloats)
	slices.Sort(wantInts)
	SortFloat64s(floats)
	SortInts(ints)
	if !slices.EqualFunc(floats, wantFloats, func(a, b float64) bool { return math.Float64bits(a) == math.Float64bits(b) }) {
		t.Errorf("SortFloat64s differs from slices.Sort on %d values", len(keys))
	}
	if !slices.Equal(ints, wantInts) {
		t.Errorf("SortInts differs from slices.Sort on %d values", len(keys))
	}
}

func TestSort(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for name, draw := range map[string]func() uint64{
		"any bits":   rng.Uint64,
		"normal":     func() uint64 { return math.Float64bits(rng.NormFloat64()) },
		"few":        func() uint64 { return math.Float64bits(float64(rng.IntN(300)) / 1e4) },
		"two":        func() uint64 { return rng.Uint64N(2) * math.Float64bits(3) },
		"tiny":       func() uint64 { return rng.Uint64N(3) },
		"both zeros": func() uint64 { return rng.Uint64N(2)<<63 | rng.Uint64N(2) },
		"extremes":   func() uint64 { return 1<<63 - rng.Uint64N(2) },
		"greatest":   func() uint64 { return 1<<63 - 1 },
		"scales":     func() uint64 { return rng.Uint64() >> (2 + rng.IntN(62)) },
	} {
		t.Run(name, func(t *testing.T) {
			for _, n := range []int{0, 1, minRadix, 100, 5000, 1<<18 + 1000} {
				keys := make([]uint64, n)
				for i := range keys {
					keys[i] = draw()
				}
				checkSort(t, keys)
			}
		})
	}
}

func FuzzSort(f *testing.F) {
	f.Add([]byte("a few words to be read as numbers of eight bytes each, at every offset in turn"))
	f.Fuzz(func(t *testing.T, data []byte) {
		var keys []uint64
		for ; len(data) >= 8; data = data[1:] {
			keys = append(keys, binary.LittleEndian.Uint64(data))
		}
		checkSort(t, keys)
	})
}

func BenchmarkParseFloat(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, places := range []int{1, -1} {
		fields := make([]string, 1<<16)
		for i := range fields {
			fields[i] = strconv.FormatFloat(rng.NormFloat64()*20, 'f', places, 64)
		}
		for name, parse := range map[string]func(string, int) (float64, error){"number": ParseFloat, "strconv": strconv.ParseFloat} {
			b.Run(fmt.Sprintf("places=%d/%s", places, name), func(b *testing.B) {
				for i := range b.N {
					if _, err := parse(fields[i&(1<<16-1)], 64); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

func BenchmarkSortFloat64s(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, places := range []float64{4, 15} {
		xs := make([]float64, 20000)
		for i := range xs {
			xs[i] = math.Round(rng.ExpFloat64()*0.06*math.Pow(10, places)) / math.Pow(10, places)
		}
		for name, sort := range map[string]func([]float64){"number": SortFloat64s[[]float64], "slices": slices.Sort[[]float64]} {
			b.Run(fmt.Sprintf("places=%v/%s", places, name), func(b *testing.B) {
				work := slices.Clone(xs)
				for b.Loop() {
					copy(work, xs)
					sort(work)
				}
			})
		}
	}
}

func TestOnlyNearlyOrderedValuesGoToTheLibrary(t *testing.T) {
	for _, c := range []struct {
		xs   []int
		want bool
	}{
		{[]int{1, 2, 2, 3, 5, 8, 13, 21, 4}, true},
		{[]int{9, 8, 8, 7, 6, 5, 4, 3, 2}, true},
		{[]int{2, 1, 4, 3, 6, 5, 8, 7, 10, 9}, false},
	} {
		if got := isNearlyInOrder(c.xs); got != c.want {
			t.Errorf("%v: %v, want %v", c.xs, got, c.want)
		}
	}
}
