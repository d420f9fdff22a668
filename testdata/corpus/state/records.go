// Records that are kept with if, alone or with their rows, in several spellings.
package main

import (
	"bufio"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
)

type reading struct {
	name  string
	value float64
}

func main() {
	var hottest, last reading
	var coldest struct {
		reading
		times int
	}
	longest, lowest, firstName, least, who := "", math.Inf(1), "~", 99, ""
	tied, tiedName := -1, ""
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want reduce
		name, cell, _ := strings.Cut(in.Text(), ";")
		v, _ := strconv.ParseFloat(cell, 64)
		r := reading{name, v}
		if r.value > hottest.value {
			hottest = r
		}
		if last.value <= v {
			last = reading{name: cell, value: v}
		}
		if v < coldest.value {
			coldest.name, coldest.value = name, v
			coldest.times++
		}
		if len(longest) < len(name) {
			longest = name
		}
		if name != "" && name < firstName {
			firstName = name
		}
		if v < lowest {
			lowest = v
			fmt.Println("new low", name, v)
		}
		if n := len(cell); n > tied || n == tied && name < tiedName {
			tied, tiedName = n, name
		}
		n := len(name) - len(cell)
		if n >= least {
			continue
		}
		least, who = n, name
	}
	fmt.Println(hottest, last, coldest, longest, lowest, firstName, least, who, tied, tiedName)
}
