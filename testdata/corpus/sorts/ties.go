// Every form of sort, with ties whose order can be seen.
package main

import (
	"bufio"
	"cmp"
	"fmt"
	"maps"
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

type byDegrees []reading

func (x byDegrees) Len() int           { return len(x) }
func (x byDegrees) Less(i, j int) bool { return x[i].degrees < x[j].degrees }
func (x byDegrees) Swap(i, j int)      { x[i], x[j] = x[j], x[i] }

func main() {
	all := load()
	sort.Slice(all, func(i, j int) bool { return all[i].station > all[j].station }) // want "parallel, by e.station descending"
	show(all)
	sort.Sort(byDegrees(all)) // want "parallel, by e.degrees"
	show(all)
	slices.SortFunc(all, func(a, b reading) int { // want "parallel, by len.*, then e.line % 5 descending"
		return cmp.Or(len(a.station)-len(b.station), cmp.Compare(b.line%5, a.line%5))
	})
	show(all)
	sort.Stable(sort.Reverse(byDegrees(all))) // want "parallel"
	show(all)
	third := len(all) / 3
	sort.SliceStable(all[third:], func(i, j int) bool { // want "parallel"
		a, b := &all[third+i], &all[third+j]
		if len(os.Args) > 5 {
			return a.line < b.line
		}
		return strings.ToLower(a.station) < strings.ToLower(b.station)
	})
	show(all)

	counts, places := map[string]int{}, make([]int, len(all))
	for i, r := range all { // want keyed+reduce
		counts[r.station]++
		places[i] = i
	}
	names := slices.Sorted(maps.Keys(counts))
	sort.Slice(names, func(i, j int) bool { return counts[names[i]]%3 < counts[names[j]]%3 })          // want "parallel"
	sort.Slice(places, func(i, j int) bool { return all[places[i]].degrees < all[places[j]].degrees }) // want "parallel"
	fmt.Println(names, places[:min(50, len(places))])
}
