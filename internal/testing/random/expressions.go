package random

import "slices"

// A scope lists what expressions may be built from. In a loop's body no list is empty,
// and no item is a constant, so that no expression overflows or divides by zero when compiled.
type scope struct{ texts, ints, floats []string }

func (s scope) with(more scope) scope {
	return scope{slices.Concat(s.texts, more.texts), slices.Concat(s.ints, more.ints), slices.Concat(s.floats, more.floats)}
}

// forms gives the compound expressions of each kind: S a string, I an int, F a float, B a condition that often
// holds, R one that seldom does, K a string with few values, and J an int from 0 to 7.
var forms = map[byte][]string{
	'S': {
		"strings.«ToUpper¦ToLower¦TrimSpace»($S)", "prefix($S, «1¦3»)", `($S + "/" + $S)`, "strconv.Itoa($I)",
		`fmt.Sprintf("%s:%«d¦03d¦x»", $S, $I)`, `fmt.Sprintf("%«.2f¦v¦g»", $F)`, `strings.Trim($S, "a k")`, "fmt.Sprint(level($I))",
		`strings.ReplaceAll($S, "a", "<>")`, `vowels.ReplaceAllString($S, "_")`, `strings.Join(strings.Fields($S), "+")`,
		"time.Unix(int64($I)*9000, 0).UTC().Format(time.DateOnly)", "strconv.FormatFloat($F, 'f', 1, 64)", `strings.TrimPrefix($S, "k")`,
	},
	'I': {
		"len($S)", "($I «+¦-¦*¦^¦&» $I)", "($I «%¦/¦*» «3¦7¦100»)", "($I << «3¦58»)", "digest($S)", "orbit($I)", "fib($J)",
		"«min¦max»($I, $I)", `strings.«Count¦Index»($S, "a")`, "utf8.RuneCountInString($S)", "primes[$J]", "clamp($I, -5, 400)",
		"guarded($I, $I)", "($I - -$I)", "(-(-$I))", "(^$I &^ $I)", "($I - ($I - 1))", "int(int8($I))", "int(math.Mod(math.Abs(numberOr($S, 3)), 50))", "len(strings.Fields($S))",
	},
	'F': {
		"($F «+¦-¦*¦/» $F)", "($F*«0.1¦3» + $F)", "float64($I)", "math.«Sqrt¦Abs¦Floor¦Sin¦Log¦Round»($F)", "series($F)", "product($F, $F)",
		"«min¦max¦math.Min¦math.Max»($F, $F)", "weights[$K]", "float64(float32($F))", "(-$F)", "numberOr($S, 0.5)", "clamp($F, -1, 1)",
		"median([]float64{$F, $F, 1})",
	},
	'B': {
		"$I%«2¦3» == 0", "$I «<¦>» «5¦300»", "$F «<¦>¦>=» «0¦10»", `$S «!= ""¦< "m"»`, `strings.«Contains¦HasPrefix»($S, "«a¦k»")`,
		"($B «&&¦||» $B)", "!math.IsNaN($F)", "vowels.MatchString($S)", "len($S) > 3",
	},
	'R': {"$I%«97¦211» == 42", "$F > 140", `$S == "rare"`, "($R && $B)", "math.IsNaN($F)", "$I == 777"},
	'K': {"$s", "$s", "$s", "prefix($S, «1¦2»)", "strings.ToLower($s)", "strconv.Itoa($J)"},
	'J': {"bucket($I)", "($I & 7)", "(len($S) % 8)"},
}

// expression returns an expression of a kind in forms. The kinds s, i and f are plain items of the scope.
func (g *generator) expression(kind byte, s scope, depth int) string {
	plain := map[byte][]string{'S': s.texts, 'I': s.ints, 'F': s.floats}[kind&^0x20]
	if plain != nil && (kind >= 'a' || depth <= 0 || g.chance(55)) {
		return plain[min(g.IntN(len(plain)), g.IntN(len(plain)))]
	}
	return g.expand(g.pick(forms[kind]...), func(kind byte) string { return g.expression(kind, s, depth-1) })
}
