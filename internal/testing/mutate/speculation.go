package mutate

import "strings"

// works set v# from size#, at a cost that grows with it. Each also gives a size that costs some milliseconds or megabytes.
var works = []string{
	"counted loop: 1 << 22 ⇒ x# := 1.0\nfor range size# {\nx# = math.Sqrt(x# + 2)\n}\nv# := int(x# * 100)",
	"counted loop: 1 << 22 ⇒ v# := 0\nfor i := 1; i <= size#; i++ {\nv# += size# % i\n}",
	"counted loop: 1 << 22 ⇒ v# := 1\nfor range size# {\nv# = v#*31%1009 + 1\n}",
	"open loop: 1 << 22 ⇒ v# := 0\nfor left := size#; left != 0; left-- {\nv# = v#*31%1009 + 1\n}",
	"hashing: 1 << 15 ⇒ var sum# [32]byte\nfor range size# {\nsum# = sha256.Sum256(sum#[:])\n}\nv# := int(sum#[0])",
	"make: 1 << 20 ⇒ table# := make([]«byte¦int32», size#)\ntable#[size#/2] = 1\nv# := len(table#) + int(table#[0])",
	"make of large elements: 1 << 7 ⇒ table# := make([]«[4096]int¦struct{ a, b [2048]float64 }», size#)\nv# := len(fmt.Sprint(cap(table#[1:])))",
	"make of a map: 1 << 16 ⇒ table# := make(map[int]int, size#)\ntable#[1] = size#\nv# := table#[1]",
	"Repeat: 1 << 20 ⇒ v# := len(«strings.Repeat(\"ab\", size#)¦bytes.Repeat([]byte{1}, size#)¦slices.Repeat([]int{1}, size#)»)",
	"sized buffer: 1 << 20 ⇒ v# := «cap(slices.Grow([]byte(nil), size#))¦bufio.NewWriterSize(io.Discard, size#).Size()¦bufio.NewReaderSize(strings.NewReader(\"\"), size#).Size()»",
	"big arithmetic: 1 << 18 ⇒ v# := new(big.Int).«Exp(big.NewInt(3), big.NewInt(int64(size#)), nil)¦Lsh(big.NewInt(3), uint(size#))¦MulRange(1, int64(size#/16))».BitLen()",
	"big arithmetic: 1 << 16 ⇒ v# := len(big.NewRat(1, 3).FloatString(size#))",
}

// costlyWork adds work that the script does on few rows, and that would be ruinous on the others.
func (p *plant) costlyWork() {
	dear, work, _ := strings.Cut(p.form(works...), " ⇒ ")
	if p.form("in place:", "in a helper: h", "in a helper: h") != "" {
		p.add("@top\nfunc work#(size# int) int {\n" + work + "\nreturn v#\n}")
		work = "v# := work#(size#)"
		p.follow(20, export)
	}
	switch p.form("behind state: state", "behind state: state", "behind a cache: cache", "after an exit: exit", "after an exit: exit") {
	case "state":
		p.state("var limit# = 6", "")
		p.body += "if bits# := n# % «24¦40»; bits# < limit# {\nlimit# = 4 + n#%3\nsize# := 1 << bits#\n" + work + "\n" + p.observe("v#", "int") + "}\n"
	case "cache":
		p.state("var cache# = map[int]int{}", "")
		p.body += "known#, ok# := cache#[n#%3]\nif !ok# {\nsize# := " + dear + "«¦ + n#%3»\n" + work + "\nknown#, cache#[n#%3] = v#, v#\n}\n"
		p.body += p.observe("known#", "int")
	case "exit":
		// Only a loop whose order is ours can be sure to meet the exit first.
		number := func(text string) string { return "int(crc32.ChecksumIEEE([]byte(" + text + ")) % 1000)" }
		p.after += p.pass(
			"slices.SortStableFunc(texts#, func(a, b string) int { return "+number("a")+" - "+number("b")+" })\ntotal# := 0",
			"n# := "+number("text#")+"\nif n# >= 500 && n# < 520 {\nbreak\n}\nsize# := 1 + n#%7 + n#/520<<«23¦36»\n"+work+"\ntotal# += v#",
		) + "fmt.Println(total#)\n"
	}
}

// regroup groups the rows, after the loop, by a key that would panic. The script sees that coming, and does not start.
func (p *plant) regroup() {
	parts := strings.Split(p.form(
		"nil table: unicode.Scripts[\"None\"] ⇒ nil ⇒ unicode.«Is(given#, rune(len(text#)))¦In(rune(len(text#)), given#)»",
		"nil pattern: map[int]*regexp.Regexp{}[0] ⇒ nil ⇒ given#.MatchString(text#)",
		"nil zone: map[int]*time.Location{}[0] ⇒ nil ⇒ time.Unix(int64(len(text#)), 0).In(given#).Hour() > 1",
		"bad base: len(os.Args) / 99 ⇒ 0 ⇒ len(strconv.FormatInt(int64(len(text#)), given#)) > 1",
		"zero divisor: len(os.Args) / 99 ⇒ 0 ⇒ len(text#)/given# > 1",
	), " ⇒ ")
	p.add("@before\ngiven# := " + parts[0])
	grouping := p.pass("by# := map[bool][]string{}", "key# := "+parts[2]+"\nby#[key#] = append(by#[key#], text#)") +
		"for key, group := range by# {\nif key {\nfmt.Println(len(group))\n}\n}\n"
	p.after += "if given# == " + parts[1] + " {\nfmt.Println(len(texts#))\n«return¦os.Exit(5)»\n}\n" + grouping
}
