// Keys that are an order in the text, but not for these values.
package main

import (
	"bufio"
	"fmt"
	"math"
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
	for i := 0; i < len(all); i += 97 {
		all[i].degrees = math.NaN()
	}
	sort.SliceStable(all, func(i, j int) bool { return all[i].degrees < all[j].degrees }) // want "parallel"
	show(all)
	const large = math.MaxInt / 3
	slices.SortFunc(all, func(a, b reading) int { return (a.line%7-3)*large - (b.line%7-3)*large }) // want "parallel"
	show(all)
	sort.Slice(all, func(i, j int) bool { return all[i].line%9 <= all[j].line%9 }) // want "not a strict order"
	show(all)
}
