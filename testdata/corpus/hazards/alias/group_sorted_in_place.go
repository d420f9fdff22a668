// The per-group function reorders its group, and a later loop sees that.
package main

import (
	"bufio"
	"fmt"
	"maps"
	"os"
	"slices"
	"sort"
	"strconv"
	"strings"
)

func median(xs []float64) float64 {
	sort.Float64s(xs)
	return xs[len(xs)/2]
}

func main() {
	groups := map[string][]float64{}                   // want "not split into groups: a group is changed"
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want keyed
		name, value, _ := strings.Cut(in.Text(), ";")
		x, _ := strconv.ParseFloat(value, 64)
		groups[name] = append(groups[name], x)
	}
	names := slices.Sorted(maps.Keys(groups))
	for _, name := range names { // want serial "median"
		fmt.Println(name, groups[name][0], median(groups[name]), groups[name][0])
	}
	for _, name := range names { // want reduce
		fmt.Println(groups[name][0])
	}
}
