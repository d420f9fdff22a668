package number

import (
	"bytes"
	"go/constant"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/makeparallel/makeparallel/internal/testing/goroot"
)

func sameSpelling(t *testing.T, x float64, format byte, places, room int) {
	t.Helper()
	for _, size := range []int{32, 64} {
		got, want := AppendFloat(make([]byte, 1, 1+room), x, format, places, size), strconv.AppendFloat(make([]byte, 1, 1+room), x, format, places, size)
		if FormatFloat(x, format, places, size) != string(want[1:]) || len(got) != len(want) || !bytes.Equal(got[:cap(got)], want[:cap(want)]) {
			t.Fatalf("%b as %c, %d, %d: got %s, want %s", x, format, places, size, FormatFloat(x, format, places, size), want[1:])
		}
	}
}

func TestRandomFixedFloats(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 40000 {
		places := r.IntN(23) - 1
		tie := math.Ldexp(float64(2*r.Int64N(1<<r.IntN(53))+1), -places-1)
		for _, x := range []float64{
			math.Ldexp(r.NormFloat64(), r.IntN(150)-85), (float64(r.IntN(1e5)) + 0.5) / math.Pow10(places),
			tie, -math.Nextafter(tie, 0), math.Nextafter(tie, math.Inf(1)),
		} {
			sameSpelling(t, x, 'f', places, r.IntN(30))
		}
	}
}

func FuzzFixedFloats(f *testing.F) {
	for _, x := range []float64{0, math.Copysign(0, -1), 5e-324, 0.5, 2.675, 1 << 52, math.Inf(-1), math.NaN()} {
		f.Add(math.Float64bits(x), uint8(0), int8(2), uint8(20))
	}
	f.Fuzz(func(t *testing.T, raw uint64, format uint8, places int8, room uint8) {
		sameSpelling(t, math.Float64frombits(raw), "fffeg"[format%5], int(places)%24, int(room))
	})
}

func TestLibrarysFixedFloats(t *testing.T) {
	for _, v := range slices.Concat(goroot.Rows(t, "internal/strconv/ftoa_test.go")...) {
		if v.Kind() != constant.String {
			x, _ := constant.Float64Val(v)
			for places := range 22 {
				sameSpelling(t, x, 'f', places, 40)
			}
		}
	}
}

func BenchmarkFormatFloat(b *testing.B) {
	for name, format := range map[string]func(float64, byte, int, int) string{"library": strconv.FormatFloat, "fixed": FormatFloat} {
		b.Run(name, func(b *testing.B) {
			for x := 0.0; b.Loop(); x += 0.37 {
				format(x, 'f', 2, 64)
			}
		})
	}
}
