package random

import (
	"fmt"
	"slices"
	"strings"
)

// A shape is a way to carry state from row to row. In its templates $a and $b are its variables,
// and $k, $j, $i, $f and $s are the row's key, small int, int, float and string.
type shape struct {
	a, b   string // initial values
	update string
	report string // the arguments of Println, or statements in which $P( stands for it
	read   string // an int that depends on the state, in terms of its variables and $k
}

const byKey = "for _, key := range «keysOf($a)¦slices.Sorted(maps.Keys($a))» { $P(key, «*$a[key]¦$a[key].n, $a[key].sum») }"

// exact shapes give the same result in any order of rows.
var exact = []shape{
	{a: "int(«0¦0¦17»)", update: "«$a++¦$a += $i¦$a -= $i¦$a = $a + $i¦$a ^= $i¦$a |= $i¦$a *= $i | 1»", report: "$a", read: "$a"},
	{a: "uint8(3)", update: "$a += uint8($i)", report: "$a", read: "int($a)"},
	{a: "int(«0¦math.MaxInt¦math.MinInt»)", update: "«$a = min($a, $i)¦$a = max($i, $a)¦if $i > $a { $a = $i }¦if $a >= $i { $a = $i }»", report: "$a", read: "$a"},
	{a: "bool(false)", update: "«$a = $a || $j == 3¦if $j == 3 { $a = true }¦$a = !$a»", report: "$a"},
	{a: "map[string]int{}", update: "«$a[$k]++¦$a[$k] += $i¦addTo($a, $k, $i)¦$a[$k] = $a[$k] + 1¦$a[$k] = max($a[$k], $i)»", report: "$a", read: "«$a[$k]¦len($a)»"},
	{a: "map[pair]int{}", update: "$a[pair{$k, $j}]«++¦ += $i»", report: "$a", read: "$a[pair{$k, 1}]"},
	{a: "map[string]bool{}", update: "$a[$s] = true", report: "«$a¦len($a)»", read: "len($a)"},
	{a: "map[int]struct{}{}", update: "$a[$i] = struct{}{}", report: "len($a)", read: "len($a)"},
	{a: "[8]int{}", update: "$a[$j]«++¦ += $i»", report: "$a", read: "$a[3]"},
	{a: "map[string]map[int]int{}", update: "«if $a[$k] == nil¦if _, ok := $a[$k]; !ok» { $a[$k] = map[int]int{} }\n$a[$k][$j]++", report: "$a", read: "len($a[$k])"},
}

var ordinary = []shape{
	{a: "int(1)", update: "$a = «$a¦$a¦-$a¦^$a» «+¦-¦*¦^¦&^» $i «+¦-¦*¦|» «$i¦$j¦-$i¦$a»", report: "$a", read: "$a"},
	{a: "float64(1)", update: "$a = $a «+¦-» $f «+¦-¦*¦/» «$f¦0.1¦-$f»", report: "$a"},
	{a: "map[string]int{}", update: "$a[$k] = $a[$k] «+¦-» $i «+¦-» $j", report: "$a"},
	{a: "«int8¦uint16¦int32¦uint64¦level»(1)", update: "«$a++¦$a--¦$a <<= $j\n$a++¦$a = $a>>1 - 3¦for range $j { $a += 100 }»", report: "$a", read: "int($a)"},
	{a: "[3]int{}", b: "[3]int{}", update: "$b = $a\n$a[$j%3] += $i\n«¦$a[0], $a[1] = $a[1], $a[0]¦if $a == $b { $a[2]++ }»", report: "$a, $b"},
	{a: "map[string][2]int{}", update: "two := $a[$k]\ntwo[$j%2] += $i\n$a[$k] = two", report: "$a"},
	{a: "map[[2]string]int{}", update: "$a[[2]string{$k, prefix($s, 1)}]++", report: "$a"},
	{a: "map[string]any{}", update: "switch old := $a[$k].(type) {\ncase nil: $a[$k] = $s\ncase string: $a[$k] = len(old) + $i\ncase int: $a[$k] = []string{$s}\n}", report: "$a"},
	{a: "map[string]map[string]bool{}", update: "if $a[$k] == nil { $a[$k] = map[string]bool{} }\n$a[$k][$s] = true", report: "$a"},
	{a: "map[string][]byte{}", update: "$a[$k] = append($a[$k], prefix($s, 2)...)", report: "$a"},
	{a: "[][]string(nil)", update: "$a = append($a, «strings.Fields($s)¦strings.Split($s, \"a\")¦[]string{$s, $k}¦vowels.FindAllString($s, -1)»)", report: "$a"},
	{a: "[]error(nil)", update: "$a = append($a, «errors.New($s)¦fmt.Errorf(\"%s: %w\", $s, io.EOF)¦&os.PathError{Op: $s, Err: io.EOF}»)", report: "$a"},
	{a: "[]any(nil)", update: "$a = append($a, «$s¦pair{$s, $j}¦[]byte($s)¦map[string]int{$s: 1}»)", report: "$a"},
	{a: "[]string(nil)", update: "$a = append($a, strings.Fields($s)...)", report: "$a"},
	{a: "(*record)(nil)", update: "if $a == nil || $i > $a.N { $a = &record{Name: $s, N: $i} }", report: "$a"},
	{a: "[]int(make([]int, 4))", update: "copy($a[1:], $a)\n$a[0] = $i", report: "$a", read: "$a[3]"},
	{a: "(hash.Hash32)(crc32.NewIEEE())", update: "«io.WriteString($a, $s)¦$a.Write([]byte($s))¦fmt.Fprintln($a, $f)»", report: "$a.Sum32()"},
	{a: "(*big.Int)(new(big.Int))", update: "$a.Add($a, big.NewInt(int64($i)))", report: "$a"},
	{a: "time.Time{}", update: "if when := time.Unix(int64($i%1000), 0).UTC(); when.After($a) { $a = when }", report: "$a"},
	{a: "float64(«0¦0¦1.5»)", update: "«$a += $f¦$a += $f * $f¦$a = $a*0.9 + $f¦$a -= $f»", report: "$a"},
	{a: "float32(0)", update: "$a += float32($f)", report: "$a"},
	{a: "«float64(0)¦float64(math.Inf(1))¦float64(math.Inf(-1))»", report: "$a",
		update: "«$a = min($a, $f)¦$a = math.Max($a, $f)¦if $f < $a { $a = $f }¦if $f >= $a { $a = $f }¦if !($f <= $a) { $a = $f }»"},
	{a: "float64(0)", b: `string("")`, update: "if «$f > $a¦$f >= $a¦math.Floor($f) < $a» { «$a, $b = $f, $s¦$a = $f\n$b = $s» }", report: "$a, $b", read: "len($b)"},
	{a: "int(-1)", b: `string("")`, update: "if $j «>¦>=» $a { $a, $b = $j, $s }", report: "$a, $b", read: "$a"},
	{a: `string("")`, update: `«$a = $s¦if $a == "" { $a = $s }¦if len($s) > len($a) { $a = $s }¦$a += prefix($s, 1)¦$a = max($a, $s)»`, report: "$a", read: "len($a)"},
	{a: "int(0)", update: "«$a = $a*31 + $i¦$a = $i - $a¦$a = ($a + $i) % 1000¦$a = $i¦$a += $i\n$a *= 3»", report: "$a", read: "$a"},
	{a: "int(0)", b: "int(1)", update: "«$a, $b = $b, $a+$i¦$a += $i\n$b += $a¦$b += $i - $a\n$a = $i»", report: "$a, $b", read: "$b"},
	{a: "int(0)", b: "float64(0)", update: "$a++\n«$b += $f¦$b += ($f - $b) / float64($a)»", report: "$a, $b", read: "$a"},
	{a: "tally{}", update: "«$a.add($f)¦$a = $a.with($s)¦$a.n++\n$a.last = $s»", report: "$a", read: "$a.n"},
	{a: "«[]float64(nil)¦[]float64{1}»", update: "$a = append($a, «$f¦$f, 1»)", report: "«$a¦len($a), median($a)»", read: "len($a)"},
	{a: "[]string(nil)", update: "$a = append($a, $s)«¦\nif len($a) > 3 { $a = $a[1:] }»", report: "$a", read: "len($a)"},
	{a: "[]int(nil)", update: "$a = append($a, $i)\nsort.Ints($a)\n$a = $a[:min(len($a), 5)]", report: "$a"},
	{a: "[]float64(make([]float64, 8))", update: "$a[$j] «+=¦=» $f", report: "$a"},
	{a: "[]tally(make([]tally, 8))", update: "«$a[$j].add($f)¦t := &$a[$j]\nt.n++\nt.last = $s»", report: "$a", read: "$a[2].n"},
	{a: "[][]int(make([][]int, 8))", update: "$a[$j] = append($a[$j], $i)", report: "$a"},
	{a: "map[string]float64{«¦\"ka\": 2»}", update: "«$a[$k] += $f¦$a[$k] = $f¦addTo($a, $k, $f)¦$a[$k] = 0.5*$a[$k] + $f¦if old, ok := $a[$k]; !ok || $f < old { $a[$k] = $f }»", report: "$a", read: "len($a)"},
	{a: "map[string]int{}", b: "map[string]float64{}", update: "key := $k\n$a[key]++\n«$b[key] += $f¦$b[key] += $f / float64($a[key])¦$b[$s] += $f»", report: "$a, $b", read: "$a[$k]"},
	{a: "map[string]tally{}", update: "«t := $a[$k]\nt.add($f)\n$a[$k] = t¦$a[$k] = $a[$k].with($s)¦t, ok := $a[$k]\nif !ok { t.last = $s }\nt.n += $i\nif $j > 0 { $a[$k] = t }»", report: "$a", read: "$a[$k].n"},
	{a: "map[string]*tally{}", update: "t«, ok := $a[$k]\nif !ok¦ := $a[$k]\nif t == nil» {\nt = &tally{last: $s}\n$a[$k] = t\n}\n«t.add($f)¦t.n++\nt.sum += $f»", report: byKey},
	{a: "map[string][]float64{}", update: "$a[$k] = append($a[$k], $f)", report: "«$a¦for _, key := range keysOf($a) { $P(key, median($a[key])) }»", read: "len($a[$k])"},
	{a: "map[int][]string{}", update: "$a[$j] = append($a[$j], $s)", report: "$a"},
	{a: "map[string]map[string]float64{}", update: "inner := $a[$k]\nif inner == nil {\ninner = make(map[string]float64)\n$a[$k] = inner\n}\ninner[prefix($s, 1)] += $f", report: "$a"},
	{a: "map[string]string{}", update: "«$a[$k] = $s¦if _, ok := $a[$k]; !ok { $a[$k] = $s }¦if $j < 2 { delete($a, $k) } else { $a[$k] += prefix($s, 1) }»", report: "$a", read: "len($a[$k])"},
	{a: "map[string]bool{}", b: "[]string(nil)", update: "if !$a[$k] {\n$a[$k] = true\n$b = append($b, $k)\n}", report: "$b", read: "len($b)"},
	{a: "map[string]int{}", b: "int(0)", update: "«if $a[$k] == 0 { $b++ }\n$a[$k]++¦$a[$k]++\n$b = max($b, $a[$k])¦$b++\n$a[$k] = $b¦$b += $i\n$a[$k]++»", report: "$a, $b", read: "$b"},
	{a: "(*strings.Builder)(new(strings.Builder))", update: "«$a.WriteString($s)¦fmt.Fprint($a, $i, $s)»", report: "$a.String()", read: "$a.Len()"},
	{a: "[]byte(nil)", b: "int(0)", update: "$a = strconv.AppendInt(append($a[:0], $s...), int64($i), 10)\n$b += len($a)", report: "«$b¦$b, string($a)»"},
	{a: "[]float64(nil)", b: "float64(0)", update: "$a = $a[:0]\nfor d := range $j + 1 { $a = append($a, $f*float64(d)) }\n$b += median($a)", report: "$b«¦, $a»"},
	{a: "[]*record(nil)", update: "$a = append($a, &record{Name: $s, N: $i})", report: "for _, r := range $a { $P(*r) }"},
}

// borderline shapes are records, tallies, sets, and maps with a tail or several keys, each beside some that only look alike.
var borderline = []shape{
	{a: "float64(«0¦-9¦math.NaN()»)", b: "[]string(nil)", report: "$a, $b", read: "len($b)",
		update: "if «¦$j > 1 && »«$f > $a¦$a <= $f¦!($f < $a)¦$f != $a¦$f < $a»«¦¦ && $j != 2¦ || $j == 7» { «$a = $f¦$a = $f¦$a = -$f¦if $j > 0 { $a = $f }»\n$b = append($b, $s) }"},
	{a: "record{}", report: "$a", read: "$a.N",
		update: "r := record{Name: $s, N: $i}\n«¦¦r.N %= 50\n»if «r.N > $a.N¦r.N <= $a.N¦len(r.Name) > len($a.Name)¦r.Name > $a.Name¦r.N > $a.N || r.N == $a.N && r.Name < $a.Name» { «¦¦r.N--\n»«$a = r¦$a = r¦$a.N = r.N» }"},
	{a: "int(0)", b: "int(0)", update: "switch n := $i; {\ncase n < $a: «¦¦$b++»\ncase n == $a: «¦$b++»\ndefault: $a, $b = n, 1\n}", report: "$a, $b", read: "$b"},
	{a: "[8][8]«int¦uint8»{}", update: "$a[$j][len($s)%8]«++¦--¦ += 3»«¦\n$a[0][$j]++¦\n$a[1][$j] *= 3¦\n$a[$j][$i%9]++»", report: "$a", read: "int($a[1][1])"},
	{a: "[]tally(make([]tally, 8))", update: "$a[$j].n += $i«¦\n$a[$j].sum += $f¦\n$a[7-$j].n--»", report: "$a", read: "$a[1].n"},
	{a: "[]string(«nil¦make([]string, 1, 4)»)", b: "int(0)", report: "$a, $b", read: "len($a)",
		update: "key := $k\n«found := slices.Contains($a, key)¦found := false\nfor _, have := range $a { if have == key { found = true«¦\nbreak¦\nbreak» } }»\n" +
			"if !found«¦¦ && $j > 0» { $a = append($a, «key¦key¦prefix(key, 1)»)«¦\n$b += $i¦\n$a = $a[len($a)/5:]» }«¦¦ else { $b++ }»"},
	{a: "map[string]int{}", b: "[]string(nil)", report: "$a, $b", read: "«len($b)¦$a[$k]»",
		update: "key := $k\nif «_, ok := $a[key]; !ok¦$a[key]%5 == 0¦$a[key] > $i» { $b = append($b, «key¦$s¦strconv.Itoa($a[key])»)«¦¦\ndelete($a, key)» }\n$a[key] += «1¦$j¦len($b)»"},
	{a: "map[string]int{}", b: "[]string(nil)", report: "$a, $b",
		update: "for _, w := range strings.Split($s, \"a\") {\nif $a[w]++; $a[w] «== 1¦%3 == 0» { $b = append($b, w) }\n}«¦\n$a[$k] *= 2»"},
	{a: "map[string]*tally{}", b: "[]tally(nil)", report: "$b, len($a)", read: "len($b)",
		update: "key := $k\nt«, ok := $a[key]\nif !ok¦ := $a[key]\nif t == nil» || t.n > $j {\n«if t != nil¦if t != nil¦if $j == 1» { $b = append($b, *t) }\nt = &tally{last: $s}\n$a[key] = t\n}\nt.add($f)"},
	{a: "map[string]float64{}", report: "$a", read: "len($a)",
		update: "«if $j > 3 { $a[$k] += $f } else { $a[\"ka\"] *= 0.5 }¦$a[$k] += $f\n$a[prefix($s, 2)] /= 2¦x, y := $k, prefix($s, 2)\n$a[x], $a[y] = $a[x]+1, $a[y]+$f¦x := $k\n$a[x]++\n$a[$s] -= $f\n$a[x] *= 0.5»"},
	{a: "map[string]bool{}", b: "[]string(nil)", report: "$b",
		update: "x, y := $k, prefix($s, 2)\nif !$a[x] { $a[x] = true\n$b = append($b, x) }\nif !$a[y] { $a[y] = true\n$b = append($b, y) }"},
	{a: "map[string]int{}", b: "map[string]int{}", report: "$a, $b", read: "len($b)",
		update: "x := $k\ny := «x + \" \" + $s¦x + \"a\" + $s¦$s + \"a\" + x¦x + $s»\n$a[y]++\n«$b[x] = max($b[x], $a[y])¦if $a[y] == 1 { $b[x]++ }¦$b[x] += $a[y]\n$a[y] += $b[x] % 3»"},
	{a: "map[string]int{}", b: "int(«0¦7»)", report: "$a, $b",
		update: "«$b++¦$b -= 2¦if $j > 0 { $b++ }»\n«if $a[$k] == 0 { $a[$k] = $b }¦$a[$k] += $b¦$a[$k] = $b - $a[$k]¦$a[strconv.Itoa($b%3)]++»«¦¦\n$b++»"},
	{a: "record{}", b: "int(0)", report: "$a, $b", update: "if x := $f; x «>¦<=» $a.X { $a = record{Name: $s, N: $b, X: x} }\n$b++"},
	{a: "[]string(nil)", report: "$a",
		update: "key, at := $k, -1\nfound := false\nfor n := «0¦0¦1»; n < len($a); n++ { if $a[n] == key { found, at = true, n«¦\nbreak¦\nbreak» } }\nif «!found¦!found¦!found || at == 2»«¦ && at < 9» { $a = append($a, key) }"},
	{a: "map[pair]int{}", b: "map[string]int{}", report: "$a, $b", read: "len($b)",
		update: "x := $k\ny := pair{x, $j}\n$a[y]++\n«$b[x] = max($b[x], $a[y])¦$b[x] += $a[y]\n$a[y] += $b[x] % 3»"},
}

// In a hazard, a second statement in the value of b, after a semicolon, ties the variables together.
var hazards = []shape{
	{a: "map[string]*tally{}", b: "[]*tally(nil)", update: "if $a[$k] == nil {\n$a[$k] = new(tally)\n$b = append($b, $a[$k])\n}\n$a[$k].add($f)«¦\n$b[0].n++»", report: "for _, t := range $b { $P(*t) }"},
	{a: "map[string]*tally{}", update: "t := new(tally)\nfor _, w := range strings.Fields($s) {\nif $a[w] == nil { $a[w] = t }\n$a[w].add($f)\n}", report: byKey},
	{a: "map[string][]int{}", b: "[]int(make([]int, 1, 4))", update: "if $a[$k] == nil { $a[$k] = $b }\n$a[$k] = append($a[$k], $i)", report: "$a"},
	{a: "map[string]map[int]int{}", b: "map[int]int{}", update: "if $a[$k] == nil { $a[$k] = $b }\n$a[$k][$j] = $a[$k][$j]*3 + $i", report: "$a"},
	{a: "[][]int(nil)", b: "[]int(make([]int, 2))", update: "$b[0] = $i\n$a = append($a, «$b¦$b[:1]¦slices.Clone($b)»)", report: "$a"},
	{a: "map[string]int{}", b: "map[string]int(nil); $b = $a", update: "$a[$k]++\n$b[prefix($s, 2)] *= 2", report: "$a"},
	{a: "map[string]int(nil)", update: "if $i%53 == 7 { $a[$k]++ }", report: "$a"},
	{a: "map[string]*tally{}", b: `(*tally)(new(tally)); $a["ka"], $a["lo"] = $b, $b`, update: "if t := $a[$k]; t != nil { t.add($f) }", report: "*$b"},
	{a: "map[string]*tally{}", b: "(*tally)(new(tally))", update: "if $a[$k] == nil { $a[$k] = $b }\n$a[$k].add($f)", report: byKey},
	{a: "map[string]*tally{}", update: "if $j > 0 && $a[$k] == nil { $a[$k] = new(tally) }\nif $i%41 == 0 || $j > 0 { $a[$k].n++ }", report: byKey},
	{a: "[]float64(make([]float64, 9))", b: "[]float64(nil); $b = $a[1:]", update: "$a[$j] += $f\n$b[$j] *= 0.5", report: "$a"},
	{a: "[]int(make([]int, 50))", b: "[]int(nil); $b = $a[:0]", update: "$b = append($b, $i«¦+$a[0]»)", report: "$a, len($b)"},
	{a: "[]int(make([]int, 9))", b: `map[string][]int{}; $b["ka"], $b["lo"] = $a[:0], $a[:1]`, update: "$b[$k] = append($b[$k], $i)", report: "$a, $b"},
	{a: "int(0)", b: "(*int)(nil); $b = &$a", update: "$a += $i\n*$b «*= 3¦+= 1»", report: "$a"},
	{a: "int(0)", b: "(func() int)(nil); $b = func() int { return $a }", update: "$a += $i + $b()%3", report: "$a"},
	{a: "map[string]int{}", update: "«$a[$k] += $a[prefix($s, 2)] + 1¦$a[$k] = len($a)¦$a[$k]++\nif len($a) > 6 { clear($a) }¦$a[$k]++\nif $i%17 == 0 { $a = map[string]int{} }¦$a[$k] = $i\n$a[$s] += 1»", report: "$a"},
	{a: "map[float64]int{}", update: "$a[«math.Round($f/50)¦math.Sqrt(math.Floor($f/50))»]++", report: "len($a), $a[0], slices.ContainsFunc(slices.Collect(maps.Keys($a)), func(k float64) bool { return k == 0 && math.Signbit(k) })"},
	{a: "map[any]int{}", update: "$a[$k]++\n$a[$j]++", report: `len($a), $a["ka"], $a[1]`},
	{a: "[]int(make([]int, 990))", update: "$a[$i%1000]++", report: "slices.Max($a)"},
	{a: "map[string]int{}", update: "$a[$k] += 1000 / ($a[$k]%89 - 70)", report: "$a"},
	{a: "[]*tally(nil)", b: "tally{}", update: "$b.n = $i\n$a = append($a, &$b)", report: "for _, t := range $a[:min(len($a), 3)] { $P(*t) }"},
	{a: "[]func() string(nil)", update: "kept := $s\n$a = append($a, func() string { return kept })\nkept += \"!\"", report: "for _, f := range $a { $P(f()) }"},
	{a: "tally{}", b: "map[string]int{}", update: "if $j > 2 { $a.last = $k }\n$b[$a.last]++", report: "$b"},
}

// typeOf returns the type that starts a conversion or a composite literal.
func typeOf(value string) string {
	if strings.HasSuffix(value, "}") {
		return value[:strings.LastIndexByte(value, '{')]
	}
	depth := 0
	for i := len(value) - 1; ; i-- {
		if depth += map[byte]int{')': 1, '(': -1}[value[i]]; depth == 0 {
			return strings.TrimSuffix(strings.TrimPrefix(value[:i], "("), ")")
		}
	}
}

// A state is a shape that has been given a home.
type state struct {
	shape
	variables map[byte]string
	// call, if set, is how the update is reached: a function of the row's five values.
	call   string
	global bool
}

const parameters = "k string, j, i int, f float64, s string"

// newState declares a state for the loop l: as locals, package variables or fields, and updated
// in place or through a closure, a function or a method.
func (g *generator) newState(l *loop) *state {
	from := slices.Concat(exact, ordinary)
	if l.anyOrder {
		from = exact
	} else if g.chance(12) {
		from = hazards
	} else if g.chance(20) {
		from = borderline
	}
	st := &state{shape: from[g.IntN(len(from))], variables: map[byte]string{}}
	same := func(kind byte) string { return "$" + string(kind) }
	st.a, st.b, st.update = g.expand(st.a, same), g.expand(st.b, same), g.expand(st.update, same)
	second, tie, _ := strings.Cut(st.b, "; ")
	values := slices.DeleteFunc([]string{st.a, second}, func(v string) bool { return v == "" })
	// bodyFor gives the update inside a function, where variable number i is spelt name(i).
	bodyFor := func(name func(i int) string) string {
		return g.expand(st.update, func(kind byte) string {
			if kind == 'a' || kind == 'b' {
				return name(int(kind - 'a'))
			}
			return string(kind)
		})
	}
	own := func(i int) string { return st.variables['a'+byte(i)] }

	home, holder, indirect := g.pick("local", "local", "local", "global", "field"), g.name("state"), g.chance(35)
	var fields, literal, pointers, addresses string
	for i, value := range values {
		name := g.name("v")
		st.variables['a'+byte(i)] = name
		switch home {
		case "local":
			l.before += name + " := " + value + "\n"
			pointers, addresses = pointers+fmt.Sprintf("p%d *%s, ", i, typeOf(value)), addresses+"&"+name+", "
		case "global":
			g.top, st.global = append(g.top, "var "+name+" = "+value), true
		case "field":
			st.variables['a'+byte(i)] = holder + "." + name
			fields, literal = fields+name+" "+typeOf(value)+"\n", literal+name+": "+value+", "
		}
	}
	if home == "field" {
		declaration := fmt.Sprintf("type %sType struct {\n%s}\n", holder, fields)
		if indirect || g.chance(50) {
			g.top = append(g.top, declaration)
		} else {
			l.before += declaration
		}
		l.before += fmt.Sprintf("%s := %s%[1]sType{%[3]s}\n", holder, g.pick("", "&"), literal)
	}
	if tie != "" {
		l.before += st.fill(g, tie, scope{}) + "\n"
	}

	switch update := g.name("update"); {
	case !indirect:
	case home == "field":
		g.top = append(g.top, fmt.Sprintf("func (%s *%[1]sType) %s(%s) {\n%s\n}", holder, update, parameters, bodyFor(own)))
		st.call = holder + "." + update + "("
	case home == "global":
		g.top = append(g.top, fmt.Sprintf("func %s(%s) {\n%s\n}", update, parameters, bodyFor(own)))
		st.call = update + "("
	case g.chance(50):
		l.before += fmt.Sprintf("%s := func(%s) {\n%s\n}\n", update, parameters, bodyFor(own))
		st.call = update + "("
	default:
		body := bodyFor(func(i int) string { return fmt.Sprintf("(*p%d)", i) })
		g.top = append(g.top, fmt.Sprintf("func %s(%s%s) {\n%s\n}", update, pointers, parameters, body))
		st.call = update + "(" + addresses
	}

	report := st.printed(g)
	if g.chance(15) { // so that the state shows after a panic or an early return
		l.before += "defer func() {\n" + report + "\n}()\n"
	} else {
		l.after += report + "\n"
	}
	return st
}

// printed returns statements that print the state.
func (st *state) printed(g *generator) string {
	report := st.fill(g, st.report, scope{})
	if strings.HasPrefix(report, "for ") {
		return report + "\n"
	}
	return g.println(report)
}

// fill expands one of the shape's templates, with one expression for each of the row's values.
func (st *state) fill(g *generator, template string, s scope) string {
	chosen := map[byte]string{}
	return g.expand(strings.ReplaceAll(template, "$P(", strings.TrimSuffix(g.println(""), ")\n")), func(kind byte) string {
		if st.variables[kind] != "" {
			return st.variables[kind]
		}
		if chosen[kind] == "" {
			chosen[kind] = g.expression(kind&^0x20, s, 2)
		}
		return chosen[kind]
	})
}

// statement returns one update of the state from the scope.
func (st *state) statement(g *generator, s scope) string {
	if st.call != "" {
		return st.fill(g, st.call+"$k, $j, $i, $f, $s)\n", s)
	}
	text := st.fill(g, st.update, s) + "\n"
	if strings.Contains("\n"+st.update, " := ") {
		return "{\n" + text + "}\n"
	}
	return text
}
