// Lists and groups that pass through generic functions, with several instances of each.
package main

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
)

var text string

func lines() *bufio.Scanner { return bufio.NewScanner(strings.NewReader(text)) }

type row struct {
	name   string
	length int
}

func parse(line string) row {
	name, _, _ := strings.Cut(line, ";")
	return row{name, len(line)}
}

func load[T any](convert func(string) T) []T {
	var all []T                     // want "all stays in chunks"
	for in := lines(); in.Scan(); { // want reduce
		all = append(all, convert(in.Text()))
	}
	return all
}

func sum[T any](xs []T, of func(T) int) (total int) { // want "xs stays in chunks"
	for i, x := range xs {
		total += i % 7 * of(x)
	}
	return total
}

func groupBy[K comparable, T any](xs []T, key func(T) K) map[K][]T {
	groups := map[K][]T{}  // want "groups is split"
	for _, x := range xs { // want keyed
		k := key(x)
		groups[k] = append(groups[k], x)
	}
	return groups
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text = string(data)
	rows, lengths := load(parse), load(func(line string) int { return len(line) })
	lengths = append(lengths, 1, 2)
	fmt.Println(sum(rows, func(r row) int { return r.length }), sum(lengths, func(n int) int { return n }), sum(nil, func(bool) int { return 1 }))

	byName := groupBy(rows, func(r row) string { return r.name })
	for _, name := range slices.Sorted(maps.Keys(byName)) { // want reduce
		group := byName[name]
		fmt.Println(name, len(group), group[len(group)/2])
	}
}
