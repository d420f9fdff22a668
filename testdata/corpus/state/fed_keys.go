// The state of one key feeds that of another, which it may or may not include.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"
)

type visit struct {
	name string
	band int
}

func main() {
	sold, best := map[string]int{}, map[string]int{}
	seen, distinct := map[visit]bool{}, map[string]int{}
	last, drift, latest := map[string]float64{}, map[int]float64{}, map[int]string{}
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want keyed "keyed: best" "keyed: distinct" "keyed: drift and latest"
		name, cell, _ := strings.Cut(in.Text(), ";")
		v, _ := strconv.ParseFloat(cell, 64)
		pair := name + " " + cell
		sold[pair]++
		best[name] = max(best[name], sold[pair])
		if at := (visit{name, int(v) / 10}); !seen[at] {
			seen[at] = true
			distinct[name]++
		}
		size := len(cell)
		if before, ok := last[name]; ok {
			drift[size] += v - before
			if drift[size] > before {
				latest[size] = name
			}
		}
		last[name] = v
	}
	fmt.Println(len(sold), best, len(seen), distinct, drift, latest)
}
