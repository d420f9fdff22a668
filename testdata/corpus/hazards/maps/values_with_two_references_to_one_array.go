// Each value has two slices of one array, and a pointer into itself, which a copy would not.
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

type window struct {
	all, head []float64
	rows      int
	count     *int
}

func main() {
	m := map[string]*window{} // want "can spill"
	in := bufio.NewScanner(os.Stdin)
	for in.Scan() { // want keyed
		station, text, _ := strings.Cut(in.Text(), ";")
		v, _ := strconv.ParseFloat(text, 64)
		key := text[len(text)/2:] + station[:min(1, len(station))]
		w := m[key]
		if w == nil {
			w = &window{all: make([]float64, 4)}
			w.head, w.count = w.all[:2], &w.rows
			m[key] = w
		}
		if len(w.head) > 1 && w.count != nil {
			w.head[1] += v
			*w.count++
		}
	}
	for _, key := range slices.Sorted(maps.Keys(m)) {
		fmt.Println(key, m[key].all, m[key].rows)
	}
}
