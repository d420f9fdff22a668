// A key panics for some rows, and the script looks at what the sort had done by then.
package main

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"slices"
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
	defer func() {
		fmt.Println(recover())
		show(all)
	}()
	slices.SortFunc(all, func(a, b reading) int { // want "parallel"
		return cmp.Or(cmp.Compare(a.line*7919%10007, b.line*7919%10007), cmp.Compare(a.station[a.line%9], b.station[b.line%9]))
	})
}
