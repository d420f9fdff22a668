// Equal values, both zeros and NaN meet records. A declined row resets them.
package main

import (
	"bufio"
	"fmt"
	"log"
	"math"
	"os"
	"strconv"
	"strings"
)

func main() {
	first, last, poisoned, negated := -1.0, -1.0, math.NaN(), 0.0
	var firstName, lastName, negatedName string
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want ordered+reduce "reduce: first and" "reduce: last and" "ordered: negated"
		name, cell, _ := strings.Cut(in.Text(), ";")
		v, _ := strconv.ParseFloat(cell, 64)
		v = math.Trunc(v / 30)
		if len(name)%5 == 0 {
			v = math.NaN()
		}
		if strings.HasSuffix(cell, "7.7") {
			log.Print(first, firstName, last, lastName)
			first, last = -1, -1
			continue
		}
		if v > first {
			first, firstName = v, name
		}
		if v >= last {
			last, lastName = v, name
		}
		if v > poisoned {
			poisoned = v
		}
		if !(v <= negated) {
			negated, negatedName = v, name
		}
	}
	fmt.Println(first, firstName, last, lastName, poisoned, negated, negatedName)
}
