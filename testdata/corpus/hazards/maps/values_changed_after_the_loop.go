// One pass changes the values, and the next must see that.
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
	m := map[string]*total{} // want "may be read again"
	in := bufio.NewScanner(os.Stdin)
	for in.Scan() { // want keyed
		station, text, _ := strings.Cut(in.Text(), ";")
		v, _ := strconv.ParseFloat(text, 64)
		key := text[len(text)/2:] + station[:min(1, len(station))]
		t := m[key]
		if t == nil {
			t = &total{}
			m[key] = t
		}
		t.rows++
		t.sum += v

	}
	for _, t := range m {
		t.sum /= float64(t.rows)
	}
	for _, key := range slices.Sorted(maps.Keys(m)) { // want reduce
		fmt.Println(key, *m[key])
	}
}
