// A list has the same pointers as the map, and must see the later rows.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"
)

type total struct {
	rows int
	sum  float64
}

func main() {
	var order []*total
	m := map[string]*total{} // want "may be kept"
	in := bufio.NewScanner(os.Stdin)
	for in.Scan() { // want keyed
		station, text, _ := strings.Cut(in.Text(), ";")
		v, _ := strconv.ParseFloat(text, 64)
		key := text[len(text)/2:] + station[:min(1, len(station))]
		t := m[key]
		if t == nil {
			t = &total{}
			m[key] = t
			order = append(order, t)
		}
		t.rows++
		t.sum += v

	}
	for _, t := range order { // want reduce
		fmt.Println(*t)
	}
}
