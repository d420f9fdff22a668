// Different keys lead to the same accumulator.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"
)

func main() {
	var cells [3]float64
	byName := map[string]*float64{}
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want ordered "ordered: .*byName"
		name, value, _ := strings.Cut(in.Text(), ";")
		x, _ := strconv.ParseFloat(value, 64)
		if byName[name] == nil {
			byName[name] = &cells[len(name)%3]
		}
		*byName[name] = *byName[name]/2 + x
	}
	fmt.Println(cells)
}
