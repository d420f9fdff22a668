// Two appends to one value write the same spare element.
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
	m := map[string][]float64{} // want "may be read again"
	in := bufio.NewScanner(os.Stdin)
	for in.Scan() { // want keyed
		station, text, _ := strings.Cut(in.Text(), ";")
		v, _ := strconv.ParseFloat(text, 64)
		key := text[len(text)/2:] + station[:min(1, len(station))]
		m[key] = append(m[key], v)
	}
	for _, key := range slices.Sorted(maps.Keys(m)) {
		a, b := append(m[key], 1), append(m[key], 2)
		fmt.Println(a, b, m["1A"])
	}
}
