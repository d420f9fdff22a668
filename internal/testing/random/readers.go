package random

import (
	"strings"

	"github.com/makeparallel/makeparallel/internal/testing/template"
)

// A reader is a way to loop over the input src#. Its head ends by setting line#, cells# or r#.
type reader struct{ open, head, after string }

var (
	scanner = "in# := bufio.NewScanner(src#)\n«¦¦¦in#.Buffer(make([]byte, 0, 64), «200¦1<<20»)\n»«¦¦in#.Scan()\n»"
	// After an early end, the reader must stand where the script left it.
	scanned  = "«¦if err := in#.Err(); err != nil { $P(err) }¦$P(in#.Text(), in#.Scan(), in#.Text(), in#.Err())»"
	buffered = "in# := bufio.«NewReader(src#)¦NewReaderSize(src#, 32)»\n«¦¦in#.ReadString('\\n')\n»"
	leftover = "«¦¦rest#, _ := io.ReadAll(in#)\n$P(len(rest#))¦$P(fmt.Sprint(in#.ReadByte()))»"
	whole    = "data#, _ := io.ReadAll(src#)\n"
	table    = "in# := csv.NewReader(src#)\n«¦¦in#.FieldsPerRecord = «-1¦4»\n»«¦¦in#.ReuseRecord = true\n»«¦¦¦in#.LazyQuotes = true\n»" +
		"«¦¦¦in#.TrimLeadingSpace = true\n»«¦¦¦in#.Comment = '#'\n»«¦¦in#.Read()\n»"
	tabled = "«¦¦$P(in#.InputOffset())¦$P(fmt.Sprint(in#.Read()))»"
)

var lineReaders = []reader{
	{scanner, "for in#.Scan() {\nline# := «in#.Text()¦in#.Text()¦string(in#.Bytes())¦strings.TrimSpace(in#.Text())»", scanned},
	{scanner, "for in#.Scan() {\nline# := in#.Text()", scanned},
	{scanner, "for number# := 1; in#.Scan(); number#++ {\nline# := in#.Text()\nif number#%100 == 0 { $P(number#) }", scanned},
	{scanner, "for {\nif !in#.Scan() { break }\nline# := in#.Text()\n«¦if strings.HasSuffix(line#, \"ka\") && in#.Scan() { line# += in#.Text() }»", scanned},
	{scanner + "var line# string\n", "for in#.Scan() {\nline# = in#.Text()", "$P(line#)"},
	{"in# := bufio.NewScanner(src#)\nin#.Split(bufio.ScanWords)\n", "for in#.Scan() {\nline# := in#.Text()", scanned},
	{buffered, "for {\nraw#, err := in#.ReadString('\\n')\nif err «!= nil¦== io.EOF && raw# == \"\" || err != nil && err != io.EOF» { break }\nline# := strings.TrimRight(raw#, \"\\r\\n\")", leftover},
	{buffered, "for {\nraw#, err := in#.ReadBytes('\\n')\nif err != nil && len(raw#) == 0 { break }\nline# := string(bytes.TrimSpace(raw#))", leftover},
	{buffered, "for {\nraw#, _, err := in#.ReadLine()\nif err != nil { break }\nline# := string(raw#)", leftover},
	{buffered, "for line#, err := in#.ReadString('\\n'); err == nil; line#, err = in#.ReadString('\\n') {", leftover},
	{whole, "for «_, line# := range strings.Split(string(data#), \"\\n\")¦line# := range strings.Lines(string(data#))¦line# := range strings.SplitSeq(string(data#), \"\\n\")» {", ""},
	{whole, "for «_, raw# := range bytes.Split(data#, []byte(\"\\n\"))¦raw# := range bytes.Lines(data#)» {\nline# := string(bytes.TrimSpace(raw#))", ""},
	{"", "for line# := range linesOf(src#) {", ""},
	{"", "if err := eachLine(src#, func(line# string) error {", ""},
}

// A cut-off gzip stream gives the same error for ever, which is why only errors of parsing may be skipped.
var tableReaders = []reader{
	{table, "for {\ncells#, err := in#.Read()\nif «err == io.EOF¦errors.Is(err, io.EOF)» { break }\nif err != nil {\n$Z\n}", tabled},
	{table, "for {\ncells#, err := in#.Read()\nif err != nil {\nif err == io.EOF { break }\n$Z\n}", tabled},
	{table, "for {\ncells#, err := in#.Read()\nif err != nil { break }", tabled},
	{table, "for cells#, err := in#.Read(); err == nil; cells#, err = in#.Read() {", tabled},
	{table + "var cells# []string\nvar failure# error\n", "for {\nif cells#, failure# = in#.Read(); failure# != nil { break }", "$P(cells#, failure#)"},
	{table + "all#, failure# := in#.ReadAll()\nif failure# != nil { $P(failure#) }\n", "for _, cells# := range all# {", ""},
}

var valueReaders = []reader{
	{"in# := json.NewDecoder(src#)\n«¦¦in#.DisallowUnknownFields()\n»", "for in#.More() {\nvar r# record\nif err := in#.Decode(&r#); err != nil {\n$P(err)\nbreak\n}", "«¦$P(in#.InputOffset())»"},
	{"in# := json.NewDecoder(src#)\n", "for {\n«var r# record\nerr := in#.Decode(&r#)¦r# := new(record)\nerr := in#.Decode(r#)»\nif err == io.EOF { break } else if err != nil { log.Fatal(err) }", ""},
	{"in# := json.NewDecoder(src#)\nvar r# record\n", "for in#.Decode(&r#) == nil {", "$P(r#)"},
	{scanner, "for in#.Scan() {\nvar r# record\nif err := json.Unmarshal(in#.Bytes(), &r#); err != nil {\n$E\n}", scanned},
	{scanner + "var r# record\n", "for in#.Scan() {\n«¦r# = record{}»\nif err := json.Unmarshal([]byte(in#.Text()), &r#); err != nil {\n$E\n}", scanned},
}

// These cut line# into cells#.
var cutters = []string{
	`cells# := strings.Split(line#, ",")`, `cells# := strings.Split(line#, ",")`, `cells# := strings.SplitN(line#, ",", 4)`,
	`cells# := strings.FieldsFunc(line#, func(c rune) bool { return c == ',' })`,
}

// These turn cells# into r#, or into name#, n#, x# and note#.
var converters = []string{
	"r#, failed# := parse(cells#)\nif err := failed#; err != nil {\n$E\n}",
	short + "name#, note# := cells#[0], cells#[3]\nn#, err1# := strconv.Atoi(cells#[1])\nx#, err2# := strconv.ParseFloat(cells#[2], 64)\nif err := errors.Join(err1#, err2#); err != nil {\n$E\n}",
	short + "name#, note# := cells#[0], cells#[len(cells#)-1]\nn#, _ := strconv.Atoi(cells#[1])\nx#, _ := strconv.ParseFloat(cells#[column#], 64)",
	short + "name#, note# := strings.TrimSpace(cells#[0]), cells#[3]\nvar n# int\nif v, err := strconv.ParseInt(cells#[1], 10, «64¦16»); err != nil {\n$E\n} else { n# = int(v) }\nx# := numberOr(cells#[2], «0¦math.NaN()»)",
	short + "r# := record{Name: cells#[0], Note: cells#[3]}\nif _, err := fmt.Sscanf(cells#[1]+\" \"+cells#[2], \"%d %g\", &r#.N, &r#.X); err != nil {\n$E\n}",
	short + "r# := record{cells#[0], len(cells#[1]), numberOr(cells#[2], -1), strings.Join(cells#[3:], \";\")}",
}

// These turn raw# into name#, n#, x# and note#.
var byteConverters = []string{
	"parts# := bytes.Split(raw#, []byte{','})\nif len(parts#) < 4 { $C }\nname#, note# := string(parts#[0]), string(bytes.ToUpper(parts#[3]))\n" +
		"n#, _ := strconv.Atoi(string(parts#[1]))\nx# := numberOr(string(parts#[2]), 0)",
	"comma# := bytes.IndexByte(raw#, ',')\nname#, note# := string(raw#[:«comma#¦max(comma#, 0)»]), string(raw#[comma#+1:])\nn# := 0\n" +
		"for _, c# := range raw#[comma#+1:] {\nif c# == ',' { break }\nn# = n#*10 + int(c#-'0')\n}\nx# := float64(n#) / 10",
	"name# := string(raw#[:min(2, len(raw#))])\nslices.Reverse(raw#)\nnote#, n#, x# := string(raw#), len(raw#), float64(len(name#))",
}

const (
	short  = "«¦if len(cells#) < 4 { $C }\n¦if len(cells#) != 4 { $C }\n¦if len(cells#) < 4 { $C }\n»"
	header = "«¦¦¦¦if first# {\nfirst# = false\n$C\n}¦count#++\nif count# == 1 { $C }»\n"
)

func (g *generator) readingLoop(l *loop) string {
	open := "file#, failed# := os.Open(os.Getenv(\"INPUT\"))\ncheck(failed#)\ndefer file#.Close()\n"
	repeat := g.chance(12)
	if g.stdin && !repeat && g.chance(50) {
		open, g.stdin = "file# := os.Stdin\n", false
	}
	if g.format == Gzip {
		open += "src#, unpacking# := gzip.NewReader(file#)\ncheck(unpacking#)\n"
	} else {
		open += "«src# := file#¦src# := file#¦var src# io.Reader = file#¦src# := bufio.NewReader(file#)¦src# := io.LimitReader(file#, 3000)»\n"
	}

	var r reader
	switch {
	case g.format == JSON:
		r = valueReaders[g.IntN(len(valueReaders))]
	case g.chance(40):
		r = tableReaders[g.IntN(len(tableReaders))]
		r.head += "\n" + header + g.pick(converters...)
	case g.chance(15):
		r = reader{scanner, "for in#.Scan() {\nraw# := in#.Bytes()\n" + header + g.pick(byteConverters...), scanned}
	case g.chance(25):
		r = lineReaders[g.IntN(len(lineReaders))]
		r.head += "\n" + header + "name#, note#, found# := strings.Cut(line#, \",\")\n«¦if !found# { $C }»\nn#, x# := len(line#), numberOr(prefix(note#, 2), 0.1)"
	default:
		r = lineReaders[g.IntN(len(lineReaders))]
		r.head += "\n" + header + g.pick(cutters...) + "\n" + g.pick(converters...)
	}
	if g.format == Gzip {
		r.head = strings.ReplaceAll(r.head, "$Z", "if _, ok := err.(*csv.ParseError); !ok { break }\n$E")
	}
	r.head = strings.ReplaceAll(r.head, "$Z", "$E")

	suffix := g.name("")
	fill := func(text string) string { return g.fill(template.Name(text, suffix), l, scope{}, 0) }
	after, tail := fill(r.after)+"\n", "}\n"
	if strings.HasPrefix(r.head, "if") {
		tail = "return nil\n})" + l.inCallback()
	}
	label := ""
	if strings.HasPrefix(r.head, "for") && g.chance(15) {
		label = "reading" + suffix
		l.skip, l.stop = "continue "+label, "break "+label
	}
	text := fill(r.head) + "\n"
	for _, extra := range []struct{ name, value string }{{"first#", "true"}, {"count#", "0"}, {"column#", "«2¦len(os.Args) + 1»"}} {
		if mentions(text, fill(extra.name)) {
			l.before += fill(extra.name + " := " + extra.value + "\n")
		}
	}
	s := fields(fill("r#"))
	if strings.Contains(r.head, "name#") {
		s = scope{[]string{fill("name#"), fill("note#")}, []string{fill("n#")}, []string{fill("x#")}}
	}
	if strings.Contains(r.head, "cells#") && g.chance(20) { // the cells may be the reader's, to be used again
		keep := strings.Split(fill(g.pick(
			"var kept# [][]string;kept# = append(kept#, cells#«¦[1:]»)", "var kept# []string;«kept# = cells#¦if kept# == nil { kept# = cells# }»",
			"kept# := map[string][]string{};kept#[cells#[0]] = cells#", "var kept# []string;cells#[0] += \"!\"\nkept# = append(kept#, cells#[:2]...)",
		)), ";")
		l.before, text, l.after = l.before+keep[0]+"\n", text+keep[1]+"\n", l.after+g.println(fill("kept#"))
	}
	text += g.consume(l, s)
	if label != "" && mentions(text, label) {
		text = label + ":\n" + text
	}
	text = fill(open+r.open) + text + tail + after
	if repeat {
		text = "for range 2 {\n" + text + "}\n"
	}
	return text
}

// consume returns what a reading loop does with a row: work on it, load it for later passes, or both.
func (g *generator) consume(l *loop, s scope) string {
	var text string
	row := "record{" + s.texts[0] + ", " + s.ints[0] + ", " + s.floats[0] + ", " + s.texts[1] + "}"
	n := g.IntN(10)
	if n >= 3 {
		text = g.body(l, s)
	}
	if n == 0 || n == 1 || n == 3 || n == 4 {
		text, g.hasRows = text+"rows = append(rows, "+row+")\n", true
	}
	if n == 2 || n == 4 || n == 5 {
		text, g.hasGroups = text+g.fill("key# := $K\ngroups[key#] = append(groups[key#], "+row+")\n", l, s, 0), true
		l.after += g.pick("", "", g.println("len(groups)"), g.println(`groups["ka"]`))
	}
	return text
}
