package random

import (
	"math/rand/v2"
	"strings"
)

// coda returns what a script may end with: statements that could be tasks, sorts, a search that could have a kernel, or a join.
// It has random numbers of its own, so that it changes nothing else about a seed's script.
func (g *generator) coda(seed uint64) string {
	defer func(r *rand.Rand) { g.Rand = r }(g.Rand)
	g.Rand = rand.New(rand.NewPCG(seed, 2))
	var template string
	switch n := g.IntN(10); {
	case n < 2:
		template = g.taskSteps()
	case n < 4:
		template = nearestSearch
	case n < 6:
		template = g.sortSteps()
	case n > 6:
		template = g.joinSteps()
	}
	return g.fill(template, new(loop), scope{}, 0)
}

// taskSteps returns statements on three variables and two slices, each of which may depend on those before.
func (g *generator) taskSteps() string {
	const x, xs = "«a#¦b#¦c#¦7¦9»", "«xs#¦ys#¦ys#»"
	names := strings.NewReplacer("@", x, "%", xs, "&", "«a#¦b#¦c#»")
	var steps string
	for range 3 + g.IntN(6) {
		steps += names.Replace(g.pick(
			"& = churn(@, %)", "& = churn(@, %)", "& = churn(@, %)", "$P(churn(@, %), «churn¦stir»(@, %))", "& = stir(@, %)", "$P(@)",
			"& = @ + 1", "%[0]++", "xs# = «[]int{@, 2}¦xs#[1:]¦ys#»", "for range 200 + @/999 { a# = (a#*5 + %[0]) / 7 }",
			"ys# = make([]int, 3)\nfor i := range 200 + @/999 { ys#[i/100] += @ }",
			"if @ > «60000¦30000» { «return nil¦os.Exit(3)¦panic(@)» }",
		)) + "\n"
	}
	if g.chance(25) {
		steps = "for range 3 {\n" + steps + "}\n"
	}
	return "a#, b#, c# := len(os.Args), 2, 3\nxs# := []int{4, 5, 6}\nys# := «xs#[1:]¦[]int{8}»\n" + steps + "$P(a#, b#, c#, xs#, ys#)\n"
}

const nearestSearch = `var points# [][]float64
for i := range 400 * len(os.Args) {
	point := []float64{float64(i % 5), math.Sin(float64(i % 23)), «1¦1 / float64(i%31)¦math.Sqrt(float64(i%17 - 1))»}
	points# = append(points#, point[:«3¦3¦3-i/390¦3-i%50/49»])
}
centres#, sums# := «points#[:11]¦points#[:70]¦[][]float64{{0, 0, 1}, {2, 0, 1}}», [][]float64{{0, 0, 0}, {0, 0, 0}}
for _, p := range points# {
	best, least := 0, «math.Inf(1)¦4.0»
	for c, q := range centres# {
		d := «0.0¦0.0¦0.0¦0.5»
		for j := range «p¦q» { d += «(p[j]-q[j]) * (p[j]-q[j])¦math.Abs(q[j]-p[j])¦p[j] * q[j]¦math.Pow(p[j]-q[j], 2)» }
		«¦d = math.Sqrt(d)¦if c == 3 { continue }»
		if «d < least¦d <= least¦least < d¦c == 0 || d < least¦!(d >= least)» { best, least = «c¦c¦best+1», d }
	}
	for j, x := range p { sums#[best%2][j] += x }
	«¦¦¦p[0]++»
	$P(best, least)
}
$P(sums#)
`
