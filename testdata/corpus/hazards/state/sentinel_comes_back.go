// Rows store the value that stands for none, and what only the first row did must then be done again.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"
)

type reading struct {
	name  string
	value float64
}

func lookUp(name string, v float64) *reading {
	if len(name)%5 == 0 {
		return nil
	}
	return &reading{name, v}
}

func main() {
	low, base, above, who, most := 0, 0, 0, "", 0.0
	var best *reading
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want ordered+reduce
		name, cell, _ := strings.Cut(in.Text(), ";")
		v, _ := strconv.ParseFloat(cell, 64)
		if n := len(name) * len(cell) % 17; low == 0 {
			low, base = n, len(name)
		} else if n < low {
			low = n
		}
		above += base
		if who == "" || v > most {
			who, most = name[:len(name)%4], v
		}
		if r := lookUp(name, v); best == nil || v > best.value {
			best = r
		}
	}
	fmt.Println(low, base, above, who, most, best)
}
