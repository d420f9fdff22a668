// The value of the last row with a negative number must see the rows after that.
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
	last := new(total)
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
		}
		t.rows++
		t.sum += v
		if v < -50 {
			last = t
		}
	}
	fmt.Println(*last, len(m))
}
