package random

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/makeparallel/makeparallel/internal/inputs"
)

// A Format is a way to store rows of a name, an int, a float and a note.
type Format string

// The formats. Gzip holds CSV.
const (
	CSV  Format = "csv"
	JSON Format = "json"
	Gzip Format = "gzip"
)

// Input returns a few hundred rows. If damaged, it has one kind of fault, or a few bytes changed at random.
func Input(f Format, seed uint64, damaged bool) []byte {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 2))}
	names := []string{"ka", "lo", "mi", "Ka", "kalo", "gün", "stone", "ber", "ravi", "tal on"}
	var data []byte
	for range 200 + g.IntN(200) {
		name, note := names[min(g.IntN(len(names)), g.IntN(len(names)))], g.pick(names...)
		for range g.IntN(3) {
			note += " " + g.pick(names...)
		}
		n, x := g.IntN(1000), strconv.FormatFloat(g.NormFloat64()*50, 'f', g.IntN(4), 64)
		switch g.IntN(150) {
		case 0:
			name = "rare"
		case 1:
			n = 777
		case 2:
			x = g.pick("-0", "0", "1e300", "1e-320")
		case 3:
			if damaged {
				n = -n
			}
		}
		switch {
		case f == JSON && g.chance(10):
			data = fmt.Appendf(data, "{\"name\":%q,\"x\":%s}\n", name, x)
		case f == JSON:
			data = fmt.Appendf(data, "{\"name\":%q,\"n\":%d,\"x\":%s,\"note\":%q}\n", name, n, x, note)
		case damaged && g.chance(2):
			data = fmt.Appendf(data, "%s,%d,%s,\"%s%s\"\n", name, n, g.pick(x, "NaN", "Inf", ""), note, g.pick(",", "\n", `""`))
		default:
			data = fmt.Appendf(data, "%s,%d,%s,%s\n", name, n, x, note)
		}
	}
	if damaged && g.chance(60) {
		damages := inputs.Damages(data)
		data = damages[g.IntN(len(damages))].Data
	} else if damaged {
		for range 1 + g.IntN(12) {
			at := g.IntN(len(data))
			data = slices.Replace(data, at, at+g.IntN(2), []byte(g.pick("", "\n", "\r", ",", `"`, " ", "#", "x", "-", "9", "\xff", "}"))...)
		}
	}
	if f != Gzip {
		return data
	}
	forms := inputs.GzipDamages(data)
	if damaged {
		return forms[g.IntN(len(forms)-1)].Data
	}
	return forms[0].Data
}
