// Extremes by a library's function, a helper or a time's method, and variables that only the last row decides.
package main

import (
	"bufio"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"time"
)

type summary struct {
	widest int
	latest time.Time
	cell   string
}

func larger(a, b int) int {
	if a > b {
		return a
	}
	return b
}

func main() {
	hi, lo, furthest, longest, last, frost := math.Inf(-1), math.Inf(1), 0.0, 0, "", false
	s := &summary{}
	var until time.Time
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want reduce
		name, cell, _ := strings.Cut(in.Text(), ";")
		v, _ := strconv.ParseFloat(cell, 64)
		hi, lo = math.Max(hi, v), math.Min(v, lo)
		if math.Abs(v) > furthest {
			furthest = math.Abs(v)
		}
		longest = larger(longest, len(name))
		s.widest = larger(len(cell), s.widest)
		t := time.Unix(int64(len(name)), 0).In(time.FixedZone("", 60*len(cell)))
		if t.After(s.latest) {
			s.latest = t
		}
		if !t.Before(until) {
			until = t
		}
		last, s.cell = name, cell
		if v < 0 {
			frost = true
		}
	}
	fmt.Println(hi, lo, furthest, longest, s.widest, s.cell, s.latest, until, last, frost)
}
