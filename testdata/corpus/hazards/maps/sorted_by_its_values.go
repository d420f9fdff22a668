// The keys of a sort come from a map in partitions, which every worker then reads.
package main

import (
	"bufio"
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"sort"
	"strings"
)

func rank(m map[string]int, name string) int {
	if n, ok := m[name]; ok {
		return n % len(m)
	}
	return -1
}

func main() {
	counts := map[string]int{}                         // want "counts stays in partitions"
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want keyed
		name, _, _ := strings.Cut(in.Text(), ";")
		counts[name]++
	}
	names := slices.Sorted(maps.Keys(counts))
	sort.Slice(names, func(i, j int) bool { return counts[names[i]] > counts[names[j]] }) // want "is parallel, by .*counts.* descending"
	fmt.Println(names)
	names = append(names, "none")
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(rank(counts, a)-rank(counts, b), cmp.Compare(b, a)) }) // want "is parallel, by rank"
	fmt.Println(names)
}
