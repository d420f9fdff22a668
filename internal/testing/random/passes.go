package random

import (
	"fmt"
	"strings"
)

// pass returns the statements of run for one pass over the data. Reads of the state that it leaves are added to local or g.global.
func (g *generator) pass(first bool, local *scope) string {
	apart := g.chance(35)
	l := &loop{skip: "continue", stop: "break", fail: "return err", fixed: g.global}
	if apart {
		l.fail = "return rows, err"
	} else {
		l.fixed = l.fixed.with(*local)
	}
	var text string
	switch n := g.IntN(10); {
	case first && n > 0, !g.hasRows && !g.hasGroups && n > 2:
		text = g.readingLoop(l)
	case g.hasGroups && (n > 5 || !g.hasRows && n > 1):
		text = g.groupLoop(l)
	case g.hasRows && n < 2:
		text = g.fill(g.pick(steps...), l, scope{}, 0) + "\n"
	case g.hasRows && n > 2:
		text = g.sliceLoop(l)
	default:
		text = g.countedLoop(l)
	}
	text = l.before + text + l.after
	for _, st := range l.states {
		read := st.fill(g, st.read, scope{texts: []string{`"ka"`}, ints: []string{"len(os.Args)"}, floats: []string{"weights[`lo`]"}})
		if read != "" && st.global {
			g.global.ints = append(g.global.ints, read)
		} else if read != "" && !apart {
			local.ints = append(local.ints, read)
		}
	}
	if !apart {
		return text
	}
	name := g.name("pass")
	g.top = append(g.top, fmt.Sprintf("func %s(rows []record, groups map[string][]record) ([]record, error) {\n%sreturn rows, nil\n}", name, text))
	return g.fill("loaded#, err# := "+name+"(rows, groups)\nif err# != nil { return err# }\nrows = loaded#\n", l, scope{}, 0)
}

// body returns a loop's statements for a row that is in the scope.
func (g *generator) body(l *loop, row scope) string {
	return g.block(l, row.with(l.fixed), 2)
}

// inCallback makes the loop's exits suit a body that is a function returning an error.
func (l *loop) inCallback() (onError string) {
	onError = "; err != nil && err != io.EOF {\n" + l.fail + "\n}\n"
	l.skip, l.stop, l.fail = "return nil", "return io.EOF", "return err"
	return onError
}

func fields(r string) scope {
	return scope{[]string{r + ".Name", r + ".Note"}, []string{r + ".N"}, []string{r + ".X"}}
}

// steps are statements that may or may not be independent.
var steps = []string{
	"var all# []*record\nfor i := range rows { all# = append(all#, &rows[i«¦/2»]) }\nfor «_, p := range all# {¦i := range all# {\np := all#[i]»\np.X = series(p.X)\n}\n$P(rows)",
	"flat# := make([]float64, 2*len(rows)+2)\ngrid# := make([][]float64, len(rows))\nfor i := range grid# { grid#[i] = «flat#[i:]¦flat#[2*i:]¦make([]float64, 2)» }\n" +
		"for i, r := range rows {\nfor j := range 2 { grid#[i][j] += series(r.X + float64(j)) }\n}\n$P(flat#, grid#[:min(3, len(rows))])",
	"kept# := «rows[:0]¦rows[:0:0]¦[]record{}»\nfor _, r := range rows {\nif series(r.X) > 0 { kept# = append(kept#, r«¦, r») }\n}\n$P(kept#, rows)",
	"a# := spread(rows, 1.5)\nb# := spread(rows, 0.5)\n$P(a#, b#)",
	"a# := spread(rows, 2.5)\nb# := reorder(«rows¦slices.Clone(rows)»)\nc# := spread(rows, 0.5)\n$P(a#, b#, c#)",
	"a# := spread(rows[:«3¦100»], 1.5)\n$P(\"between\")\nb# := spread(rows[«0¦250»:], 3)\n$P(a#, b#)",
	"xs# := mapped(rows, func(r record) float64 { return series(r.X) })\nns# := mapped(rows, func(r record) int { return «orbit(r.N)¦nextID()» })\n$P(median(xs#), ns#)",
	"sort.SliceStable(rows, func(i, j int) bool { return rows[i].Name < rows[j].Name })\n$P(rows)",
}

func (g *generator) sliceLoop(l *loop) string {
	at, r := g.name("at"), g.name("r")
	heads := []string{
		"for @, % := range rows {", "for @, % := range rows {", "for @ := range rows {\n% := «rows[@]¦&rows[@]»",
		"for @ := «0¦1»; @ < len(rows); @++ {\n% := rows[@]", "for @, % := range rows[«min(1, len(rows)):¦:len(rows)/2»] {",
		"for @ := len(rows) - 1; @ >= 0; @-- {\n% := rows[@]", "for @ := range len(rows) {\n% := rows[@]",
		"for @, % := range slices.All(rows) {", "if err := each(rows, func(@ int, % record) error {",
	}
	head, tail := g.pick(heads...), "}\n"
	if strings.HasPrefix(head, "if") {
		tail = "return nil\n})" + l.inCallback()
	}
	names := strings.NewReplacer("@", at, "%", r)
	s := fields(r).with(scope{ints: []string{at}})
	text := g.fill(names.Replace(head), l, s, 0) + "\n"
	if g.chance(20) { // every pair
		text += g.define(l, &s, names.Replace("F $v := math.Inf(1)\nfor j#, other# := range rows[:min(len(rows), 40)] {\n"+
			"if j# != @ { $v = min($v, math.Abs(other#.X-%.X)) }\n}")) + "\n"
	}
	if g.chance(70) {
		text += g.body(l, s)
	} else {
		text += g.elementwise(l, s, at, "len(rows)")
	}
	if g.chance(20) {
		l.after += g.println("rows")
		text += g.fill(names.Replace("«rows[@].X = $F¦rows[@].N += $I¦%.Note = $S¦rows[@/2].X += $F¦rows[len(rows)-1-@].N = $I¦"+
			"if @+1 < len(rows) { rows[@+1].X += %.X }¦if $R && len(rows) < 900 { rows = append(rows, record{}) }»\n"), l, s, 0)
	}
	return g.rounds(l, text+tail)
}

// elementwise returns a store to a result for each index, which may read its neighbours.
func (g *generator) elementwise(l *loop, s scope, at, length string) string {
	results, view := g.name("results"), g.name("view")
	l.before += g.fill(fmt.Sprintf("%s := make([]float64, %s«+1¦+1¦+1¦-min(1, %[2]s)»)\n%s := %[1]s[min(«0¦1», len(%[1]s)):]\n", results, length, view), l, s, 0)
	l.after += g.println(results)
	store := g.pick("@[#] = $F", "@[#] = $F", "@[#] = series($F)", "if $B { @[#] += $F }", "@[#+1] = @[#] + $F", "%[#] = @[#]*0.5 + $F", "@[#] = $F\n@[#] *= @[#]")
	return g.fill(strings.NewReplacer("@", results, "%", view, "#", at).Replace(store), l, s.with(l.fixed), 0) + "\n"
}

// rounds perhaps repeats a loop, with a value that each round changes for the next.
func (g *generator) rounds(l *loop, text string) string {
	if !g.chance(15) {
		return text
	}
	report := ""
	if g.chance(50) && !strings.Contains(l.before, "defer") {
		text, report, l.after = text+l.after, l.after, ""
	}
	return g.fill("for round# := 0; round# < 3; round#++ {\n", l, scope{}, 0) + text + g.pick("", `weights["ka"] += 0.5`+"\n") + "}\n" + report
}

func (g *generator) countedLoop(l *loop) string {
	at, limit := g.name("at"), g.name("limit")
	l.before += limit + " := " + g.pick("0", "1", "130", "300", "300") + " * len(os.Args)\n" // unknown to the compiler, and 1
	head := g.pick("for @ := range % {", "for @ := 0; @ < %; @++ {", "for @ := 1; @ <= %-1; @++ {", "for @ := 0; @ < %; @ += 2 {")
	text := strings.NewReplacer("@", at, "%", limit).Replace(head) + "\n"
	s := scope{[]string{"strconv.Itoa(" + at + ")"}, []string{at}, []string{"float64(" + at + ")"}}
	text += g.define(l, &s, "F $v := series($F)") + "\n"
	if g.chance(60) {
		text += g.body(l, s)
	} else {
		text += g.elementwise(l, s, at, limit)
	}
	if g.chance(10) {
		text += g.fill("if $R { «"+limit+"--¦"+at+"++» }\n", l, s, 0)
	}
	return g.rounds(l, text+"}\n")
}

func (g *generator) groupLoop(l *loop) string {
	key, members := g.name("key"), g.name("members")
	head := g.pick("for _, @ := range «keysOf(groups)¦slices.Sorted(maps.Keys(groups))» {\n% := groups[@]\n", "for @, % := range groups {\n")
	l.anyOrder = strings.HasPrefix(head, "for @")
	names := strings.NewReplacer("@", key, "%", members)
	s := scope{[]string{key}, []string{"len(" + members + ")"}, []string{members + "[0].X"}}
	text := g.fill(names.Replace(head), l, s, 0)
	text += g.define(l, &s, names.Replace("F "+g.pick(
		"$v := spread(%, 1.5)", "$v := reorder(%)", "var xs# []float64\nfor _, r# := range % { xs# = append(xs#, r#.X) }\n$v := median(xs#)",
	))) + "\n"
	if g.chance(30) {
		r := g.name("r")
		text += fmt.Sprintf("for _, %s := range %s {\n%s}\n", r, members, g.block(l, fields(r).with(s), 1))
	}
	text += g.body(l, s)
	if g.chance(15) {
		l.after += g.println("groups")
		text += names.Replace(g.pick("%[0].N++\n", "groups[@] = %[:1]\n", "delete(groups, @)\n"))
	}
	return text + "}\n"
}
