package specialise_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/makeparallel/makeparallel/internal/testing/oracle"
)

var seed = flag.Uint64("seed", 1, "the seed of the random prints and scans")

const randomPrelude = `package main
import ("bufio"; "fmt"; "os"; "strconv"; "strings")
type (id int16; share float32; label string; flag bool; level int)
func (l level) String() string { return "L" + strconv.Itoa(int(l)) }
func (i id) Twice() id { return 2 * i }
func main() {
	in, out := bufio.NewScanner(os.Stdin), bufio.NewWriter(os.Stdout)
	defer out.Flush()
	var kept []byte
	for in.Scan() {
		s := in.Text()
		cell, _, _ := strings.Cut(s, " ")
		n, _ := strconv.ParseInt(cell, 0, 64)
		x, _ := strconv.ParseFloat(cell, 64)
		var v struct{ i int; i8 int8; u32 uint32; r rune; f float64; f32 float32; s string; b bool; l level }
`

// The runtime's fuzz targets hold each verb against the library. This holds the code that puts them together.
func TestRandomPrintsAndScans(t *testing.T) {
	r := rand.New(rand.NewPCG(*seed, 1))
	pick := func(words string) string { list := strings.Split(words, "|"); return list[r.IntN(len(list))] }
	printed := [][2]string{
		{"n|int(n)|uint8(n)|uint64(n)|rune(n)|uintptr(n)|id(n)|-7|'é'|n + 1<<len(cell)|level(n)", "d|d|v|5d|-4d|+d|03x|X|c|b|s"},
		{"x|float32(x)|share(x)|1.5|x * 0.1", "f|.2f|8.1f|+.0f|08.3f|v|g|.3e|d"},
		{`s|cell|label(cell)|"\x00é"`, "s|v|q|-8s|6.2s|x|d"},
		{"[]byte(cell)|[2]byte{1, byte(n)}|[]uint8(nil)", "s|x|q|v"},
		{"n > 0|flag(x < 1)|true", "t|v|6v"},
	}
	scanned := [][2]string{{"i|i8|u32|r", "d|d|v|2d"}, {"f|f32", "f|v|g"}, {"s", "s|v"}, {"i|f|b|l", "v"}}
	const calls = 120
	source := randomPrelude
	for i := range calls {
		kinds, prefix, between := printed, "", "| |,|%%|é\\n"
		if i%4 == 0 {
			kinds, prefix, between = scanned, "&v.", "| | | |-"
		}
		format, operands := "", ""
		for j := range 1 + r.IntN(3) {
			if j > 0 {
				format += pick(between)
			}
			kind := kinds[r.IntN(len(kinds))]
			format, operands = format+"%"+pick(kind[1]), operands+prefix+pick(kind[0])+", "
		}
		suffix := pick("f|f|f||ln")
		if suffix == "f" {
			operands = `"` + format + pick(`||\n`) + `", ` + operands
		}
		form := pick("out.WriteString(fmt.Sprint%s(%s))|fmt.Print%s(%s)|fmt.Fprint%s(out, %s)|kept = fmt.Append%s(kept[:len(kept)%%5], %s); fmt.Println(string(kept), cap(kept))")
		if i%4 == 0 {
			form = "fmt.Println(fmt.Sscan%s(s, %s)); fmt.Println(v)"
		}
		source += fmt.Sprintf(form, suffix, operands) + "\n"
	}
	pair, err := oracle.Compile(&oracle.Script{Name: "random", Source: source + "}\n}\n", Stdin: true})
	if err != nil {
		t.Fatal(err)
	}
	if len(pair.Plan.Specialised) < calls/2 {
		t.Fatalf("too few calls are specialised:\n%s", pair.Plan.Text())
	}
	build, err := oracle.BuildAll(t.TempDir(), oracle.Machine{Name: "host"}, []*oracle.Pair{pair})
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	for range 200 {
		for range r.IntN(5) {
			text.WriteString(pick("0|1|7|42|-3|+8|300|017|0x1f|70000|-9223372036854775808|2.675|-0.0|1e21|NaN|-Inf|gün|\xff") + pick(" | | | |  |-|"))
		}
		text.WriteString("\n")
	}
	input := filepath.Join(t.TempDir(), "input")
	if err := os.WriteFile(input, []byte(text.String()), 0o666); err != nil {
		t.Fatal(err)
	}
	if err := build.Compare(pair, oracle.Trial{Input: input, Settings: []string{"", "WORKERS=3 CHUNK=700"}}); err != nil {
		t.Fatalf("seed %d: %v", *seed, err)
	}
}
