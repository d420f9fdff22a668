// Comparators whose keys do not stay with their rows.
package main

import (
	"bufio"
	"fmt"
	"os"
	"slices"
	"sort"
	"strconv"
	"strings"
)

type reading struct {
	line    int
	station string
	degrees float64
}

func load() (all []reading) {
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want ordered
		station, rest, _ := strings.Cut(in.Text(), ";")
		degrees, _ := strconv.ParseFloat(rest, 64)
		all = append(all, reading{len(all), station, degrees})
	}
	return all
}

// show prints a sum that depends on the place of every reading.
func show(all []reading) {
	sum := 0
	for _, r := range all {
		sum = sum*31 + r.line
	}
	fmt.Println(len(all), sum)
}

func main() {
	all := load()
	before := slices.Clone(all)
	sort.Slice(all, func(i, j int) bool { return before[i].degrees < before[j].degrees }) // want "parallel"
	show(all)
	sort.SliceStable(all[len(all)/2:], func(i, j int) bool { return all[i].degrees < all[j].degrees }) // want "parallel"
	show(all)
	slices.SortFunc(all, func(a, b reading) int { return all[a.line].line - all[b.line].line }) // want "parallel"
	show(all)
	if len(all) > 0 {
		first := &all[0].line
		slices.SortFunc(all, func(a, b reading) int { return a.line ^ *first - b.line ^ *first }) // want "the sort may move"
		show(all)
	}
}
