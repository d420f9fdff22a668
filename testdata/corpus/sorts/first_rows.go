// Sorts of which only the first rows are looked at, with and without ties among those.
package main

import (
	"bufio"
	"cmp"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"sort"
	"strconv"
	"strings"
)

var top = flag.Int("top", 7, "how many to show")

type count struct {
	name string
	n    int
}

type reading struct {
	station string
	degrees float64
}

func commonest(counts map[string]int, k int) []count {
	list := make([]count, 0, len(counts))
	for name, n := range counts {
		list = append(list, count{name, n})
	}
	sort.Slice(list, func(i, j int) bool { // want "only the first rows.* to k"
		return list[i].n > list[j].n || list[i].n == list[j].n && list[i].name < list[j].name
	})
	if len(list) > k {
		list = list[:k]
	}
	return list
}

func main() {
	flag.Parse()
	var all []reading
	counts := map[string]int{}
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want keyed+reduce
		station, text, _ := strings.Cut(in.Text(), ";")
		degrees, _ := strconv.ParseFloat(text, 64)
		all = append(all, reading{station, degrees})
		counts[station]++
	}
	fmt.Println(commonest(counts, 5), commonest(counts, 0))

	names := slices.Collect(maps.Keys(counts))
	slices.SortFunc(names, func(a, b string) int { return cmp.Compare(b, a) }) // want `only the first rows.* \*top`
	for i, name := range names {                                               // want reduce
		fmt.Print(name)
		if i > *top {
			break
		}
	}

	tied := slices.Collect(slices.Values(all))
	sort.Slice(tied, func(i, j int) bool { return len(tied[i].station) < len(tied[j].station) }) // want "only the first rows"
	fmt.Println(tied[:min(3, len(tied))])

	sizes := slices.Sorted(maps.Values(counts))
	largest := slices.Clone(sizes)
	slices.SortStableFunc(largest, func(a, b int) int { return cmp.Compare(b, a) }) // want "only the first rows"
	fmt.Println(largest[:min(4, len(largest))], sizes)

	sort.SliceStable(all, func(i, j int) bool { return int(all[i].degrees/10) > int(all[j].degrees/10) })
	for i := 0; i < 20 && i < len(all); i++ {
		fmt.Println(all[i])
	}
}
