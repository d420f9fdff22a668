// A row number is kept with a key and with a record, and is printed for a repeat. Some rows are declined.
package main

import (
	"bufio"
	"fmt"
	"log"
	"os"
	"strconv"
	"strings"
)

func main() {
	first, seen := map[string]int{}, map[string]bool{}
	hottest, at := 0.0, 0
	in := bufio.NewScanner(os.Stdin)
	for line := 1; in.Scan(); line++ { // want keyed+reduce "reduce: hottest and at"
		name, cell, _ := strings.Cut(in.Text(), ";")
		v, err := strconv.ParseFloat(cell, 64)
		if err != nil || v == 7.7 {
			log.Print(line, err)
			line += 100
			continue
		}
		if v < -20 {
			continue
		}
		if _, ok := first[name]; !ok {
			first[name] = line
		}
		if v > hottest {
			hottest, at = v, line
		}
		if seen[in.Text()] {
			fmt.Println("line", line, "is a repeat")
		}
		seen[in.Text()] = true
	}
	fmt.Println(first, hottest, at)
}
