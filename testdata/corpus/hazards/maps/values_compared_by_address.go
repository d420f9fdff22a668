// Two look-ups of one key give the same pointer.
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
	m := map[string]*total{} // want "may be compared"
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
	same := 0
	for key, t := range m {
		if m[key] == t {
			same++
		}
	}
	fmt.Println(same)
}
