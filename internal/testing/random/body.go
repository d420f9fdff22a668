package random

import (
	"fmt"
	"strings"
)

// A loop is one pass while it is being written.
type loop struct {
	before, after string
	states        []*state
	// These statements go on to the next row, end the loop, and leave its function with the error err.
	skip, stop, fail string
	anyOrder         bool // its rows come in map order
	fixed            scope
}

// fill expands a template in which, besides expressions, $C is a statement that skips the row, $E one that
// deals with the error err, $X one that leaves, $P( starts a call that prints, and $L is a block.
func (g *generator) fill(template string, l *loop, s scope, depth int) string {
	template = strings.ReplaceAll(template, "$P(", strings.TrimSuffix(g.println(""), ")\n"))
	return g.expand(template, func(kind byte) string {
		switch kind {
		case 'C':
			return l.skip
		case 'E':
			return g.onError(l)
		case 'X':
			return g.exit(l, s)
		case 'L':
			return g.block(l, s, depth-1)
		}
		return g.expression(kind, s, 2)
	})
}

func (g *generator) onError(l *loop) string {
	switch n := g.IntN(12); {
	case n < 4:
		return l.skip
	case n < 6:
		bad := g.name("bad")
		l.before, l.after = l.before+bad+" := 0\n", l.after+g.println(bad)
		return bad + "++\n" + l.skip
	case n < 8:
		return g.pick("log.Println(err)\n", "fmt.Fprintln(os.Stderr, err)\n", g.println("err")) + g.pick(l.skip, l.skip, "")
	}
	return g.pick(l.fail, l.fail, l.stop, "log.Fatal(err)", "panic(err)", "check(err)")
}

func (g *generator) exit(l *loop, s scope) string {
	return g.fill(g.pick(
		l.stop, l.stop, l.stop, "err := errors.New($S)\n"+l.fail, "$P(\"stopping\", $S)\n"+l.stop,
		"os.Exit(3)", `log.Fatalf("at %v", $I)`, "panic($S)",
	), l, s, 0)
}

// onState returns a scope whose only int is a read of the loop's state, if any can be read.
func (g *generator) onState(l *loop, s scope) (scope, bool) {
	if len(l.states) == 0 || l.anyOrder {
		return s, false
	}
	st := l.states[g.IntN(len(l.states))]
	if st.read == "" {
		return s, false
	}
	return scope{s.texts, []string{st.fill(g, st.read, s)}, s.floats}, true
}

// A sink has what goes before the loop, in it and after it.
var sinks = []string{
	"w# := csv.NewWriter(os.Stdout)\n--\n«w#.Write([]string{$S, $S})¦if err := w#.Write([]string{$S}); err != nil { log.Fatal(err) }»\n--\nw#.Flush()",
	"w# := json.NewEncoder(os.Stdout)\n--\nw#.Encode(record{Name: $S, X: $F})\n--\n",
	"w# := must(os.Create(\"out#\"))\n--\n«fmt.Fprintln(w#, $S, $I)¦w#.WriteString($S)¦fmt.Fprint(w#, $S)\nif $R { w#.Close() }»\n--\n«¦w#.Close()»",
	"w# := bufio.NewWriterSize(os.Stdout, 64)\n--\n«fmt.Fprintf(w#, \"%v \", $F)¦w#.WriteString($S)\nw#.WriteByte('\\n')¦fmt.Fprintln(w#, $I, w#.Buffered())»\n--\n«¦w#.Flush()»",
	"var w# bytes.Buffer\n--\nfmt.Fprintln(&w#, $S)\nif w#.Len() > 200 { w#.WriteTo(os.Stdout) }\n--\n$P(w#.Len())",
	"w# := []io.Writer{os.Stdout, os.Stderr}\n--\nfmt.Fprintln(w#[$J%2], $S)\n--\n",
	"w# := 0\n--\nn#, _ := fmt.Print($S, $I)\nw# += n#\n--\n$P(w#)",
	"\n--\n«log.Println($S, $F)¦fmt.Fprintln(os.Stderr, $I)¦warn($S, $I)¦println($S, $I)»\n--\n",
	"w# := map[string]*bytes.Buffer{}\n--\nkey# := $K\nif w#[key#] == nil { w#[key#] = new(bytes.Buffer) }\nfmt.Fprint(w#[key#], $F)\n--\n$P(w#)",
}

// block returns some statements, at least one of which updates state or prints.
func (g *generator) block(l *loop, s scope, depth int) string {
	var text string
	for range g.IntN(2 + depth) {
		text += g.statement(l, &s, depth) + "\n"
	}
	if !l.anyOrder && g.chance(8) {
		sink := strings.Split(g.fill(g.pick(sinks...), l, s, 0), "\n--\n")
		l.before, l.after = l.before+sink[0]+"\n", l.after+sink[2]+"\n"
		return text + sink[1] + "\n"
	}
	if !l.anyOrder && g.chance(12) {
		return text + g.fill(`«$P($S, $I)¦$P($F, $S)¦$P(fmt.Sprintf("%6.2f %q", $F, $S))»`+"\n", l, s, 0)
	}
	return text + g.update(l, s)
}

func (g *generator) update(l *loop, s scope) string {
	if len(l.states) == 0 || g.chance(75) {
		l.states = append(l.states, g.newState(l))
		return l.states[len(l.states)-1].statement(g, s)
	}
	return l.states[g.IntN(len(l.states))].statement(g, s)
}

// definitions end by defining $v, of the kind that their first letter gives.
var definitions = []string{
	"S $v := $S", "I $v := $I", "F $v := $F", "F $v := $F * $F",
	"I $v := $I\nif $B { $v «= $I¦++» }", "F var $v float64\nif $B { $v = $F } else { $v = $F }",
	"S $v := \"other\"\nswitch {\ncase $B: $v = $S\ncase $B: $v = \"second\"\n}",
	"I var $v int\nswitch $J {\ncase 0, 1: $v = $I\nfallthrough\ncase 2: $v++\ndefault: $v = -1\n}",
	"I $v := 0\nfor _, c# := range $S {\nif c# == 'o' { «break¦continue» }\n$v += int(c#)\n}",
	"F $v := $F\nfor range $J { $v = $v*0.5 + $F }",
	"S parts# := strings.Split($S, \" \")\n«sort.Strings(parts#)¦slices.Reverse(parts#)¦»\n$v := parts#[«0¦len(parts#)-1»]",
	"S var b# strings.Builder\nb#.WriteString($S)\nb#.WriteByte('.')\n$v := b#.String()",
	"I seen# := map[rune]bool{}\nfor _, c# := range $S { seen#[c#] = true }\n$v := len(seen#)",
	"F $v := rand.New(rand.NewPCG(uint64($I), 7)).NormFloat64()",
	"F t# := «tally{}¦&tally{}»\nt#.add($F)\nt#.add($F)\n$v := t#.sum - t#.low",
	"I $v := func(by int) int { return by * $I }($I)",
	"F $v, ok# := weights[$K]\nif !ok# { $v = 1 }",
	"F var s# scorer = linear{2}\n$v := s#.score($F)",
	"S encoded#, _ := json.Marshal(record{Name: $S, N: $I})\n$v := string(encoded#)",
	"I $v := $I\n$v = $v «+¦-¦*¦&^» $I «+¦-¦*¦>> 1 -» $I\nfor range $J { $v = $v «-¦/ 3 *» $I «-¦+» 1 }",
	"F $v := $F\nfor range $J { $v = $v «+¦-¦*¦/» $F «+¦-¦*¦/» $F }",
	"I a#, $v := $I, $I\nfor range $J { a#, $v = $v, a#-$v }",
	"I var grid# [3][2]int\ngrid#[$J%3][1] = $I\ncopied# := grid#\ngrid#[0][1]++\n$v := copied#[0][1] - grid#[$J%3][1]",
	"I $v := $I\np# := &$v\n*p# += $I\nif $B { p# = new(int) }\n*p#--",
	"I $v := 0\nbump# := func(by int) { $v += by }\nbump#($I)\nif $B { bump#($v) }",
	"I $v := 0\nouter#:\nfor i# := range $J {\nfor j# := i#; j# < 5; j#++ {\nif (i#+j#+$I)%4 == 0 { «continue¦break» outer# }\n$v += j#\n}\n}",
	"I var boxed# any = $S\nif $B { boxed# = $I }\n$v := -1\nswitch x# := boxed#.(type) {\ncase int: $v = x#\ncase string, nil: if x# != \"\" { break }\n$v = 0\n}",
	"S raw# := []byte($S)\nfor i#, c# := range raw# { raw#[i#] = c# ^ byte(i#&1) }\n$v := string(raw#)",
	"S runes# := []rune($S)\nslices.Reverse(runes#)\n$v := string(runes#)",
	"I $v := int(«uint8¦int16¦uint32»($I) «>>¦<<» $J «+ 200¦* 3¦- 1») + 1<<$J",
	"I $v := total(«¦$I¦$I, $I¦primes...¦primes[:$J]...»)",
	"F t# := tally{n: $I}\nadd# := t#.add\nwith# := t#.with\nadd#($F)\n$v := t#.sum + float64(with#($S).n)",
	"S $v, rest# := halves($S)\nif $B { $v, rest# = rest#, $v }",
	"S $v := $S\nif $v := $v + \"x\"; $B { _ = $v } else if len($v) > 3 { $v = \"\" }",
	"I $v := 0\nif (pair{$S, $J}) == (pair{\"ka\", 1}) || !($B) { $v = 1 }",
	"F $v := real(complex($F, $F) * complex(0, 1))",
	"I list# := []int{$I, $I, $I}\nsort.Slice(list#, func(i, j int) bool { return list#[i] > list#[j] })\n$v := list#[0] - list#[2]",
	"S $v := strings.Map(func(c rune) rune { return c + rune($J) }, $S)",
	"I $v := search($S)",
	"S sum# := sha256.Sum256([]byte($S))\n$v := hex.EncodeToString(sum#[:2])",
}

// risky definitions may panic, or carry state out of sight.
var risky = []string{
	"I $v := 5000 / ($I%150 - 77)", "I $v := primes[$I%8]", "S $v := $S[:2]", "S $v := strings.Repeat(\"-\", $I%5)",
	"I $v := nextID()", "I $v := intern($K)", "S $v := shout($S)", "F $v := noise.Float64()", "S $v := fmt.Sprint(counted($I))",
	"I $v := must(strconv.Atoi(prefix(strconv.Itoa($I), «1¦2»)))",
}

func (g *generator) define(l *loop, s *scope, definition string) string {
	name := g.name("t")
	text := g.fill(strings.ReplaceAll(definition[2:], "$v", name), l, *s, 0)
	// The newest comes first, where it is likeliest to be chosen.
	*s = map[byte]scope{'S': {texts: []string{name}}, 'I': {ints: []string{name}}, 'F': {floats: []string{name}}}[definition[0]].with(*s)
	return text
}

func (g *generator) statement(l *loop, s *scope, depth int) string {
	switch n := g.IntN(100); {
	case n < 33:
		return g.define(l, s, g.pick(definitions...))
	case n < 50:
		return g.update(l, *s)
	case n < 58:
		return g.fill("if «$B && $B¦$R» { $C }", l, *s, 0)
	case n < 70 && depth > 0:
		return g.fill("«if $B {\n$L}¦if $B {\n$L} else {\n$L}¦if $R {\n$L$C\n}»", l, *s, depth)
	case n < 76 && depth > 0:
		return g.innerLoop(l, *s, depth)
	case l.anyOrder:
		return ""
	case n < 81:
		return g.fill("if $R {\n$X\n}", l, *s, 0)
	case n < 84:
		return g.define(l, s, g.pick(risky...))
	case n < 87:
		return g.fill("if $R { «$P($S)¦log.Print($S)¦defer $P($S)» }", l, *s, 0)
	case n < 89: // a variable that outlives the row, and is perhaps set by every one
		name := g.name("scratch")
		l.before += "var " + name + " float64\n"
		l.after += g.pick("", g.println(name))
		text := g.fill("«"+name+" = $F¦"+name+" = $F¦if $B { "+name+" = $F }»", l, *s, 0)
		*s = scope{floats: []string{name}}.with(*s)
		return text
	case n < 90:
		name := g.name("model")
		l.before += "var " + name + " scorer = " + g.pick("linear{0.5}", "&drifting{}") + "\n"
		return g.define(l, s, "F $v := "+name+".score($F)")
	}
	if len(l.states) > 0 && g.chance(25) {
		return g.fill("if $R {\n", l, *s, 0) + l.states[g.IntN(len(l.states))].printed(g) + "}"
	}
	reading, ok := g.onState(l, *s)
	switch {
	case !ok:
		return ""
	case g.chance(30):
		text := g.define(l, &reading, "I $v := $i")
		*s = scope{ints: reading.ints[:1]}.with(*s)
		return text
	}
	return g.fill("«if $i > «25¦150¦20000» {\n$X\n}¦if $i%«3¦50» == 1 { «$C¦$P($i, $S)» }»", l, reading, 0)
}

func (g *generator) innerLoop(l *loop, s scope, depth int) string {
	name := g.name("w")
	head, more := "for _, "+name+" := range strings.«Fields($S)¦Split($S, \"a\")»", scope{texts: []string{name}}
	switch g.IntN(4) {
	case 0:
		head, more = "for "+name+" := «range $J¦0; "+name+" < $J; "+name+"++»", scope{ints: []string{name}}
	case 1:
		head = "for " + name + " := range strings.FieldsSeq($S)"
	}
	skip, stop := l.skip, l.stop
	l.skip, l.stop = "continue", "break"
	defer func() { l.skip, l.stop = skip, stop }()
	return fmt.Sprintf("%s {\n%s}", g.fill(head, l, s, 0), g.block(l, more.with(s), depth-1))
}
