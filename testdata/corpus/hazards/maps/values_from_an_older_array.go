// Values point into an array that is changed after the loop.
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

type total struct {
	rows int
	sum  float64
}

func main() {
	var totals [8]total
	m := map[string]*total{} // want "did not make"
	in := bufio.NewScanner(os.Stdin)
	for in.Scan() { // want keyed
		station, text, _ := strings.Cut(in.Text(), ";")
		v, _ := strconv.ParseFloat(text, 64)
		key := text[len(text)/2:] + station[:min(1, len(station))]
		if v > -90 {
			m[key] = &totals[len(station)&7]
		}
	}
	for i := range totals {
		totals[i].rows = i
	}
	for _, key := range slices.Sorted(maps.Keys(m)) { // want reduce
		fmt.Println(key, *m[key])
	}
}
