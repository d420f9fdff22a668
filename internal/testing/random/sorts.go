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
			"«sortBy¦sortWith»(items#, func(a, b item#) bool {\n"+less+"\n})",
			"{\nlist, k := append([]item#(nil), items#...), «0¦3¦20¦-1» * len(os.Args)\n«¦¦¦items# = list»\n"+
				"sort.«Slice¦SliceStable»(list, func(i, j int) bool {\na, b := list[i], list[j]\n"+less+"\n})\n"+firstRows+"\n}",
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

// firstRows looks at the start of a sorted list, and sometimes further.
const firstRows = `«for i, e := range list {
«¦¦if e.n%3 == 0 { continue }»
if i «==¦>=¦>» k { break }
$P(e.id)
}¦if len(list) > k && k > 0 { list = list[:k] }
$P(list[:«len(list)¦len(list)¦30»])¦for i := 0; i <= k && i < len(list); i++ { $P(list[«i¦i¦i+5»].id) }¦$P(list[0].id, list[:min(4, len(list))]«¦¦, list[len(list)-1].id»)»`
