// Records that ask whether they have been set yet: by a flag, a count, nil or a value that stands for none.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
)

type reading struct {
	name  string
	value float64
}

type extent struct {
	n      int
	lo, hi float64
}

func (x *extent) add(v float64) {
	if x.n == 0 || v < x.lo {
		x.lo = v
	}
	if x.n == 0 || v > x.hi {
		x.hi = v
	}
	x.n++
}

func main() {
	first, seen, shortest, all := true, false, -1, new(extent)
	var lo, hi, top float64
	var who string
	var coldest reading
	var hottest *reading
	var earliest time.Time
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want reduce
		name, cell, ok := strings.Cut(in.Text(), ";")
		v, err := strconv.ParseFloat(cell, 64)
		if !ok || err != nil {
			continue
		}
		if first || v < lo {
			lo = v
		}
		if v > hi || first {
			hi = v
		}
		first = false
		if !seen || v >= top {
			top, who, seen = v, name, true
		}
		all.add(v)
		if shortest < 0 || len(name) < shortest {
			shortest = len(name)
		}
		if r := (reading{name, v}); coldest.name == "" || r.value < coldest.value {
			coldest = r
		}
		if hottest == nil || v > hottest.value {
			hottest = &reading{name, v}
		}
		if t := time.Unix(int64(v*100), 0).UTC(); earliest.IsZero() || t.Before(earliest) {
			earliest = t
		}
	}
	fmt.Println(first, seen, lo, hi, top, who, *all, shortest, coldest, hottest, earliest)
}
