// A slice that has been cut shows its old elements, its capacity, and that it is not nil.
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
	m := map[string][]float64{} // want "all of it can spill"
	in := bufio.NewScanner(os.Stdin)
	for in.Scan() { // want keyed
		station, text, _ := strings.Cut(in.Text(), ";")
		v, _ := strconv.ParseFloat(text, 64)
		key := text[len(text)/2:] + station[:min(1, len(station))]
		xs := append(m[key], v)
		if v < -20 {
			xs = xs[:0]
		} else if v > 40 {
			xs = nil
		}
		m[key] = xs
	}
	for _, key := range slices.Sorted(maps.Keys(m)) { // want reduce
		xs := m[key]
		fmt.Println(key, xs == nil, len(xs), xs[:cap(xs)])
	}
}
