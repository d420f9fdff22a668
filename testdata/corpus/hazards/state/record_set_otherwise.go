// Each of these looks like a record, but a row that an earlier one beats still matters.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"
)

func main() {
	decayed, shifted, sometimes, low, high, tail, ties := 0.0, 0.0, 0.0, 99.0, -99.0, 0.0, 0
	var mixed struct{ a, b float64 }
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want ordered `ordered: decayed, shifted, sometimes, low, high, tail, ties and mixed`
		name, cell, _ := strings.Cut(in.Text(), ";")
		v, _ := strconv.ParseFloat(cell, 64)
		if v > decayed {
			decayed = v
		} else {
			decayed -= 0.5
		}
		if v > shifted {
			shifted = v - 30
		}
		if v > sometimes && len(name) > 6 {
			sometimes = v
		}
		if v < low {
			low = v
		} else if v > high {
			high = v
		}
		if v > tail {
			tail = v
		}
		if v < tail {
			ties++
		}
		if v > mixed.a {
			mixed = struct{ a, b float64 }{-v, v}
		}
	}
	fmt.Println(decayed, shifted, sometimes, low, high, tail, ties, mixed)
}
