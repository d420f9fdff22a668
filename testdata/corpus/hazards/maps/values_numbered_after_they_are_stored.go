// The ordered part of a row writes to the value that the row has stored.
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
	rows := 1
	m := map[string]*total{} // want "hold pointers"
	in := bufio.NewScanner(os.Stdin)
	for in.Scan() { // want ordered+keyed
		station, text, _ := strings.Cut(in.Text(), ";")
		v, _ := strconv.ParseFloat(text, 64)
		key := text[len(text)/2:] + station[:min(1, len(station))]
		t := &total{sum: v}
		m[key] = t
		rows = rows*31%1009 + len(station)
		t.rows = rows
	}
	for _, key := range slices.Sorted(maps.Keys(m)) { // want reduce
		fmt.Println(key, *m[key])
	}
}
