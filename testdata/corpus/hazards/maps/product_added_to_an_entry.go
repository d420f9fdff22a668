// Where Go fuses a product with the sum in an entry, it must still do so.
//
//oracle:floats
package main

import (
	"bufio"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
)

func main() {
	sums := map[string]float64{}                       // want "sums stays in partitions"
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want keyed
		_, cell, _ := strings.Cut(in.Text(), ";")
		v, _ := strconv.ParseFloat(cell, 64)
		sums[cell] += v
	}
	x := 0.1
	for _, key := range slices.Sorted(maps.Keys(sums)) {
		x = x/3 + sums[key]
		product := x * 1.7
		sums[key] -= product
		sums[key] += x * x
		fmt.Println(sums[key])
	}
}
