// A row stores one pointer under two keys, and the pass after the loop changes it through each.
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
	m := map[string]*total{} // want "hold pointers"
	in := bufio.NewScanner(os.Stdin)
	for in.Scan() { // want keyed
		station, text, _ := strings.Cut(in.Text(), ";")
		v, _ := strconv.ParseFloat(text, 64)
		key := text[len(text)/2:] + station[:min(1, len(station))]
		t := &total{sum: v}
		for _, k := range []string{key, key + "!"} {
			m[k] = t
		}
	}
	for _, key := range slices.Sorted(maps.Keys(m)) {
		t := m[key]
		t.rows++
		fmt.Println(key, *t)
	}
}
