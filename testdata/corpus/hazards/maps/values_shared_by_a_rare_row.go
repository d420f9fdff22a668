// A row that is complained of gives a second key the same value.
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
	for in.Scan() { // want ordered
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
		if len(text) == 5 && text[4] == '7' && text[3] == '.' {
			fmt.Fprintln(os.Stderr, "odd")
			m["odd"] = t
		}
	}
	for _, key := range slices.Sorted(maps.Keys(m)) {
		fmt.Println(key, *m[key])
	}
}
