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
	if g.IntN(3) == 0 {
		return g.ownedSteps(loop, key.typ, strings.ReplaceAll(key.of, "%", "n"))
	}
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

// ownedValues are the types of values with pointers or slices, each with statements that change the value of the key k, and
// expressions that show a value v.
var ownedValues = []struct{ typ, update, shown string }{
	{"*tally", "«t := m#[k]\nif t == nil {\nt = &tally{n: 7}\nm#[k] = t\n}\nt.n = t.n*3 + i\n«¦t.last = strconv.Itoa(i)»¦" +
		"if _, ok := m#[k]; !ok { m#[k] = new(tally) }\nm#[k].n += i¦m#[k] = &tally{n: i, last: strconv.Itoa(n)}»", "*v"},
	{"[]int", "«m#[k] = append(m#[k], i)¦m#[k] = append(m#[k], i, n)[1:]¦xs := append(m#[k], i)\nif i%5 == 0 { xs = xs[:0] }\nm#[k] = xs¦" +
		"if m#[k] == nil { m#[k] = make([]int, 3, 5) }\nxs := m#[k]\nif len(xs) > 1 { xs[1] += i }»", "v, v == nil«¦, v[:cap(v)]»"},
	{"[]tally", "m#[k] = append(m#[k], tally{n: i, last: strconv.Itoa(n)})", "v"},
	{"[][]string", "m#[k] = append(m#[k], «[]string{strconv.Itoa(i), \"\"}¦strings.Split(strconv.Itoa(i*n), \"1\")»)", "v"},
	{"[2][]int", "two := m#[k]\ntwo[0] = append(two[0], i)\n«two[1] = append(two[1], n)¦two[1] = two[0][:1]¦" +
		"if len(two[1]) > 0 { two[1][0]++ } else { two[1] = two[0] }»\nm#[k] = two", "v"},
}

// ownedSteps returns a loop that fills a map with such values, and the uses that may or may not tell them from copies.
func (g *generator) ownedSteps(loop, keyType, key string) string {
	value := ownedValues[g.IntN(len(ownedValues))]
	change := "«v.n++¦v.last += \"!\"»"
	if value.typ != "*tally" {
		change = "clear(v[len(v)/2:])"
	}
	steps := "m# := map[" + keyType + "]" + value.typ + "{}\nvar kept# []" + value.typ + "\n" +
		g.pick("", "", "for range 2 ") + "{\n" + loop + "k := " + key + "\n" + value.update + "\n" +
		"«¦¦¦¦if i%7 == 0 { delete(m#, k) }¦if v, ok := m#[k]; ok && i%50 == 0 { kept# = append(kept#, v) }»\n}\n" +
		"«¦¦¦¦for _, v := range m# { kept# = append(kept#, v) }»\n}\n"
	show := "all = append(all, fmt.Sprint(" + value.shown + "))\n"
	for range 1 + g.IntN(2) {
		steps += "{\nvar all []string\n" + g.pick(
			loop+"if v, ok := m#["+key+"]; ok {\n"+show+"}\n}\n",
			"for _, v := range m# {\n«¦¦"+change+"»\n"+show+"}\nslices.Sort(all)\n",
			"for _, k := range slices.Collect(maps.Keys(m#)) {\nv := m#[k]\n«¦¦"+change+"»\n"+show+"}\nslices.Sort(all)\n",
		) + "$P(all, len(m#))\n}\n"
	}
	return steps + "{\nvar all []string\nfor _, v := range kept# {\n" + show + "}\nslices.Sort(all)\n$P(all)\n}\n"
}
