// Each value has two slices of one array, which a copy would not.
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
			w = &window{all: make([]float64, 1, 64)}
			w.head = w.all
			m[key] = w
		}
		w.all = append(w.all, v)
		w.head = append(w.head, -v)
	}
	for _, key := range slices.Sorted(maps.Keys(m)) { // want reduce
		fmt.Println(key, m[key].all, m[key].head)
	}
}
