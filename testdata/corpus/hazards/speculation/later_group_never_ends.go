// Groups fail in different ways: the first in order wins, though a later one fails sooner or never ends.
package main

import (
	"bufio"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
)

func score(size int, xs []float64) (sum float64) {
	if size == 13 {
		os.Exit(7)
	}
	for size > 13 { // want serial
		size |= 16
	}
	for round := range 500000 / len(xs) {
		for _, x := range xs {
			sum += math.Sin(x + float64(round))
		}
	}
	if size == 12 {
		return xs[len(xs)]
	}
	return sum
}

func main() {
	groups := map[int][]float64{12: {0}}
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want ordered
		name, value, _ := strings.Cut(in.Text(), ";")
		x, _ := strconv.ParseFloat(value, 64)
		size := min(max(len(name), 11), 14)
		groups[size] = append(groups[size], x)
	}
	for _, size := range slices.Sorted(maps.Keys(groups)) { // want reduce
		fmt.Println(size, score(size, groups[size]))
	}
}
