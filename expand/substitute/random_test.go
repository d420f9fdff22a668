package substitute_test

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

var seed = flag.Uint64("seed", 1, "chooses the random script")

const randomPrelude = `package main

import ("bufio"; "fmt"; "maps"; "slices"; "strings")

var text = strings.Repeat("a\nbbb\ncc\ndddd\ne\n", 60)
var hash int

func lines() *bufio.Scanner { return bufio.NewScanner(strings.NewReader(text)) }
func mix(n int) { hash = hash*31 + n }
func bump(xs []int) { for i := range xs { xs[i] += i } }
func look(xs []int) { mix(cap(xs)); if xs == nil { mix(1) }; for _, x := range xs[:cap(xs)] { mix(x) } }

var _, _ = maps.Keys[map[int]int], slices.Max[[]int]
`

// A generator writes functions that pass slices and groups about at random, and fold all that they see into hash.
type generator struct {
	*rand.Rand
	id int
}

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) block(names []string, n, depth int, result bool) string {
	var b strings.Builder
	for range n {
		inner := "mix(2)"
		if depth > 0 {
			inner = g.block(names, 1+g.IntN(2), depth-1, result)
		}
		const pass = `for i, x := range $v { mix(i + x) }`
		choices := []string{
			`for in := lines(); in.Scan(); { $v = append($v, len(in.Text())+$n) }`,
			pass, pass, pass, `mix(len($v))`, `$v = $w`, `$v = $w`, `$v, $w = $w, $v`, `$v = append($v, $w...)`,
			`$v = append($v, $n)`, `$v = append($w, $n, 2)`, g.pick(`$v = nil`, `$v = make([]int, 0, 4000)`),
			g.pick(`bump($v)`, `look($v)`),
			`for i, x := range $v { if mix(x); i == 150 { $inner } }`,
			`for _, x := range $v { if x%2 == 0 && len($w) < 2000 { $w = append($w, x+1) } }`,
			g.pick(`if hash%2 == 0 { $inner }`, `for range 2 { $inner }`),
			g.pick(`func() { `+pass+` }()`, `defer func() { `+pass+` }()`, `{ c := $v; $inner; for _, x := range c { mix(x) } }`),
			`{ c := $v; $v = nil; f := func() { for _, x := range c { mix(x) } }; ` + g.pick(`f()`, `for _, x := range c { mix(x) }`, `bump(c)`) + `; f() }`,
			g.groups(),
		}
		if result {
			choices = append(choices, `if hash%3 == 0 { return $v }`)
		} else {
			choices = append(choices, `$v = helper$id($w)`, `helper$id($v)`)
		}
		b.WriteString(strings.NewReplacer("$v", g.pick(names...), "$w", g.pick(names...), "$inner", inner,
			"$n", fmt.Sprint(g.IntN(9)), "$id", fmt.Sprint(g.id)).Replace(g.pick(choices...)) + "\n")
	}
	return b.String()
}

func (g generator) groups() string {
	text := `{ m := map[int][]int{}; for _, x := range $v { m[x%3] = append(m[x%3], x) }; keys := slices.Sorted(maps.Keys(m)); mix(len(keys))`
	for range 1 + g.IntN(3) {
		text += "\n" + g.pick(`for _, k := range keys { look(m[k]) }`, `for _, k := range keys { bump(m[k]); look(m[k]) }`,
			`for _, xs := range m { bump(xs) }`, `keys = append(keys, 0)`, `m[1] = append(m[1], $n)`, `mix(len(m) + len(m[1]))`,
			`for _, k := range keys { $w = m[k] }`)
	}
	return text + " }"
}

func (g generator) functions() string {
	global := fmt.Sprint("g", g.id)
	own, helpers := []string{"a", "a", "a", "b"}, []string{"p", "p", "q"}
	if g.IntN(3) == 0 {
		own, helpers = append(own, global), append(helpers, global)
	}
	signature := g.pick("[]int { var q []int", "(q []int) {")
	first := g.pick(own...)
	return fmt.Sprintf(`
var %s []int
func helper%d(p []int) %s
mix(len(q))
%s return %s }
func case%[2]d() {
var a []int
var b []int
mix(len(a) + len(b))
for in := lines(); in.Scan(); { %[6]s = append(%[6]s, len(in.Text())) }
%s}
`, global, g.id, signature, g.block(helpers, g.IntN(3), 1, true), g.pick(helpers...), first, g.block(own, 2+g.IntN(4), 1, false))
}

func TestRandomScript(t *testing.T) {
	if testing.Short() {
		t.Skip("builds a program")
	}
	source, calls := randomPrelude, ""
	for id := range 40 {
		source += generator{rand.New(rand.NewPCG(*seed, uint64(id))), id}.functions()
		calls += fmt.Sprintf("hash = 0; case%d(); fmt.Println(%[1]d, hash)\n", id)
	}
	source += "func main() {\n" + calls + "}\n"

	pair, err := oracle.Compile(&oracle.Script{Name: "random", Source: source, Stdin: true})
	if err != nil {
		t.Fatal(err)
	}
	if n := strings.Count(pair.Plan.Text(), "stays in chunks"); n < 10 {
		t.Errorf("only %d variables are chunked; the plan's notes are %v", n, pair.Plan.Notes)
	}
	build, err := oracle.BuildAll(t.TempDir(), oracle.Machine{Name: "host"}, []*oracle.Pair{pair})
	if err != nil {
		t.Fatal(err)
	}
	input := filepath.Join(t.TempDir(), "empty")
	if err := os.WriteFile(input, nil, 0o666); err != nil {
		t.Fatal(err)
	}
	if err := build.Compare(pair, oracle.Trial{Input: input, Settings: []string{"", "WORKERS=3 CHUNK=700 MEMORY=4KiB"}}); err != nil {
		t.Errorf("%v\nThe rewritten script is in %s.", err, pair.Dir())
	}
}
