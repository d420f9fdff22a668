// The row that ends the loop gives a second key the same value.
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
	m := map[string]*total{} // want "its entries can spill"
	in := bufio.NewScanner(os.Stdin)
	for in.Scan() { // want keyed
		station, text, _ := strings.Cut(in.Text(), ";")
		v, err := strconv.ParseFloat(text, 64)
		key := text[len(text)/2:] + station[:min(1, len(station))]
		if err != nil {
			m[key] = m["1A"]
			break
		}
		t := m[key]
		if t == nil {
			t = &total{}
			m[key] = t
		}
		t.rows++
		t.sum += v

	}
	for _, key := range slices.Sorted(maps.Keys(m)) {
		if t := m[key]; t != nil {
			t.rows++
			fmt.Println(key, *t)
		}
	}
}
