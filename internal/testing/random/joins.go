package random

import "strings"

// A column is a type for the keys or values of a map. In its templates, % is a number and @ the old value.
type column struct{ typ, of, changed string }

var keyColumns = []column{
	{typ: "string", of: "«strconv.Itoa(%)¦strconv.Itoa(%/7) + \"-\" + strconv.Itoa(%&7)¦strings.Repeat(\"k\", %&63) + strconv.Itoa(%)»"},
	{typ: "int", of: "%"},
	{typ: "pair", of: "(pair{strconv.Itoa(% / 3), % & 1})"},
	{typ: "[2]int8", of: "([2]int8{int8(%), int8(% >> 8)})"},
}

var valueColumns = []column{
	{"int", "%", "@*3 + %"},
	{"float64", "float64(%)", "@/3 + float64(%)"},
	{"string", "strings.Repeat(\"v\", %&31)", "prefix(@, 40) + strconv.Itoa(%)"},
	{"tally", "(tally{n: %})", "@.with(strconv.Itoa(%))"},
	{"[]int", "([]int{%})", "append(@, %)"},
	{"struct{}", "(struct{}{})", "@"},
}

// joinSteps returns loops that fill a map of some hundreds of keys and probe it, and other statements that use it.
// In their templates K is a key, V a value, C the key's value once changed, and T the map's type.
func (g *generator) joinSteps() string {
	key, value := keyColumns[g.IntN(len(keyColumns))], valueColumns[g.IntN(len(valueColumns))]
	key.of = g.expand(key.of, nil)
	const loop = "for i := range «300¦700» * len(os.Args) {\nn := int(math.Abs(series(float64(i)))*1e6) % «5¦400¦400¦9000» «¦¦* (i & 1)»\n"
	fills := []string{
		"k := ‹K›\nm#[k] = ‹V›", "k := ‹K›\nm#[k] = ‹C›", "k := ‹K›\nif _, ok := m#[k]; «ok¦!ok» { m#[k] = ‹C› }",
		"k := ‹K›\nif i%3 == 0 { delete(m#, k) } else { m#[k] = ‹C› }",
	}
	steps := "m# := ‹T›{}\n" + loop + g.pick(fills[:2]...) + "\n}\n"
	for range 2 + g.IntN(4) {
		steps += g.pick(
			loop+g.pick(fills...)+"\n}",
			loop+"if v, ok := m#[‹K›]; «ok¦!ok¦ok || i%2 == 0» { $P(i, v) }\n}",
			loop+"$P(m#[‹K›], len(m#))\n«¦if i == 250 { break }»\n}",
			"{\nn, i := 3, 4\nk := ‹K›\n«m#[k] = ‹C›¦delete(m#, k)¦m#[k], i = ‹V›, 0»\n$P(len(m#), m#[k], i)\n}",
			"for k, v := range m# {\ni := len(fmt.Sprint(k, v))\nif i%4 == 0 { delete(m#, k) } else { m#[k] = ‹C› }\n}",
			"{\nsum := 0\nfor «k, v := range m# {¦k := range maps.Keys(m#) {\nv := m#[k]»\nsum += int(series(float64(len(fmt.Sprint(k, v)))) * 1e3)\n}\n$P(sum)\n}",
			"«$P(len(maps.Clone(m#)))¦clear(m#)¦m# = ‹T›{}¦$P(len(slices.Collect(maps.Values(m#))))»",
		) + "\n"
	}
	steps += "{\nvar all []string\nfor k, v := range m# { all = append(all, fmt.Sprint(k, v)) }\nslices.Sort(all)\n$P(all)\n}\n"
	of := strings.NewReplacer("%", "i", "@", "m#[k]")
	return strings.NewReplacer(
		"‹T›", "map["+key.typ+"]"+value.typ, "‹K›", strings.ReplaceAll(key.of, "%", "n"), "‹V›", of.Replace(value.of), "‹C›", of.Replace(value.changed),
	).Replace(steps)
}
