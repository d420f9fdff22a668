// Two look-ups of one key give slices of the same array.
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
	m := map[string][]float64{} // want "may be compared"
	in := bufio.NewScanner(os.Stdin)
	for in.Scan() { // want keyed
		station, text, _ := strings.Cut(in.Text(), ";")
		v, _ := strconv.ParseFloat(text, 64)
		key := text[len(text)/2:] + station[:min(1, len(station))]
		m[key] = append(m[key], v)
	}
	same := 0
	for _, key := range slices.Sorted(maps.Keys(m)) { // want reduce
		if &m[key][0] == &m[key+""][0] {
			same++
		}
	}
	fmt.Println(same, m["1A"])
}
