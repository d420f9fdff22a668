package random

import "strings"

// sortSteps returns sorts of a slice with many ties, by comparators that are mostly orders, and now and then have a flaw.
func (g *generator) sortSteps() string {
	steps := sortedItems
	for range 3 + g.IntN(4) {
		less, sign := "return «false¦false¦false¦false¦false¦true»", "0"
		for range 1 + g.IntN(3) {
			key := g.pick("@.n", "@.n%5", "len(@.s)", "@.x", "-@.x", "@.s", "@.s[1:]", "strings.ToUpper(@.s)", "@.n*(math.MaxInt/20)", "@.s[@.n/39]", "weights#[@.n%7]")
			a, b := strings.ReplaceAll(key, "@", "a"), strings.ReplaceAll(key, "@", "b")
			if g.chance(40) {
				a, b = b, a
			}
			spell := strings.NewReplacer("@", a, "^", b).Replace
			less = spell(g.pick(
				"if @ != ^ { return @ < ^ }", "if @ != ^ { return !(@ >= ^) }", "if @ < ^ { return true } else if ^ < @ { return false }",
				"if c := cmp.Compare(@, ^); c != 0 { return c < 0 }", "if len(os.Args) «>¦<» 5 && @ != ^ { return @ > ^ }",
				"if (a.n > 9) != (b.n > 9) { return «a¦b».n > 9 }", "if @ «<¦<=¦==» ^ { return true }",
			)) + "\n" + less
			if sign = spell("cmp.Compare(@, ^), ") + sign; strings.HasPrefix(key, "@.n") && g.chance(50) {
				sign = spell("@ - ^, ") + sign
			}
		}
		steps += g.pick(
			"sort.«Slice¦SliceStable»(items#, func(i, j int) bool {\na, b := «items#[i], items#[j]¦&items#[i], &items#[j]»\n"+less+"\n})",
			"sort.«Slice¦SliceStable»(items#[9:], func(i, j int) bool {\na, b := «items#[i], items#[j]¦items#[9:][i], items#[j+9]»\n"+less+"\n})",
			"slices.«SortFunc¦SortStableFunc»(items#, func(a, b item#) int { return «¦-»cmp.Or("+sign+") })",
		) + "\n$P(places#())\n"
	}
	return steps
}

const sortedItems = `type item# struct {
	id, n int
	x     float64
	s     string
}
var items# []item#
weights# := map[int]float64{1: 2, 2: -1, 3: 2}
for i := range «40¦700¦3000» {
	n := i * 7919 % 1009 % «39¦39¦40»
	items# = append(items#, item#{i, n, math.Sqrt(float64(i%«13¦301» - «0¦0¦0¦1»)) * float64(i%3-1), "«a¦ab¦B¦abcdefghij»" + strings.Repeat("Aa", n%3) + strconv.Itoa(i%«3¦97»)[1:]})
}
places# := func() (sum int) {
	for _, e := range items# { sum = sum*31 + e.id }
	return sum + len(weights#)
}
`
