package mutate

import (
	"strings"

	"github.com/makeparallel/makeparallel/internal/testing/source"
)

// keepRow stores a string of the row where it outlives the row, and prints it after the loop.
// Each form gives the store, a statement that fills it, and one that lists what it holds in out#.
func (p *plant) keepRow() {
	const keys, items = " ⇒ for k := range kept# {\nout# = append(out#, ", " ⇒ for _, k := range kept# {\nout# = append(out#, "
	parts := strings.Split(p.form(
		"struct as a key: map[item#]int{} ⇒ kept#[item#{text#}] = n#"+keys+"k.text)\n}",
		"pointer as a key: map[*item#]int{} ⇒ kept#[&item#{text#}] «= n#¦++»"+keys+"k.text)\n}",
		"pointer in a key: map[[1]*string]int{} ⇒ kept#[[1]*string{&text#}] = n#"+keys+"*k[0])\n}",
		"interface as a key: map[any]int{} ⇒ kept#[«text#¦item#{text#}»] = n#"+keys+"fmt.Sprint(k))\n}",
		"pointer: []*item#{} ⇒ kept# = append(kept#, &item#{text#})"+items+"k.text)\n}",
		"map's value: map[int][]item#{} ⇒ kept#[n#%9] = []item#{{text#}}"+items+"k[0].text)\n}",
		"inner map's key: map[int]map[string]int{} ⇒ kept#[n#%9] = map[string]int{text#: 1}"+items+"fmt.Sprint(k))\n}",
		"closure: []func() string{} ⇒ kept# = append(kept#, «func() string { return text# }¦item#{text#}.String»)"+items+"k())\n}",
		"library's value: []any{} ⇒ kept# = append(kept#, «errors.New(text#)¦slog.String(\"k\", text#)¦strings.Fields(text#)¦strings.NewReader(text#)¦reflect.ValueOf(text#)¦time.FixedZone(text#, 0)»)"+items+"fmt.Sprint(k))\n}",
		"list: list.New() ⇒ kept#.PushBack(text#) ⇒ for e := kept#.Front(); e != nil; e = e.Next() {\nout# = append(out#, e.Value.(string))\n}",
		"sync.Map: new(sync.Map) ⇒ kept#.Store(n#, text#) ⇒ for _, v := range kept#.Range {\nout# = append(out#, v.(string))\n}",
	), " ⇒ ")
	p.add("@top\ntype item# struct{ text string }\n\nfunc (i item#) String() string { return i.text }")
	p.state("var kept# = "+parts[0], "var out# []string\n"+parts[2]+"\nslices.Sort(out#)\nfmt.Printf(\"%q\\n\", out#)")
	if p.chance(50) {
		parts[1] = p.sometimes(parts[1])
	}
	p.body += parts[1] + "\n"
}

// carry sets a variable in every turn, so that it looks like the row's own, and reads it where it is not.
func (p *plant) carry() {
	value := oneOf(p.mutator, []string{"text#", "strings.ToUpper(text#)"})
	p.body += "last# = " + value + "\n"
	switch p.form("to the next turn's start: start", "to the next turn's start: start", "out of the loop: out", "out of the loop: out", "to the next row: row") {
	case "start":
		p.add("@top\nvar last# string")
		p.state("var sizes# int", "fmt.Println(sizes#)")
		p.head = "«sizes# += len(last#)¦if last# != \"\" {\nsizes#++\n}»"
		p.follow(80, repetition)
	case "out":
		p.state("var last# string", "")
		p.after += "fmt.Printf(\"%q\\n\", last#)\n"
		p.body += p.observe("len(last#)", "int")
		p.follow(90, idleAssignment)
	case "row":
		p.state("var last# string", "")
		p.body = p.sometimes(p.observe("len(last#)", "int")) + p.body
		p.follow(30, repetition)
	}
}

// linkKeys keeps a record for each key, and has two keys share one, before the loop or between two runs of it.
func (p *plant) linkKeys() {
	const record = "@top\ntype record# struct{ sum float64 }\n\nvar records# = map[int]*record#{}\n"
	p.add(record + `
		@body
		r# := records#[n#%4]
		if r# == nil {
			r# = &record#{}
			records#[n#%4] = r#
		}
		r#.sum = r#.sum/2 + float64(n#)
		@after
		for key := range 4 {
			fmt.Println(records#[key])
		}`)
	link := p.form(
		"by assignment: records#[1], records#[2] = records#[0], records#[0]",
		"by a literal: records# = map[int]*record#{0: records#[0], 1: records#[0], 2: records#[0]}",
		"by a literal: records# = map[int]*record#{0: records#[3], 1: records#[3]}",
		"by a library: maps.Copy(records#, map[int]*record#{1: records#[0], 2: records#[0]})",
	)
	if p.form("between runs: after", "between runs: after", "first:") == "" {
		p.before += "records#[0], records#[3] = new(record#), new(record#)\n" + link + "\n"
		return
	}
	p.after += link + "\n"
	p.follow(100, repetition)
}

// describe prints what reflection can tell of one of the loop's variables, which the compiler may have replaced.
func (p *plant) describe() {
	v := oneOf(p.mutator, p.visible())
	if v == nil {
		return
	}
	statement := strings.NewReplacer("$V", v.Name(), "$T", p.typeName(v.Type())).Replace(p.form(
		`verb: fmt.Printf("%T\n", $V)`,
		"reflection: fmt.Println(reflect.TypeOf($V)«¦.Kind()¦.NumMethod()»)",
		"assertion: _, same# := any($V).($T)\nfmt.Println(same#)",
	))
	if holds(p.loop, v.Pos()) {
		p.body += p.sometimes(statement)
	} else {
		p.add("@" + oneOf(p.mutator, []string{"before", "after"}) + "\n" + statement)
	}
}

// genericArithmetic calls a generic helper in which converted constants are not constant, as they would be once it is inlined.
func (p *plant) genericArithmetic() {
	typ, result, _ := strings.Cut(p.form(
		"floats: «float32¦float64» ⇒ «-T(0)¦T(0) * -1¦T(1) / T(3) * T(3)¦T(1) / T(0)¦T(16777216) + T(1) + T(1)¦T(0.1) + T(0.2)»",
		"integers: «int8¦uint8¦int64» ⇒ «T(100) + T(100)¦-T(1)¦^T(0)¦T(1) << 9¦T(7) / T(2) * T(2)¦T(0) - T(3)»",
	), " ⇒ ")
	typ = p.expand(typ)
	p.add("@top\nfunc convert#[T " + typ + "](text string, n int) T {\nif «n%3 == 0¦len(strings.TrimSpace(text))%2 == 0» {\nreturn " + result + "\n}\nreturn T(n + len(text))\n}")
	p.body += "fmt.Println(convert#[" + typ + "](text#, n#))\n"
}

// lateVariable reads a package variable by a way that the order of initialisation ignores, and runs the script before it is set.
func (p *plant) lateVariable() {
	p.add(`
		@top
		type scorer# struct{}

		func (scorer#) score(s string) int { return len(s) + late# }

		var chosen# interface{ score(string) int } = scorer#{}
		@bottom
		var late# = len(os.Args)`)
	p.body += p.observe("chosen#.score(text#)", "int")
	p.follow(100, mutation{"run in an initialiser", 1, func(m *mutator) []source.Edit { return m.wrapMain(asInitialiser) }})
}
